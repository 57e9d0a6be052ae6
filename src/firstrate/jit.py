"""numba compilation with a cache that is writable and never stale."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from llvmlite.binding import get_host_cpu_name
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler_lock import global_compiler_lock

from firstrate.code_digests import source_digest
from firstrate.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit(**options)`, cached on disk.

    numba watches only a function's own file, so it would miss an edit to a kernel called from
    another module. A folder for each digest of the module and its imports closes that gap.

    numba also numbers its cache files without a lock, so two first-time compilers can leave one's
    code under the other's key. Each kind of processor has its own folder, and compilers take turns.
    """

    def compile_lazily(function: Function) -> Function:
        compiled = numba.njit(**options)(function)
        settings: Any = numba.config
        chosen = settings.CACHE_DIR
        folder = Path(chosen or cache_folder() / "numba", _processor())
        folder /= source_digest([function.__module__])
        # Without this, numba would turn to the package's own folder if ours cannot be written.
        locators, settings.CACHE_LOCATOR_CLASSES = (
            settings.CACHE_LOCATOR_CLASSES,
            "UserProvidedCacheLocator",
        )
        settings.CACHE_DIR = str(folder)
        try:
            if not settings.DISABLE_JIT:
                compiled.enable_caching()
                compiled.compile = _in_turn(compiled, folder / f"{function.__name__}.lock")
        except RuntimeError:
            pass  # No writable folder, as on some clusters: compile in each job.
        finally:
            settings.CACHE_DIR, settings.CACHE_LOCATOR_CLASSES = chosen, locators
        return cast(Function, compiled)

    return compile_lazily


@cache
def _processor() -> str:
    settings: Any = numba.config
    name = settings.CPU_NAME or get_host_cpu_name()
    features = get_host_cpu_features() if settings.CPU_FEATURES is None else settings.CPU_FEATURES
    return f"{name}-{sha256(features.encode()).hexdigest()[:8]}"


def _in_turn(compiled: Any, path: Path) -> Callable[[Any], Any]:
    compile_for = compiled.compile

    def compile_locked(signature: Any) -> Any:
        # numba's own lock comes first, or two threads could each hold one of the two.
        with global_compiler_lock, ExitStack() as held:
            with suppress(OSError):  # Some network file systems have no flock.
                held.enter_context(FileLock(path, timeout=600))
            try:
                return compile_for(signature)
            except OSError:  # The cache is full, or holds someone else's files.
                compiled._cache.disable()
                return compile_for(signature)

    return compile_locked
