"""A finished study, for a notebook."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from firstrate.analysis.scores import Scores
from firstrate.errors import InputError, suggest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEXT = dict.fromkeys(
    ["variant", "method", "baseline", "metric", "item", "title", "shown", "edge", "range"], "str"
)


class Result:
    """The tables of `results/STUDY/` as data frames. Those that the study lacks are None."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "study.json").is_file():
            raise InputError(f"{folder} holds no study.json. Name a study's folder under results/.")

        def table(name: str) -> pd.DataFrame:
            if name.endswith(".parquet"):
                return pd.read_parquet(folder / name)
            blank = {
                column: [""]
                for column in pd.read_csv(folder / name, nrows=0)
                if column not in _TEXT
            }
            return pd.read_csv(folder / name, dtype=_TEXT, keep_default_na=False, na_values=blank)

        def optional(name: str) -> pd.DataFrame | None:
            return table(name) if (folder / name).is_file() else None

        self._scores = Scores(folder)
        self.about = self._scores.study.facts
        self.scores, self.summary = table("scores.parquet"), table("summary.csv")
        self.tests, self.users = table("tests.csv"), table("users.parquet")
        self.fits, self.predictions = table("fits.parquet"), optional("predictions.parquet")
        self.tuning, self.periods = optional("tuning.csv"), optional("periods.csv")
        self.questions = optional("questions.csv")
        self.samples = optional("samples.csv")

    def table(self, metric: str | None = None) -> pd.DataFrame:
        """Methods by sizes, the best first. By default, of the metric that decides."""
        facts = {facts["name"]: facts for facts in self.about["metrics"]}
        chosen = facts.get(metric or next(iter(facts)))
        if chosen is None:
            raise InputError(f"The study has no metric '{metric}'. It has: {', '.join(facts)}.")
        rows = self.summary[self.summary["metric"] == chosen["name"]]
        keys = ["variant", "method"] if len(self.about["variants"]) > 1 else ["method"]
        means = rows.pivot(index=keys, columns="size", values="mean")
        order = (-chosen["direction"] * means.mean(axis=1)).argsort(kind="stable")
        return means.iloc[order].rename_axis(columns=f"{chosen['title']} at size")

    def score_of(self, method: str) -> dict[str, Any]:
        """A method's score in the metric that decides, averaged over all sizes, and what it is."""
        found = self._scores.summary_of(self._scores.study.main_variant, method)
        if found is None:
            hint = suggest(method, self._scores.methods)
            raise InputError(f"The study did not compare '{method}'. {hint}")
        return found

    def plot(self, metric: str | None = None, variant: str | None = None) -> "Figure":
        """The learning curves, with 95% intervals."""
        from firstrate.report.figures import learning_curve

        return learning_curve(self._scores, metric, variant)

    def __repr__(self) -> str:
        return repr(self.table().round(4))

    def _repr_html_(self) -> str:
        return self.table().to_html(float_format="{:.4f}".format)
