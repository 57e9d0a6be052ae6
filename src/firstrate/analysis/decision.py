"""Which method to use, also in a tie, and how large a live test of it must be."""

from enum import IntEnum
from math import ceil

from scipy.special import ndtri

from firstrate.analysis.leaders import Standing, beating
from firstrate.analysis.scores import Scores
from firstrate.analysis.statistics import ALPHA, average
from firstrate.analysis.study import Study

POWER = 0.8
_COUNTING = {"mean", "shrunk", "segment", "rules", "session_knn", "knn", "item_knn", "rp3beta"}
_COUNTING |= {"knn_cosine", "similar_text"}
_COMBINING = {"newcomer", "hybrid"}


class Effort(IntEnum):
    """How much it takes to run a method and to understand its lists. A tie goes to the lowest."""

    IN_USE = 0
    SAME_FOR_EVERYONE = 1
    COUNTS_OR_NEIGHBOURS = 2
    ONE_MODEL = 3
    SEVERAL_MODELS_OR_UNKNOWN = 4
    NO_SKILL = 5


def effort(study: Study, method: str) -> Effort:
    built_in = study.built_in[method]
    if method == study.incumbent:
        return Effort.IN_USE
    if built_in == "random":
        return Effort.NO_SKILL
    if method not in study.personal:
        return Effort.SAME_FOR_EVERYONE
    if method in study.expansions or built_in not in (None, *_COUNTING, *_COMBINING):
        return Effort.ONE_MODEL
    if built_in in _COUNTING:
        return Effort.COUNTS_OR_NEIGHBOURS
    return Effort.SEVERAL_MODELS_OR_UNKNOWN


def simplest_of_the_best(scores: Scores, variant: str, overall: Standing) -> str:
    """The simplest method that is tied with the leader, and that no less simple one beats.

    Among equally simple methods the score decides. Otherwise a small study, which can tell little
    apart, would recommend a poor list for no gain in simplicity.
    """
    efforts = {method: effort(scores.study, method) for method in scores.methods}
    for method in sorted([overall.leader, *overall.tied], key=efforts.__getitem__):
        rivals = [m for m in scores.methods if efforts[method] < efforts[m] < Effort.NO_SKILL]
        is_best_of_kind = method == next(
            m for m in overall.ranking if efforts[m] == efforts[method]
        )
        if is_best_of_kind and not beating(scores, variant, method, rivals):
            return method
    return overall.leader


def users_an_arm(scores: Scores, variant: str, method: str, rival: str) -> int | None:
    """How many users each arm of an A/B test needs to find the difference measured here.

    The arms have different users, so both methods' variances count. Users who cannot be scored
    must pass through the test too. None if there is no difference, or no variance to go by.
    """
    ours, theirs = (scores.pooled(variant, name, scores.sizes) for name in (method, rival))
    arms = [scores.sample(variant, values) for values in (ours, theirs)]
    difference = float(average(ours - theirs))
    variance = sum(float(arm.deviation) ** 2 for arm in arms)
    if not (round(difference, 12) and variance):
        return None
    scored = (ndtri(1 - ALPHA / 2) + ndtri(POWER)) ** 2 * variance / difference**2
    return ceil(scored * scores.study.data(variant)["users"] / arms[0].users)
