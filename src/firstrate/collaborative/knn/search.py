"""Exact searches for the users most similar to a profile.

Ties go to the user who comes first on the ring, counted from `first_seat`. Both searches return
seats and similarities, best first.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstrate.arrays import Columns, Floats
from firstrate.collaborative.knn.postings import FULL_SHARE, Postings
from firstrate.core.log import Rows
from firstrate.jit import kernel
from firstrate.ranking.shortlist import beats, drain, replace_worst, shortlist

Found = tuple[NDArray[np.int64], NDArray[np.float64]]

# A sum of squares below this is rounding noise around a true zero.
NOISE = 1e-18
GRADES_PER_UNIT = 1e9
FIRST_BLOCK, LARGEST_BLOCK = 256, 4096
CHUNK = 256
LARGEST_BOUND = 2**16 - 1


class Query(NamedTuple):
    """A profile's items, sorted, and their ratings."""

    items: Columns
    ratings: Floats


@kernel()
def grade(score: float) -> float:
    """Nine decimals. Sums that are equal on paper must tie, whatever the order of their terms."""
    return np.rint(score * GRADES_PER_UNIT)


def rounded(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.rint(scores * GRADES_PER_UNIT) / GRADES_PER_UNIT


@kernel(error_model="numpy")
def search_corated(
    rows: Rows, postings: Postings, profile: Query, count: int, first_seat: int, centred: bool
) -> Found:
    """Pearson if `centred`, else cosine over co-rated items.

    It walks the ring in blocks and stops once `count` users have a similarity of 1, since nobody
    further on can beat them. That is usually soon: one shared item is enough for a 1.
    """
    items, ratings = profile.items, profile.ratings
    seats, codes, levels, means = postings.seats, postings.codes, rows.levels, postings.user_mean
    users = len(means)
    heap = shortlist(count, 0.0, np.uint64(0))
    centre = ratings.sum() / max(len(items), 1) if centred else 0.0
    spread = 0.0
    for rating in ratings:
        spread += (rating - centre) ** 2
    if spread <= NOISE:
        return drain(heap)

    cursors = np.empty(len(items), np.int64)
    for at, item in enumerate(items):
        cursors[at] = lower_bound(seats, postings.start[item], postings.start[item + 1], first_seat)
    sums = np.zeros((LARGEST_BLOCK, 3))
    seen = np.zeros(LARGEST_BLOCK, np.bool_)
    touched = np.empty(LARGEST_BLOCK + 1, np.uint32)
    low, walked, block = first_seat, 0, FIRST_BLOCK
    while walked < users and heap.grades[0] < GRADES_PER_UNIT:
        high = min(low + block, low + users - walked, users)
        found = 0
        for at, item in enumerate(items):
            own = ratings[at] - centre
            cursor = np.uint64(cursors[at] if low else postings.start[item])
            end = np.uint64(postings.start[item + 1])
            while cursor < end and seats[cursor] < high:
                seat = seats[cursor]
                other = levels[codes[cursor]] - (means[seat] if centred else 0.0)
                slot = np.uint32(seat - low)
                sums[slot, 0] += own * other
                sums[slot, 1] += own * own
                sums[slot, 2] += other * other
                touched[found] = slot
                found += not seen[slot]
                seen[slot] = True
                cursor += np.uint64(1)
            cursors[at] = cursor
        for slot in touched[:found]:
            product, own_squares, other_squares = sums[slot, 0], sums[slot, 1], sums[slot, 2]
            sums[slot, 0] = sums[slot, 1] = sums[slot, 2] = 0.0
            seen[slot] = False
            similarity, tie = (
                product / np.sqrt(own_squares * other_squares),
                np.uint64(walked + slot),
            )
            defined = (own_squares > NOISE) & (other_squares > NOISE)
            if defined & beats(grade(similarity), tie, heap.grades[0], heap.ties[0]):
                replace_worst(heap, count, grade(similarity), tie, low + slot, similarity)
        walked += high - low
        low, block = high % users, min(block + block // 2, LARGEST_BLOCK)
    return drain(heap)


@kernel(error_model="numpy")
def search_cosine(
    rows: Rows, postings: Postings, profile: Query, count: int, first_seat: int
) -> Found:
    """Cosine of the whole rating vectors.

    A pass in small integers bounds every user's similarity from above. Only users whose bound
    reaches the last place of the shortlist are then computed in float64.
    """
    users = len(postings.user)
    heap = shortlist(count, 0.0, np.uint64(0))
    squares = 0.0
    for rating in profile.ratings:
        squares += rating * rating
    if squares <= NOISE:
        return drain(heap)
    norm = np.sqrt(squares)
    bounds, peaks, unit = _cosine_bounds(postings, profile, norm)

    # The likeliest users go first, so that the rest face a high bar.
    likeliest = shortlist(count, 0.0, np.uint64(0))
    for peak in peaks:
        if peak > likeliest.scores[0]:
            replace_worst(likeliest, count, float(peak), np.uint64(0), 0, float(peak))
    cut = max(likeliest.scores[0], 1.0)
    for least, below in ((cut, np.inf), (1.0, cut)):
        for chunk, peak in enumerate(peaks):
            bar = max(least, (heap.scores[0] - 2 / GRADES_PER_UNIT) * unit)
            if peak < bar:
                continue
            for seat in range(chunk * CHUNK, min((chunk + 1) * CHUNK, users)):
                if bar <= bounds[seat] < below:
                    product = _product(rows, postings.user[seat], profile)
                    similarity = product / (norm * postings.user_norm[seat])
                    tie = np.uint64((seat - first_seat) % users)
                    if beats(grade(similarity), tie, heap.grades[0], heap.ties[0]):
                        replace_worst(heap, count, grade(similarity), tie, seat, similarity)
    return drain(heap)


@kernel()
def _cosine_bounds(
    postings: Postings, profile: Query, norm: float
) -> tuple[NDArray[np.uint16], NDArray[np.uint16], float]:
    """At least `unit` times each seat's cosine, the largest of each chunk of seats, and `unit`."""
    users = len(postings.user)
    # Rounding up lengthens each vector by at most this, so by Cauchy-Schwarz no sum overflows.
    slack = np.sqrt(len(profile.items))
    weight_scale = LARGEST_BOUND / (FULL_SHARE + slack) - slack
    peaks = np.empty(-(-users // CHUNK), np.uint16)
    # A profile of tens of thousands of items leaves no room: then every user is computed.
    bounds = np.full(len(peaks) * CHUNK, 0 if weight_scale >= 1 else LARGEST_BOUND, np.uint16)
    dense_rows = np.zeros(len(profile.items) + 3, np.int64)
    dense_weights = np.zeros(len(dense_rows), np.uint16)
    dense = 0
    for at in range(len(profile.items) if weight_scale >= 1 else 0):
        item = profile.items[at]
        weight = np.uint16(np.ceil(abs(profile.ratings[at]) / norm * weight_scale))
        if postings.dense_row[item] >= 0:
            dense_rows[dense : dense + 4], dense_weights[dense] = postings.dense_row[item], weight
            dense += 1
        else:
            first, end = postings.start[item], postings.start[item + 1]
            seats, shares = postings.seats[first:end], postings.shares[first:end]
            for place in range(len(seats)):
                bounds[seats[place]] += weight * shares[place]
    # Four rows a pass, because reading and writing the bounds costs more than reading a row.
    rows = postings.dense_shares
    for at in range(0, dense, 4):
        a, b = rows[dense_rows[at]], rows[dense_rows[at + 1]]
        c, d = rows[dense_rows[at + 2]], rows[dense_rows[at + 3]]
        wa, wb = dense_weights[at], dense_weights[at + 1]
        wc, wd = dense_weights[at + 2], dense_weights[at + 3]
        for seat in range(users):
            bounds[seat] += wa * a[seat] + wb * b[seat] + wc * c[seat] + wd * d[seat]
    for chunk in range(len(peaks)):
        part, peak = bounds[chunk * CHUNK : (chunk + 1) * CHUNK], np.uint16(0)
        for place in range(len(part)):
            peak = max(peak, part[place])
        peaks[chunk] = peak
    return bounds, peaks, max(weight_scale, 1.0) * FULL_SHARE


@kernel()
def _product(rows: Rows, user: int, profile: Query) -> float:
    """The dot product of a user's ratings and a profile that is sorted by item."""
    at, end = rows.start[user], rows.start[user + 1]
    total = 0.0
    for place, item in enumerate(profile.items):
        at = lower_bound(rows.items, at, end, item)
        if at < end and rows.items[at] == item:
            total += profile.ratings[place] * rows.levels[rows.codes[at]]
    return total


@kernel()
def lower_bound(values: NDArray[np.uint32], low: int, high: int, wanted: int) -> int:
    """The first place in the sorted `values[low:high]` that holds `wanted` or more."""
    while low < high:
        middle = (low + high) >> 1
        if values[np.uint64(middle)] < wanted:
            low = middle + 1
        else:
            high = middle
    return low
