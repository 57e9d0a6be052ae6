"""The cores that a step may lend to a library whose results do not depend on its threads."""

from contextvars import ContextVar

LENT_CORES: ContextVar[int] = ContextVar("lent_cores", default=1)
lent_cores = LENT_CORES.get
