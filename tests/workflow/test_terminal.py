import io
from importlib.metadata import version

from rich.console import Console
from snakemake.utils import available_cpu_count
from typer.testing import CliRunner

from firstrate.cli.main import app
from firstrate.cli.progress import RunProgress
from firstrate.experiment.jobs import Job


def shown(finish_times, **console):
    """What ten equal jobs show, if the first ones end at these seconds."""
    screen, clock = io.StringIO(), [0]
    progress = RunProgress(Console(file=screen, width=100, **console), lambda: clock[0])
    progress.planned({str(number): Job("evaluate", "study", seconds=5) for number in range(10)})
    for number, clock[0] in enumerate(finish_times):
        progress.finished(str(number))
    progress.stop()
    return screen.getvalue()


def test_without_a_terminal_there_is_a_line_now_and_then():
    assert shown([10, 15, 30, 35, 40, 60], force_terminal=False).splitlines() == [
        "3 of 10 jobs done, about 70 s left",
        "6 of 10 jobs done, about 40 s left",
    ]


def test_a_terminal_shows_a_bar_with_the_time_left():
    screen = shown([5, 10], force_terminal=True, force_interactive=True, _environ={})
    assert "━" in screen and "20%" in screen and "about 40 s left" in screen


def test_the_version_and_the_common_options():
    assert CliRunner().invoke(app, ["--version"]).output == f"firstrate {version('firstrate')}\n"
    text = CliRunner().invoke(app, ["run", "--help"]).output
    assert all(option in text for option in ("--cores", "--dry-run", "--profile", "--verbose"))


def test_snakemakes_lines_are_in_its_log_and_behind_verbose(finished):
    redo = ("results/taste/summary.csv", "--force")
    assert "rule summarise" not in finished.run(*redo)
    [log] = (finished.folder / ".snakemake/log").iterdir()
    assert "rule summarise" in log.read_text()
    assert "rule summarise" in finished.run(*redo, "--verbose")


def test_an_error_of_snakemakes_own_is_shown(project):
    assert "No rule to produce results/none" in project.run("results/none", fails=True)


def test_without_a_number_of_cores_a_run_is_held_to_the_machines(project):
    output = project.run("results/taste/scores.parquet", "--verbose")
    assert f"Provided cores: {available_cpu_count()}" in output
