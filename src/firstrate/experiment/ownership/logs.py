"""Which files under `logs/` are a job's."""

from pathlib import Path


def is_job_log(file: Path, rule: str) -> bool:
    """A log starts with its rule's name, and Snakemake's timings with their own header."""
    with file.open("rb") as stream:
        line = stream.readline(1000).decode(errors="replace")
    if file.suffix == ".tsv":
        return not line or line.startswith("s\th:m:s\t")
    # Another workflow may have put a prefix before the rule's name.
    name, _, output = line.partition(" ")
    # On a full disk, even the first line can be lost.
    is_ours = not line or name == "Traceback" or (name.endswith(rule) and "/" in output)
    return file.suffix == ".log" and is_ours
