"""A method as data, so that work can be planned without importing any built-in method."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Role = Literal["paper", "baseline", "yardstick", "ours", "user"]
Kind = Literal["regressor", "recommender", "expander", "strategy", "metric", "protocol"]
Need = Literal["ratings", "times", "attributes", "other users", "rehearsals"]
"""`ratings` are graded, which events are not. `rehearsals` are the study's kind of newcomer."""

# Where a step's `methods` hold these two. No method's name has a colon.
STRATEGY = "strategy:"
PROTOCOL_SPLIT = "protocol:"

CONTENT_RANKER = "firstrate.methods.content_ranker"
EXPANSION = "firstrate.collaborative.expansion"
ADAPTERS = {
    "irspack.recommenders.base": "firstrate.collaborative.baselines.irspack_models",
    "cornac.models.recommender": "firstrate.collaborative.baselines.cornac_models",
}
"""For the module of another library's base class, ours that adapts its models."""


class Method(NamedTuple):
    module: str
    attribute: str
    kind: Kind
    role: Role
    title: str
    summary: str
    """One sentence for the report."""
    params: dict[str, Any] = {}  # noqa: RUF012
    takes: Sequence[str] = ()
    """The parameters that a study's settings supply."""
    needs: Sequence[Need] = ()
    tunes: bool = False
    """Whether the class's `search_space(training)` is searched, for what `params` leaves open."""
    space: dict[str, Any] = {}  # noqa: RUF012
    """The user's own search space: choices, or `min`, `max` and `log`."""
    personal: bool = True
    seconds: float = 0.001
    """A rough time for one cell, for cutting the work into shards."""
    fit_seconds: float = 0
    """A rough time for a fit on small data. With none, each shard fits the method by itself."""
    expression: list[Any] | None = None
    """For the paper's kNN: the expansion before it as `as_lists` spells it, or [] for none."""
    folder: str | None = None
    """Where to look for a user's own module."""
    given: Any = None
    """The class, instance or function itself, where a Python caller passed one."""
    adapter: str | None = None
    """For another library's model, the module whose `Adapter` gives it our interface."""
    # Model files of format 1 hold the fields above by their places, so a new one goes last.
    item_ids: str | None = None
    """The parameter, if any, that names items of the data set."""

    @property
    def is_tuned(self) -> bool:
        return self.tunes or bool(self.space)

    @property
    def is_ours(self) -> bool:
        return self.module.partition(".")[0] == "firstrate"

    def facts(self) -> dict[str, Any]:
        """What `study.json` records."""
        facts = {key: getattr(self, key) for key in ("role", "title", "summary", "personal")}
        others = "other users" in self.needs
        return facts | {"uses_other_users": others, "expression": self.expression or None}

    @property
    def adapters(self) -> tuple[str, ...]:
        """The modules, loaded by name, through which it ranks a catalogue."""
        if self.adapter:
            return (self.adapter,)
        if self.kind == "regressor":
            return (CONTENT_RANKER,)
        return (EXPANSION,) if self.expression else ()
