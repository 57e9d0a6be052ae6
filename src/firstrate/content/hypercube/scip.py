"""Starting and running SCIP."""

from pyscipopt import Model


def quiet_model(nodes: int | None = None, seconds: float | None = None) -> Model:
    """An empty model at SCIP's defaults, but for these limits."""
    model = Model()
    model.hideOutput()
    if nodes is not None:
        model.setParam("limits/totalnodes", nodes)
    if seconds is not None:
        model.setParam("limits/time", min(seconds, model.infinity()))
    return model


def optimise(model: Model) -> str:
    """Solve, and return SCIP's status."""
    model.optimize()
    status = str(model.getStatus())
    if status == "userinterrupt":  # SCIP catches Ctrl-C itself.
        raise KeyboardInterrupt
    return status
