"""Tabu search that changes one attribute's opinion at a time."""

import numpy as np

from firstrate.arrays import Floats, Integers
from firstrate.content.hypercube.fast.groups import DISLIKE, LIKE, scramble
from firstrate.jit import kernel


@kernel(error_model="numpy")
def search(
    patterns: Floats,
    residuals: Floats,
    counts: Integers,
    dont_care: bool,
    goal: float,
    moves: int,
    seed: int,
) -> float:
    """Leave the best answer found in `counts` and return its error. Stops at `goal`.

    `residuals` are the distances of `counts` less the targets, and get overwritten.
    """
    height, width = patterns.shape
    opinions = 3 if dont_care else 2
    current = counts.copy()
    # What a unit more and a unit less distance cost: by item, and summed over a group's items.
    rise, fall = np.zeros(height), np.zeros(height)
    rises, falls = np.zeros(width), np.zeros(width)
    barred_until = np.zeros((3, width), np.int64)
    random = np.uint64(seed)
    best = np.inf
    for move in range(moves + 1):
        error = all_rise = all_fall = 0.0
        for i in range(height):
            now = abs(residuals[i])
            up, down = abs(residuals[i] + 1) - now, abs(residuals[i] - 1) - now
            error, all_rise, all_fall = error + now, all_rise + up, all_fall + down
            more_up, more_down = up - rise[i], down - fall[i]
            if abs(more_up) + abs(more_down) > 1e-9:
                rise[i], fall[i] = up, down
                for g in range(width):
                    rises[g] += more_up * patterns[i, g]
                    falls[g] += more_down * patterns[i, g]
        if error < best - 1e-9:
            best = error
            for opinion in range(3):
                for g in range(width):
                    counts[opinion, g] = current[opinion, g]
        if best <= goal:
            break

        random = scramble(random)
        first = np.int64(random >> np.uint64(33)) % width
        # A barred move is allowed after all if it sets a new record.
        record = best - error - 1e-9
        group, source, target, cheapest = -1, 0, 0, np.inf
        for turn in range(width):
            g = first + turn - (width if first + turn >= width else 0)
            adding = (rises[g], all_rise - rises[g], 0.0)
            dropping = (falls[g], all_fall - falls[g], 0.0)
            for old in range(3):
                if current[old, g] == 0:
                    continue
                for new in range(3):
                    change = dropping[old] + adding[new]
                    better = change < cheapest and new != old and new < opinions
                    if better and (barred_until[new, g] <= move or change < record):
                        group, source, target, cheapest = g, old, new, change - 1e-9
        if group < 0:
            continue
        current[source, group] -= 1
        current[target, group] += 1
        barred_until[source, group] = move + 3 + np.int64(random >> np.uint64(20)) % 8
        with_it = (target == DISLIKE) - (source == DISLIKE)
        without = (target == LIKE) - (source == LIKE)
        for i in range(height):
            residuals[i] += with_it if patterns[i, group] else without
    return best
