"""From what a user names or passes to a method, by looking at its class."""

import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from inspect import Parameter, getdoc, isclass, signature
from pathlib import Path
from types import MappingProxyType
from typing import Any

from firstrate.code_digests import module_file
from firstrate.errors import NEURAL_EXTRA, InputError, suggest
from firstrate.methods.building import load_class
from firstrate.methods.method import ADAPTERS, Kind, Method, Need
from firstrate.methods.registry import METHODS, STRATEGIES

INTERFACES = (
    "It needs fit(X, y) and predict(X); or fit(training) and one of score(profile), "
    "expand(profile, count) and ask(profile, count). See docs/own-methods.md."
)


def kind_of(source: Any) -> Kind | None:
    """Which of our interfaces a class or an instance has."""
    if takes(source, "fit", 1):
        calls: dict[Kind, tuple[str, int]] = {
            "recommender": ("score", 1),
            "expander": ("expand", 2),
            "strategy": ("ask", 2),
        }
        # A scikit-learn pipeline also accepts fit(X) and score(X).
        found = [kind for kind, call in calls.items() if takes(source, *call)]
        if found and not (hasattr(source, "__sklearn_tags__") and takes(source, "fit", 2)):
            return found[0]
    return "regressor" if takes(source, "fit", 2) and takes(source, "predict", 1) else None


def takes(source: Any, name: str, count: int) -> bool:
    """Whether a class or an instance has a method that can be called with so many arguments."""
    try:
        unbound = isclass(source) and not _is_static(source, name)
        signature(getattr(source, name)).bind(*[None] * (count + unbound))
    except (AttributeError, TypeError):
        return False
    except ValueError:
        pass  # Compiled code may have no signature to check.
    return True


def _is_static(source: type, name: str) -> bool:
    found = next((vars(base)[name] for base in source.__mro__ if name in vars(base)), None)
    return isinstance(found, staticmethod | classmethod)


def named(name: str, target: Any, kind: Kind, folder: Path) -> Method:
    """The user's own class, instance or function, or its `module.name` as text."""
    if isinstance(target, str):
        module, _, attribute = re.sub(r"(\.py)?:|/", ".", target).rpartition(".")
        place: dict[str, Any] = {"folder": str(folder)}
    else:
        home = target if hasattr(target, "__qualname__") else type(target)
        module, attribute, place = home.__module__, home.__qualname__, {"given": target}
    return Method(module, attribute, kind, "user", name, "", seconds=0.01, fit_seconds=1, **place)


def own_method(
    name: str, target: Any, params: Mapping[str, Any], space: Mapping[str, Any], folder: Path
) -> Method:
    """An entry of `methods`: a built-in method by name, or anything that `named` takes."""
    if isinstance(target, str) and target.isidentifier():
        built_in = METHODS | {
            key: strategy for key, strategy in STRATEGIES.items() if key not in METHODS
        }
        if target not in built_in:
            hint = suggest(target, built_in)
            raise InputError(f"'{target}' is no built-in method. {hint} Or write module.Class.")
        method = built_in[target]
        method = method._replace(title=name, summary=f"{method.summary} It has your own settings.")
    else:
        method = named(name, target, "recommender", folder)
        with inspecting(method) as source:
            kind, summary = kind_of(source), first_sentence(source)
            # An instance has its parameters already.
            if kind == "recommender" and isclass(source) and hasattr(source, "search_space"):
                method = method._replace(tunes=method.is_ours or _is_static(source, "search_space"))
            if adapter := _adapter_for(source):
                import_module(adapter).check(source)
                library = method.module.partition(".")[0]
                kind, summary = "recommender", f"The model {method.attribute} of {library}, tuned."
                method = method._replace(adapter=adapter, tunes=True, seconds=0.001)
        if kind is None:
            raise InputError(f"{method.attribute} fits none of our interfaces. {INTERFACES}")
        needs: list[Need] = ["ratings", "attributes"] if kind == "regressor" else ["other users"]
        summary = summary or f"Your own method, {method.module}.{method.attribute}."
        method = method._replace(kind=kind, summary=summary, needs=needs)
    return with_params(method._replace(space=dict(space)), params)


def _adapter_for(source: Any) -> str | None:
    bases = (source if isclass(source) else type(source)).__mro__
    return next((ADAPTERS[base.__module__] for base in bases if base.__module__ in ADAPTERS), None)


def with_params(method: Method, params: Mapping[str, Any]) -> Method:
    """A given parameter is neither tuned nor taken from the study."""
    if params or method.space or method.role == "user":
        _check_params(method, {*method.params, *method.takes, *params, *method.space})
    return method._replace(
        params=method.params | dict(params),
        takes=[name for name in method.takes if name not in {*params, *method.space}],
        space={name: options for name, options in method.space.items() if name not in params},
    )


def _check_params(method: Method, names: set[str]) -> None:
    with inspecting(method) as source:
        try:
            accepted = signature(source if isclass(source) else type(source)).parameters
        except ValueError:
            return
    if method.adapter:
        # The first is irspack's data or Cornac's name. An adapter may take `input` itself.
        accepted, names = MappingProxyType(dict([*accepted.items()][1:])), names - {"input"}
    free = (Parameter.VAR_KEYWORD, Parameter.VAR_POSITIONAL)
    unknown = sorted(names - accepted.keys())
    if unknown and not any(
        parameter.kind == Parameter.VAR_KEYWORD for parameter in accepted.values()
    ):
        hint = suggest(unknown[0], accepted) if accepted else "It takes none."
        raise InputError(f"{method.attribute} has no parameter '{unknown[0]}'. {hint}")
    needed = {
        k
        for k, parameter in accepted.items()
        if parameter.default is parameter.empty and parameter.kind not in free
    }
    needed -= {*names, "random_state"}
    if method.is_ours:
        needed.discard("scale")  # The study supplies it.
    if needed and isclass(source):
        raise InputError(f"{method.attribute} needs '{min(needed)}'. Give it under `params`.")


def first_sentence(source: Any) -> str:
    own = vars(source if hasattr(source, "__qualname__") else type(source)).get("__doc__")
    return " ".join((getdoc(source) or "").partition("\n\n")[0].split())[:300] if own else ""


@contextmanager
def inspecting(method: Method) -> Iterator[Any]:
    """A method's class. The user's modules are forgotten again, as another config's may follow."""
    modules, path, cached = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    folder = Path(method.folder) if method.folder else None
    is_beside = bool(folder and module_file(method.module, folder))
    sys.dont_write_bytecode = cached or is_beside
    try:
        yield _loaded(method)
    finally:
        sys.path[:], sys.dont_write_bytecode = path if is_beside else sys.path, cached
        for name in sys.modules.keys() - modules if folder and is_beside else ():
            file = Path(getattr(sys.modules[name], "__file__", None) or "/")
            if file.is_relative_to(str(folder)) and "site-packages" not in file.parts:
                del sys.modules[name]


def _loaded(method: Method) -> Any:
    try:
        return load_class(method)
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and str(error.name).partition(".")[0] == "cornac":
            raise InputError(f"{method.attribute} needs Cornac. {NEURAL_EXTRA}") from None
        if isinstance(error, ModuleNotFoundError) and f"{method.module}.".startswith(
            f"{error.name}."
        ):
            raise InputError(
                f"cannot find the method {method.module}.{method.attribute}: there is no "
                f"{error.name}.py in {method.folder}, and no installed package of that name."
            ) from None
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = (
            "" if isinstance(error, SyntaxError) else f" ({frame.filename}, line {frame.lineno})"
        )
        raise InputError(
            f"importing {method.module} fails with {type(error).__name__}: {error}{place}."
        ) from error
