"""Make a data set's card."""

from firstrate.experiment.execution.task import running

with running(snakemake) as task:
    from firstrate.files import read_json
    from firstrate.report.cards import write_card

    card, attributes = (
        task.inputs["prepared"] / "card.json",
        task.attributes_file.with_suffix(".json"),
    )
    kept = None
    if read_json(card)["min_item_ratings"] > 1 and read_json(attributes)["attributes"]:
        from firstrate.datasets.store import Prepared

        kept = Prepared(task.inputs["prepared"]).load(task.attributes_file).established().catalogue
    write_card(card, attributes, task.published[0], kept)
