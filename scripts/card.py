"""Make a data set's card."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.report.cards import write_card

    card, attributes = (
        task.inputs["prepared"] / "card.json",
        task.attributes_file.with_suffix(".json"),
    )
    write_card(card, attributes, task.published[0])
