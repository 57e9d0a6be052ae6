"""The trending list that other methods fall back on, with a half-life that tunes itself."""

from collections.abc import Iterable

import numpy as np

from firstrate.arrays import Floats, Floats32, starts_of_runs
from firstrate.collaborative.live.plain_lists import add_likes, days_spanned, faded_likes
from firstrate.collaborative.sharing import shared
from firstrate.config.durations import DAY
from firstrate.core.cases import Cases
from firstrate.core.recommender import Recommender
from firstrate.core.training import Training
from firstrate.core.update import Update
from firstrate.ranking.rehearsals import AT_RANDOM, rehearsals
from firstrate.ranking.replay import in_turn

# How many times a like fades by half over the span of the data.
HALVINGS = 3.0 ** np.arange(-1, 9)
# A candidate is judged by its hits among this many items, of which the higher count for more.
JUDGED = 10


def best_half_life(training: Training, is_live: bool) -> float:
    """In seconds, for the visitors of a rehearsal. Without times, or users to try, nothing fades.

    A list that is never updated needs a longer one, since it must last.
    """
    if training.times is None:
        return np.inf
    return float(shared((training, "half-life", is_live), lambda: _best(training, is_live)))


def _best(training: Training, is_live: bool) -> np.float64:
    study = training.rehearsal
    plan = (study if study and study.in_time else AT_RANDOM)._replace(sizes=[0])
    half_lives, merits = days_spanned(training) * DAY / HALVINGS, np.zeros(len(HALVINGS))
    for earlier, cases in rehearsals(training, 2, rehearsal=plan):
        merits += _merits(_Candidates(earlier, half_lives), cases, is_live)
    # Neighbours on the scale vote too, which evens out the luck of few users.
    smooth = np.convolve(np.pad(merits, 1, "edge"), [1, 2, 1], "valid")
    return half_lives[smooth.argmax()] if merits.any() else np.float64(np.inf)


class _Candidates(Recommender):
    def __init__(self, training: Training, half_lives: Floats) -> None:
        self.counts = faded_likes(training, list(half_lives), JUDGED)

    def update(self, update: Update) -> None:
        add_likes(self.counts, update)


def _merits(candidates: _Candidates, cases: Cases, is_live: bool) -> Floats:
    turns: Iterable[slice] = [slice(None)]
    if is_live and cases.replay:
        turns = (turn for turn, _ in in_turn(candidates, cases.replay))
    hits = np.zeros((len(HALVINGS), JUDGED))
    for turn in turns:
        relevant = np.sort(cases.relevant.items[cases.relevant.entries(turn)])
        leaders = candidates.counts.tallies.leaders
        hits += relevant.searchsorted(leaders, "right") - relevant.searchsorted(leaders)
    return hits @ (1 / np.log2(2 + np.arange(JUDGED)))


def visitors_list(training: Training) -> Floats32:
    """Scores from above 0 to 1 for a method that is never updated and has nothing to go on.

    They follow the trend. Among equally liked items, the more rated comes first.
    """

    def scores() -> Floats32:
        likes = faded_likes(training, [best_half_life(training, is_live=False)], 1).counts()
        order = np.lexsort((training.item_counts, likes))
        is_higher = starts_of_runs(likes[order]) | starts_of_runs(training.item_counts[order])
        ranks = np.empty(len(order), np.float32)
        ranks[order] = np.cumsum(is_higher)
        return ranks / ranks.max(initial=1)

    return shared((training, "visitor's list"), scores)
