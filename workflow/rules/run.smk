# Plan the experiment, publish its files, and see to the run as a whole.

from pathlib import Path

from firstrate.experiment.engine.lookup import Lookup

# In another workflow, the outputs may have a prefix.
ROOT = Path(rules.prepare.output[0].removesuffix(entry_pattern("prepare")))
# Not `configfile:`, which would merge the default experiment into the user's.
LOOKUP = Lookup(workflow, config, ROOT)


rule publish:
    """Copy a finished file, and all that it was made from, out of the store."""
    input:
        unpack(publication),
    output:
        update("{path}"),
    log:
        "logs/publish/{path}.log",
    wildcard_constraints:
        path=LOOKUP.publishable,
    localrule: True
    conda:
        "../../envs/conda.yaml"
    params:
        deliveries=deliveries,
    script:
        "../../scripts/publish.py"


onstart:
    LOOKUP.start()


onsuccess:
    LOOKUP.end(failed=False)


onerror:
    LOOKUP.end(failed=True)
