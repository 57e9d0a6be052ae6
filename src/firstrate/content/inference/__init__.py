"""The statistics behind `bayes` and `bayes_prior`."""
