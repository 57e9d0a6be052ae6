"""Copy finished entries of the store into results/ and reports/."""

import json
from pathlib import Path

from firstrate.experiment.execution.task import explaining_failure

with explaining_failure(Path(snakemake.log[0])):
    from firstrate.experiment.publishing import Delivery, publish

    root, deliveries, report_parts = json.loads(snakemake.params.deliveries)
    publish(Path(root), [Delivery(*delivery) for delivery in deliveries], report_parts)
