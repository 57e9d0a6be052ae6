"""Fingerprints of source code, found without importing it."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

from firstrate.exports import HOMES

LIBRARY_ROOT = Path(__file__).parent.parent
# These cannot move a result, or hold only settings, whose values reach a fingerprint by themselves.
_INERT = {
    "firstrate",
    "firstrate.config",
    "firstrate.config.datasets",
    "firstrate.config.sections",
    "firstrate.config.study_keys",
    "firstrate.errors",
    "firstrate.experiment.execution.task",
    "firstrate.exports",
    "firstrate.methods.registry",
}


def module_file(module: str, root: Path) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


@cache
def _imports(source: bytes, module: str, is_package: bool) -> frozenset[str]:
    return frozenset(_imported_names(source, module, is_package))


def _imported_names(source: bytes, module: str, is_package: bool) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return  # The job that imports this file reports the error, with its line.
    package = module.split(".")[: None if is_package else -1]
    statements: list[ast.AST] = [tree]
    while statements:
        node = statements.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package[: len(package) - node.level + 1] if node.level else []
            base = [*anchor, node.module] if node.module else anchor
            yield ".".join(base)
            yield from (".".join([*base, alias.name]) for alias in node.names)
        elif not isinstance(node, ast.expr):
            statements.extend(ast.iter_child_nodes(node))


@cache
def _inspect(module: str, folder: Path | None) -> tuple[str, frozenset[str]] | None:
    """A module's digest and imports, if it is ours or lies in the user's folder."""
    root = LIBRARY_ROOT if module.partition(".")[0] == "firstrate" else folder
    path = module_file(module, root) if root and module and module not in _INERT else None
    if path is None:
        return None
    source = path.read_bytes()
    return sha256(source).hexdigest(), _imports(source, module, path.name == "__init__.py")


def forget_digests() -> None:
    """Read the files again on next use. Those that are unchanged are not parsed again."""
    _inspect.cache_clear()


def import_closure(modules: Iterable[str], folder: Path | None = None) -> dict[str, str | None]:
    """Every name that `modules` import, at any depth: its digest, or None for other packages."""
    found: dict[str, str | None] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in found:
            digest, imports = _inspect(module, folder) or (None, frozenset())
            found[module] = digest
            pending.extend(imports)
            package, _, name = module.rpartition(".")
            if package:  # Importing a module runs its package too.
                pending.append(HOMES.get(name, package) if package == "firstrate" else package)
    return found


def source_digest(modules: Iterable[str], folder: Path | None = None) -> str:
    closure = import_closure(modules, folder)
    digests = sorted(f"{module} {digest}" for module, digest in closure.items() if digest)
    return sha256("\n".join(digests).encode()).hexdigest()[:16]


@cache
def library_digest() -> str:
    """A digest of all of firstrate's code. Reading it is quicker than following the imports."""
    files = sorted((LIBRARY_ROOT / "firstrate").rglob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
