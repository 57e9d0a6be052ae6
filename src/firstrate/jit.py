"""numba compilation with a cache that is writable and never stale."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from firstrate.code_digests import source_digest
from firstrate.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit(**options)`, cached on disk.

    numba watches only a function's own file, so it would miss an edit to a kernel called from
    another module. A folder for each digest of the module and its imports closes that gap.
    """

    def compile_lazily(function: Function) -> Function:
        compiled = numba.njit(**options)(function)
        settings: Any = numba.config
        chosen = settings.CACHE_DIR
        settings.CACHE_DIR = os.path.join(
            chosen or cache_folder() / "numba", source_digest([function.__module__])
        )
        try:
            if not settings.DISABLE_JIT:
                compiled.enable_caching()
        except RuntimeError:
            pass  # No writable folder, as on some clusters: compile in each job.
        finally:
            settings.CACHE_DIR = chosen
        return cast(Function, compiled)

    return compile_lazily
