"""A fitted method, with all that it needs to serve lists in the user's own ids."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firstrate.config.durations import spelled_moment, this_moment
from firstrate.core.profiles import Profiles
from firstrate.datasets.reading import Reading
from firstrate.errors import InputError, suggest
from firstrate.serving.arrival import on_arrival
from firstrate.serving.list_rules import ListRules, Names, check_count
from firstrate.serving.listing import Lister
from firstrate.serving.people import many_people, one_person
from firstrate.serving.reasons import reasons
from firstrate.serving.served_catalogue import ServedCatalogue
from firstrate.serving.storage.model_file import Contents, read_model, write_model
from firstrate.serving.updating import Learned, WithinFit, learned

_TEXT = pd.api.types.pandas_dtype("str")
FACTS = ("method", "about", "chosen", "novelty", "min_raters", "reading", "now", "learning")


@dataclass(eq=False, repr=False)
class Model:
    """A fitted method that serves lists, as `firstrate.fit` and `firstrate.load_model` give it.

    >>> import firstrate
    >>> log = pd.DataFrame({"user": ["ann", "bob", "bob"], "item": ["tea", "tea", "jam"]})
    >>> model = firstrate.fit("popular", firstrate.load(format="events", events=log))
    >>> model.recommend(n=2)["item"].tolist()
    ['tea', 'jam']
    >>> model.recommend_many(log)[["user", "item"]].to_numpy().tolist()
    [['ann', 'jam']]
    """

    method: str
    catalogue: ServedCatalogue
    recommender: Any
    strategies: dict[str, Any]
    """The fitted asking strategies by name. The first is the default."""
    about: dict[str, Any]
    """The protocol, the seed, the data's title, size, credit and terms, and `last_event`, `fitted`
    and `updated` in UTC. `study` has the method's score, if a study was at hand."""
    chosen: dict[str, Any] = field(default_factory=dict)
    """The parameters that were given or tuned."""
    novelty: float = 0
    min_raters: int = 0
    """An item that fewer users have met says nothing about other items."""
    reading: dict[str, Any] = field(default_factory=dict)
    """The data set's `columns`, `keep` and `liked`, by which people's rows are read."""
    now: float | None = None
    """The time of the latest event that it knows, in seconds since 1970."""
    learning: dict[str, Any] = field(default_factory=dict)
    """What an update must know of the fit: `relevant`, `min_item_ratings` and its `items`."""

    def recommend(
        self,
        answers: Any = None,
        n: int = 10,
        *,
        have: Names = (),
        lack: Names = (),
        novelty: float | None = None,
        among: int | None = None,
        only: Any = None,
        exclude: Any = None,
        context: Mapping[str, Any] | None = None,
        why: bool = False,
    ) -> pd.DataFrame:
        """One person's best `n` items, as `item`, `title` and `score`, and `why` on request.

        `answers` maps ids to ratings, where None is "I don't know it", or lists the ids of liked
        items. With none, the list is a visitor's. Unknown ids are skipped with a warning.
        Listed items have all the attributes of `have` and none of `lack`. `novelty`, from 0 to 1,
        favours the less known, and `among` ranks only that many of the best known. `only` and
        `exclude` are item ids, and `context` maps the data set's context names to values.
        """
        request = one_person(self.catalogue, self.reading, answers)
        rules = ListRules(n, have, lack, novelty, among, only, exclude)
        columns = self.lists(request.people, rules, context, request.item_ids, why)
        del columns["user"], columns["rank"]
        return pd.DataFrame(columns, copy=False)

    def recommend_many(
        self,
        frame: Any,
        n: int = 10,
        *,
        have: Names = (),
        lack: Names = (),
        novelty: float | None = None,
        among: int | None = None,
        only: Any = None,
        exclude: Any = None,
        context: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """The lists of `recommend` as `user`, `rank`, `item` and `score`.

        `frame` has the columns `user` and `item`, and perhaps `rating` and `timestamp`. Or it has
        the data set's own columns, and is then read by its `keep` and `liked` too. A person's
        context comes from the columns of those names, unless `context` gives one for everyone.
        """
        request = many_people(self.catalogue, self.reading, frame)
        rules = ListRules(n, have, lack, novelty, among, only, exclude)
        columns = self.lists(request.people, rules, context, request.item_ids)
        del columns["title"]
        return pd.DataFrame(columns | {"user": request.users.take(columns["user"])}, copy=False)

    def update(self, log: Any, users: Any = None) -> "Model":
        """A new model that has also learned from the rows of `log` that are later than `now`.

        `log` is a data frame or files, in the data set's own columns. Its earlier rows only tell
        what those users did before, so the same log twice changes nothing. `users` is as the data
        set's. This model stays as it is, and can go on serving meanwhile.
        """
        self.check_learns()
        assert self.now is not None
        before = Learned(self.recommender, self.catalogue, self.now)
        recommender, catalogue, now, rows = learned(
            before, log, users, Reading(**self.reading), self.learning
        )
        if now == self.now:
            return self
        about: dict[str, Any] = {"last_event": spelled_moment(now), "updated": this_moment()}
        about = self.about | about | {"rows_since_fit": self.about.get("rows_since_fit", 0) + rows}
        return replace(self, recommender=recommender, catalogue=catalogue, now=now, about=about)

    def check_learns(self) -> None:
        refit = "Use `firstrate.fit`, or `firstrate fit`, on the longer log."
        if not self.learning:
            raise InputError(
                f"This model is from an earlier release, and cannot be updated. {refit}"
            )
        if not self.recommender.is_live:
            raise InputError(f"{self.method} cannot learn from new rows alone. {refit}")
        if self.now is None:
            raise InputError(f"The model's data had no times, so no row is later than it. {refit}")

    def questions(
        self, answers: Any = None, n: int = 5, strategy: str | None = None
    ) -> pd.DataFrame:
        """The next `n` items to ask about, as `item` and `title`, given the answers so far."""
        check_count("n", n)
        request = one_person(self.catalogue, self.reading, answers)
        [profile] = self.catalogue.for_methods(request.people)
        rows = self.strategy(strategy).ask(profile, min(n, len(request.item_ids)))
        columns = {"item": request.item_ids, "title": self.catalogue.titles}
        return pd.DataFrame({name: _taken(column, rows) for name, column in columns.items()})

    def save(self, path: str | Path) -> None:
        """Write one file that stands alone. It may replace a model file, but no other."""
        facts = {name: getattr(self, name) for name in FACTS}
        parts = {"recommender": self.recommender, "strategies": self.strategies}
        write_model(Contents(facts, self.catalogue, parts), Path(path))

    @classmethod
    def open(cls, path: Path, trust: bool = False) -> "Model":
        facts, catalogue, parts = read_model(path, trust)
        return cls(catalogue=catalogue, **facts, **parts)

    def strategy(self, name: str | None = None) -> Any:
        """A fitted asking strategy. By default, the first."""
        name = next(iter(self.strategies), "") if name is None else name
        if not isinstance(name, str) or name not in self.strategies:
            hint = suggest(str(name), self.strategies) if self.strategies else "It has none."
            raise InputError(
                f"The model has no asking strategy {name!r}. {hint} A strategy learns from the "
                "data, so name any other when you fit, with ask=... or --ask."
            )
        width = self.learning.get("items", len(self.catalogue.items))
        return WithinFit(self.strategies[name], width)

    def lists(
        self,
        people: Profiles,
        rules: ListRules,
        context: Mapping[str, Any] | None = None,
        item_ids: Any = None,
        why: bool = False,
    ) -> dict[str, Any]:
        """The columns of lists for people whose items are rows. `user` is a place among them."""
        people = on_arrival(people, self.reading.get("context", []), context, self.now)
        rules = rules._replace(novelty=self.novelty) if rules.novelty is None else rules
        lister = Lister(self.catalogue, self.recommender, people, rules, self.min_raters)
        top = lister.top()
        user, place = np.nonzero(top.items >= 0)
        rows, ids = top.items[user, place], self.catalogue.items if item_ids is None else item_ids
        columns = {"user": user, "rank": place + 1, "item": _taken(ids, rows)}
        columns |= {"title": _taken(self.catalogue.titles, rows), "score": top.scores[user, place]}
        if why:
            texts = [
                reason
                for k, row in enumerate(top.items)
                for reason in reasons(lister, k, row[row >= 0])
            ]
            columns["why"] = pd.array(texts, "str")
        return columns

    def __repr__(self) -> str:
        about, kind = self.about, "events" if self.catalogue.is_events else "ratings"
        values = self.chosen | ({"novelty": self.novelty} if self.novelty else {})
        spelled = (
            f"{k}={f'{value:.4g}' if isinstance(value, float) else value}"
            for k, value in values.items()
        )
        method = f"{self.method}({', '.join(spelled)})" if values else self.method
        return (
            f"<Model: {method}, fitted for {about['protocol']} on {about['title']}: "
            f"{about['ratings']:,} {kind}, {about['users']:,} users, "
            f"{len(self.catalogue.items):,} items{''.join(self._history())}>"
        )

    def _history(self) -> Iterator[str]:
        for key, words in (
            ("last_event", "Last event"),
            ("fitted", "Fitted"),
            ("updated", "Updated"),
        ):
            if moment := self.about.get(key):
                yield f". {words} {moment[:16].replace('T', ' ')} UTC"
        if study := self.about.get("study"):
            yield f". {study['metric']} {study['score']:.3f} in the study {study['name']}"


def _taken(column: Any, rows: Any) -> Any:
    """Text is converted once an item, or once a row, whichever is less."""
    if column.dtype != object:
        return column[rows]
    if len(rows) < len(column):
        return pd.array(column[rows], _TEXT)
    return pd.array(column, _TEXT).take(rows)
