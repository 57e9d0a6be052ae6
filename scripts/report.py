"""Write the report's pages."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    import json

    from firstrate.report.pages import write_pages

    folders = {name: task.output / "results" / name for name in task.settings["studies"]}
    config = json.loads(task.settings["config"])
    write_pages(folders, task.settings["datasets"], config, task.output / "reports")
