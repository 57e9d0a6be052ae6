"""What is trending among the users who arrived with the same context."""

from typing import Any, ClassVar

import numpy as np

from firstrate.arrays import offsets_of
from firstrate.collaborative.live.blend import Bonuses
from firstrate.collaborative.live.faded_links import FadedLinks
from firstrate.collaborative.live.personal_trend import PersonalTrend, Sources
from firstrate.collaborative.live.plain_lists import half_lives_to_try
from firstrate.collaborative.live.segments import UNKNOWN, Segments, likes_by_segment
from firstrate.collaborative.parameters import checked_days, checked_number
from firstrate.config.durations import DAY
from firstrate.core.privacy import MIN_GROUP
from firstrate.core.profiles import Profiles
from firstrate.core.training import Training
from firstrate.core.update import Update

LINKS_A_SEGMENT = 2048


class SegmentTrend(PersonalTrend):
    """An item's share of a segment's likes, which lose half their weight every `half_life` days.

    A segment counts as if it also had `shrinkage` likes that follow everyone's trend. Of several
    segments the mean is taken. One that fewer than five people share counts as unknown.
    """

    KIND = "segment trend"
    STATE: ClassVar = PersonalTrend.STATE | {
        "half_life": "half_life",
        "shrinkage": "shrinkage",
        "segments": "segments_",
        "links": "links_",
    }
    history_length = 1  # Enough to tell an arrival.

    def __init__(
        self, half_life: float = 90, shrinkage: float = 300, trend_half_life: float | None = None
    ) -> None:
        super().__init__(trend_half_life)
        self.half_life = checked_days("half_life", half_life)
        self.shrinkage = checked_number("shrinkage", shrinkage, 1e-9)

    @staticmethod
    def search_space(training: Training) -> dict[str, Any]:
        """At the highest `shrinkage`, the list is everyone's."""
        if training.data.context is None:
            return {}
        most = 10.0 * max(len(training.rows.items), 10)
        shrinkage = {"min": 1.0, "max": most, "log": True, "natural": "both"}
        return {"half_life": half_lives_to_try(training), "shrinkage": shrinkage}

    def _start(self, training: Training) -> None:
        self.segments_, self.links_ = Segments(), FadedLinks(1, LINKS_A_SEGMENT)

    def _learn(self, update: Update) -> None:
        if update.histories.context:
            self.segments_.welcome(update)
            clocks = update.told / (self.half_life * DAY)
            self.links_.add(likes_by_segment(update, self.segments_, clocks), len(self.segments_))

    def _bonuses(self, profiles: Profiles) -> Bonuses:
        start, rows = np.zeros(len(profiles) + 1, np.int64), np.empty(0, np.int64)
        if profiles.context and len(self.segments_):
            rows = self.segments_.rows(profiles.context.segments)
            is_used = (rows != UNKNOWN) & (self.segments_.people[rows] >= MIN_GROUP)
            start, rows = offsets_of(is_used.sum(axis=1)), rows[is_used]
        return self._shrunk(self.links_, Sources(start, rows, np.ones(len(rows))), self.shrinkage)
