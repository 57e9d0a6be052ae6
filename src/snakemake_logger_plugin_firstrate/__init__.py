"""The Snakemake logger behind the progress bar of `firstrate run`.

Snakemake finds a plugin by its package's name, and imports it on every start. So this only hands
each record on.
"""

from collections.abc import Callable
from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase

RECEIVERS: list[Callable[[LogRecord], None]] = []


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def emit(self, record: LogRecord) -> None:
        for receive in RECEIVERS:
            receive(record)
