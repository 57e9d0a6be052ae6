"""The names that `firstrate` exports, and the modules that hold them."""

HOMES = {
    "Data": "firstrate.core.data",
    "InputError": "firstrate.errors",
    "Model": "firstrate.serving.model",
    "Profile": "firstrate.core.profiles",
    "Result": "firstrate.result",
    "Training": "firstrate.core.training",
    "Update": "firstrate.core.update",
    "evaluate": "firstrate.api",
    "fit": "firstrate.api",
    "load": "firstrate.api",
    "load_model": "firstrate.api",
    "load_results": "firstrate.api",
    # The hypercube paper, and our methods of its kind
    "BayesRegressor": "firstrate.content.bayes",
    "HypercubeRegressor": "firstrate.content.hypercube.regressor",
    "PriorBayesRegressor": "firstrate.content.bayes_prior",
    "learn_prior": "firstrate.content.prior",
    "resolves": "firstrate.content.hypercube.resolving",
    "resolving_set": "firstrate.content.hypercube.resolving",
    "taste": "firstrate.content.hypercube.taste",
    # The HOPE paper, and our method of its kind
    "ExpandedKNN": "firstrate.collaborative.expansion",
    "Newcomer": "firstrate.collaborative.newcomer",
    # The workflow
    "SNAKEFILE": "firstrate.experiment.bundle",
}
