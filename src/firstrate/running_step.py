"""What a step can learn from, and tell to, whoever runs it."""

from collections.abc import Callable
from contextvars import ContextVar

LENT_CORES: ContextVar[int] = ContextVar("lent_cores", default=1)
"""How many cores a step may lend to a library whose results do not depend on its threads."""
ON_PROGRESS: ContextVar[Callable[[float], None]] = ContextVar("on_progress", default=lambda _: None)


def lent_cores() -> int:
    return LENT_CORES.get()


def report_progress(share: float) -> None:
    """Say that a further share of the step is done. This raises if the run has been stopped."""
    ON_PROGRESS.get()(share)
