"""Write the report's pages."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    import json

    from firstrate.report.pages import write_pages

    folders = {name: task.output / "results" / name for name in task.settings["studies"]}
    config = json.loads(task.settings["config"])
    reports, config_name = task.output / "reports", task.settings["config_name"]
    write_pages(folders, task.settings["datasets"], config, reports, config_name)
