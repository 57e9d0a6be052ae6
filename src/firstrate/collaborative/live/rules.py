"""Sequential rules (Ludewig and Jannach, 2018): what followed each item."""

from typing import Any, ClassVar

import numpy as np

from firstrate.collaborative.live.blend import Bonuses
from firstrate.collaborative.live.faded_links import FadedLinks, Increments
from firstrate.collaborative.live.personal_trend import PersonalTrend, Sources
from firstrate.collaborative.live.plain_lists import half_lives_to_try
from firstrate.collaborative.live.sequences import latest_items, preceding
from firstrate.collaborative.parameters import checked_count, checked_days, checked_number
from firstrate.config.durations import DAY
from firstrate.core.profiles import Profiles
from firstrate.core.training import Training
from firstrate.core.update import Update

LINKS_AN_ITEM = 512
MAX_STEPS = 100
# Of a longer profile, only the latest items count.
MAX_SHOWN = 200


class Rules(PersonalTrend):
    """A like adds 1/d to the rule from the item that its user met d items earlier, up to `steps`.

    Rules lose half their weight every `half_life` days. A profile takes the mean of its items'
    rules, each as shares. Its last item has weight 1, and each earlier one `memory` times that of
    the next. An item counts as if it also had `shrinkage` rules that follow the trend.
    The published method has no fading, a `memory` of 0 and no `shrinkage`.
    """

    KIND = "rules"
    STATE: ClassVar = PersonalTrend.STATE | {
        "steps": "history_length",
        "memory": "memory",
        "half_life": "half_life",
        "shrinkage": "shrinkage",
        "links": "links_",
    }

    def __init__(
        self,
        steps: int = 10,
        memory: float = 0.6,
        half_life: float = 365,
        shrinkage: float = 100,
        trend_half_life: float | None = None,
    ) -> None:
        super().__init__(trend_half_life)
        self.history_length = checked_count("steps", steps, MAX_STEPS)
        self.memory = checked_number("memory", memory, 0, 1)
        self.half_life = checked_days("half_life", half_life)
        self.shrinkage = max(checked_number("shrinkage", shrinkage), 1e-30)

    @staticmethod
    def search_space(training: Training) -> dict[str, Any]:
        steps = {"min": 2, "max": 40, "limits": [1, MAX_STEPS], "log": True, "natural": "min"}
        most = 30.0 * max(int(training.item_counts.max()), 10)
        space = {
            "steps": steps,
            "memory": {"min": 0.0, "max": 1.0, "natural": "both"},
            "shrinkage": {
                "min": 1.0,
                "max": most,
                "limits": [0.01, 1e3 * most],
                "log": True,
                "natural": "both",
            },
        }
        fading = {"half_life": half_lives_to_try(training, shortest=1 / 300)}
        return space if training.times is None else space | fading

    def _start(self, training: Training) -> None:
        self.links_ = FadedLinks(1, LINKS_AN_ITEM)

    def _learn(self, update: Update) -> None:
        events, sources, distances = preceding(update, update.likes > 0, self.history_length)
        clocks = update.told[events] / (self.half_life * DAY)
        weights = np.float32(1) / distances[:, None].astype(np.float32)
        self.links_.add(Increments(sources, update.items[events], clocks, weights), update.width)

    def _bonuses(self, profiles: Profiles) -> Bonuses:
        sources = Sources(*latest_items(profiles.shown, self.memory, MAX_SHOWN))
        return self._shrunk(self.links_, sources, self.shrinkage)
