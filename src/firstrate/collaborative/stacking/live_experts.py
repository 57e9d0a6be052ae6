"""What faded counts say about a profile and each candidate. They keep learning after the fit."""

from functools import cache
from typing import ClassVar

import numpy as np

from firstrate.arrays import Columns, Floats, Floats32, Integers, with_room
from firstrate.collaborative.live.faded_counts import FadedCounts, Tallies, count_of
from firstrate.collaborative.live.faded_links import FadedLinks, Increments
from firstrate.collaborative.live.personal_trend import Sources, stream_of
from firstrate.collaborative.live.plain_lists import days_spanned
from firstrate.collaborative.live.segments import UNKNOWN, Segments, likes_by_segment
from firstrate.collaborative.live.sequences import latest_items, preceding
from firstrate.collaborative.stacking.live_links import (
    link_features,
    link_increments,
    strongest_links,
)
from firstrate.collaborative.stacking.title_words import TitleWords
from firstrate.config.durations import DAY
from firstrate.core.profiles import Profiles
from firstrate.core.storable import Storable
from firstrate.core.training import Training
from firstrate.core.update import Update
from firstrate.jit import kernel

# The channels of the counts. All but the last two count likes.
TREND, FAST, EARLY, FASTER, SLOW, SLOWER, LINKED, EARLY_SLOW, EVER, MET, PEOPLE = range(11)
# A channel's shares are shrunk towards another's, by this many likes. The steadier come first.
SHRINKAGE = 20
SHRUNK_TOWARDS = np.array(
    [
        (LINKED, EVER), (EARLY_SLOW, LINKED), (SLOWER, EVER), (SLOW, SLOWER), (TREND, SLOW),
        (FAST, TREND), (FASTER, FAST), (EARLY, TREND), (MET, TREND),
    ]
)  # fmt: skip
# These channels' shares are features as ratios to the trend's.
BESIDE_TREND = [FAST, FASTER, SLOW, SLOWER, EVER, EARLY, MET]
# A like is early if its user had met fewer items before.
EARLY_ITEMS = 10
STEPS = 20
LINKS_AN_ITEM, LINKS_A_SEGMENT = 256, 1024
# How many candidates the first channels propose, then the links, and then the segments.
LEADING, LINKED_PROPOSALS, SEGMENT_PROPOSALS = (40, 10, 20), 30, 20
MAX_SHOWN, MAX_PROPOSING = 50, 8
# How much an item counts beside the next one: for the latest items, for all, and for titles.
SHORT_MEMORY, WHOLE_MEMORY, TITLE_MEMORY = 0.4, 1.0, 0.8


class LiveExperts(Storable):
    """The trend at several paces, what came just after and before each item, segments and titles.

    So that the counts hold nobody's history, times are rounded to a `grain`, only items that are
    not rare are linked, and only segments that were large at the fit are counted.
    """

    KIND = "newcomer live experts"
    STATE: ClassVar = {
        "grain": "grain",
        "min_raters": "min_raters",
        "counts": "counts",
        "first_times": "first_times",
        "links": "links",
        "segments": "segments",
        "segments_a_user": "segments_a_user",
        "segment_links": "segment_links",
        "titles": "titles",
    }
    history_length = STEPS

    def __init__(self, training: Training, half_life: float) -> None:
        """`half_life` is that of the best trend, in seconds."""
        longest = 4 * days_spanned(training) * DAY
        half_life = min(half_life, longest)
        # What goes with what lasts longer than a fashion.
        linked = np.sqrt(half_life * longest)
        paces = {TREND: half_life, FAST: half_life / 4, FASTER: half_life / 16, EARLY: half_life}
        paces |= {SLOW: half_life * 4, SLOWER: half_life * 16, LINKED: linked, EARLY_SLOW: linked}
        paces |= {EVER: np.inf, MET: half_life, PEOPLE: np.inf}
        half_lives = [paces[channel] for channel in sorted(paces)]
        self.counts = FadedCounts(half_lives, max(LEADING), led=len(LEADING))
        self.counts.widen(len(training.items))
        self.grain, self.min_raters = half_life / 32, training.min_raters
        self.first_times = np.full(len(training.items), np.inf)
        self.links, self.segment_links = (
            FadedLinks(3, LINKS_AN_ITEM),
            FadedLinks(1, LINKS_A_SEGMENT),
        )
        context = training.data.context
        self.segments = Segments.large_ones(context)
        self.segments_a_user = context.segments.shape[1] if context else 0
        self.titles = TitleWords(training.items, training.titles)
        # An item that is not rare by now is linked from its first event on.
        people = np.where(training.is_rare, -np.inf, np.inf)
        for update in stream_of(training).updates(STEPS):
            self._link(update, people)
            self._count(update)

    def update(self, update: Update) -> None:
        if len(update.new_items):
            self.counts.widen(update.width)
            self.titles.add(update.new_items, update.new_titles)
            self.first_times = with_room(self.first_times, update.width, np.inf)
        self._link(update, self.counts.tallies.sums[1:, PEOPLE])
        self._count(update)

    def _count(self, update: Update) -> None:
        times = np.floor(update.first_times / self.grain) * self.grain
        np.minimum.at(self.first_times, update.items, times)
        weights = update.likes[:, None] * np.ones(len(self.counts.half_lives))
        weights[:, EARLY] = weights[:, EARLY_SLOW] = (update.likes > 0) & (
            update.places < EARLY_ITEMS
        )
        weights[:, MET] = weights[:, PEOPLE] = update.is_first
        self.counts.add(update.items, times, weights, update.width)

    def _link(self, update: Update, people: Floats) -> None:
        """`people` counts each item's users before the update."""
        # In steps, so that a count does not tell when it was made.
        clocks = np.floor(update.told / self.counts.half_lives[LINKED] * 4) / 4
        is_liked = update.likes > 0
        events, earlier, distances = preceding(update, update.is_first | is_liked, STEPS)
        increments, is_common = link_increments(
            events,
            earlier,
            distances,
            update.items,
            update.is_first,
            is_liked,
            clocks,
            people,
            self.min_raters,
        )
        self.links.add(Increments(*increments), update.width)
        if len(self.segments) and update.histories.context:
            common = update._replace(likes=update.likes * is_common)
            self.segment_links.add(
                likes_by_segment(common, self.segments, clocks), len(self.segments)
            )

    def proposals(self, profiles: Profiles) -> Columns:
        """Users x items that may suit them: the best of each kind in turn, with gaps."""
        tallies, users = self.counts.tallies, len(profiles)

        def strongest(links: FadedLinks, sources: Sources, count: int) -> Columns:
            return strongest_links(
                links.table, links.clock, sources, tallies, (TREND, LINKED), count
            )

        ranked = [
            tallies.leaders[channel : channel + 1, :count].repeat(users, axis=0)
            for channel, count in enumerate(LEADING)
        ]
        latest = Sources(*latest_items(profiles.shown, SHORT_MEMORY, MAX_PROPOSING))
        ranked.append(strongest(self.links, latest, LINKED_PROPOSALS))
        if self.segments_a_user:
            segments = _each_users(self._segment_rows(profiles))
            ranked.append(strongest(self.segment_links, segments, SEGMENT_PROPOSALS))
        return np.concatenate(ranked, axis=1)[:, _in_turn(tuple(some.shape[1] for some in ranked))]

    def features(self, profiles: Profiles, candidates: Columns) -> tuple[Floats, list[np.ndarray]]:
        """The trend, as users x candidates, and blocks of further features x users x candidates."""
        tallies, shown = self.counts.tallies, profiles.shown
        shares, people = _shares(tallies, candidates)
        logs = np.log(shares)
        ages = (
            np.maximum(self.counts.now - self.first_times[candidates], 0)
            / tallies.half_lives[TREND]
        )
        own = [
            logs[EARLY_SLOW] - logs[LINKED],
            np.log(ages + 0.1),
            np.exp(-ages),
            (1 + people) ** -0.5,
        ]
        blocks = [logs[BESIDE_TREND] - logs[TREND], np.array(own)]

        def linked(links: FadedLinks, sources: Sources) -> Floats32:
            found = link_features(
                links.table, links.clock, sources, candidates, shares[LINKED], shares[TREND]
            )
            return np.log1p(found).reshape(-1, *candidates.shape)

        for memory in (SHORT_MEMORY, WHOLE_MEMORY):
            blocks.append(linked(self.links, Sources(*latest_items(shown, memory, MAX_SHOWN))))
        blocks.append(
            self.titles.match(Sources(*latest_items(shown, TITLE_MEMORY, MAX_SHOWN)), candidates)
        )
        for rows in self._segment_rows(profiles).T:
            blocks.append(linked(self.segment_links, _each_users(rows[:, None])))
        return logs[TREND], blocks

    def refreshed(self, chances: Floats32) -> Floats:
        """Users x all items: the sum of the fit's rough chances and the trend, both as shares."""
        trend = self.counts.counts(TREND) + 1e-20
        shares = np.tile(trend / trend.sum(), (len(chances), 1))
        shares[:, : chances.shape[1]] += chances / chances.sum(axis=1, keepdims=True)
        return shares

    def _segment_rows(self, profiles: Profiles) -> Integers:
        if profiles.context is None or not self.segments_a_user:
            return np.full((len(profiles), self.segments_a_user), UNKNOWN)
        return self.segments.rows(profiles.context.segments)


def _each_users(rows: Integers) -> Sources:
    """Users x sources, which all count alike."""
    return Sources(np.arange(len(rows) + 1) * rows.shape[1], rows.flatten(), np.ones(rows.size))


@cache
def _in_turn(lengths: tuple[int, ...]) -> Integers:
    """An order for some rankings, laid end to end, that goes down all of them at one pace."""
    return np.argsort(
        np.concatenate([np.arange(length) / length for length in lengths]), kind="stable"
    )


@kernel(nogil=True)
def _shares(tallies: Tallies, candidates: Columns) -> tuple[Floats, Floats]:
    """Channels x users x candidates: each one's share of the events. Then its number of people."""
    shares, people = np.ones((PEOPLE, *candidates.shape)), np.zeros(candidates.shape)
    totals = tallies.sums[0]
    for user in range(len(candidates)):
        for place, item in enumerate(candidates[user]):
            people[user, place], likes = (
                tallies.sums[item + 1, PEOPLE],
                tallies.sums[item + 1, EVER],
            )
            shares[EVER, user, place] = (likes + 0.5) / (totals[EVER] + 0.5 * tallies.width)
            for channel, steadier in SHRUNK_TOWARDS:
                count = count_of(tallies, item, channel) + SHRINKAGE * shares[steadier, user, place]
                shares[channel, user, place] = count / (totals[channel] + SHRINKAGE)
    return shares, people
