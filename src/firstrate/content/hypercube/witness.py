"""Whether the distances to some items tell every two vertices of the hypercube apart.

Two vertices are confused exactly when half their difference, a non-zero z in {-1, 0, 1}^n, is
orthogonal to the ±1 row of every item. Such a z is a witness.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pyscipopt import quicksum
from scipy.linalg import qr

from firstrate.arrays import Integers
from firstrate.content.hypercube.inputs import as_bits
from firstrate.content.hypercube.problem import Bits
from firstrate.content.hypercube.scip import optimise, quiet_model
from firstrate.content.hypercube.span import signed
from firstrate.jit import kernel
from firstrate.seeds import generator

Verdict = Literal["yes", "no", "unknown"]
LARGEST_FOR_SCIP = 20_000
PRIME = 2**31 - 1


class Finding(NamedTuple):
    verdict: Verdict
    witness: Integers | None = None
    """With "no": a z that is verified in integers."""


def examine(rows: ArrayLike, nodes: int) -> Finding:
    """Look for twins, then try the rank, then ask SCIP for at most `nodes` nodes."""
    items = as_bits(rows)
    height, width = items.shape
    if width == 0:
        return Finding("yes")
    witness = np.zeros(width, np.int64)
    if height == 0:
        witness[0] = 1
        return Finding("no", witness)
    for first, second, *_ in twins(items):
        witness[first], witness[second] = 1, -1 if items[0, first] == items[0, second] else 1
        return Finding("no", witness)

    spanning = items[spanning_items(items, seed=0)]
    if len(spanning) == width and _is_invertible(signed(spanning).astype(np.int64) % PRIME):
        return Finding("yes")
    if spanning.size > LARGEST_FOR_SCIP:
        return Finding("unknown")
    finding = _ask_scip(spanning, nodes)
    if finding.witness is not None:
        products = (1 - 2 * items.astype(np.int64)) @ finding.witness
        if products.any() or not finding.witness.any():
            return Finding("unknown")
    return finding


def twins(items: Bits) -> list[list[int]]:
    """The classes of attributes that are equal or opposite on every item."""
    classes: dict[bytes, list[int]] = {}
    for attribute, column in enumerate((items ^ items[:1]).T):
        classes.setdefault(np.packbits(column).tobytes(), []).append(attribute)
    return [members for members in classes.values() if len(members) > 1]


def spanning_items(items: Bits, seed: int) -> Integers:
    """Items whose ±1 rows span all the others', each the farthest from those before it."""
    if items.size == 0:
        return np.zeros(0, np.int64)
    # Pivoted QR is that greedy order. Slightly different lengths let the seed decide its ties.
    lengths = 1 + 1e-7 * generator(seed, "spanning items").random(len(items))
    triangle, order = qr(signed(items).T * lengths, mode="r", pivoting=True)
    return order[: np.count_nonzero(np.abs(triangle.diagonal()) > 1e-7)].astype(np.int64)


@kernel()
def _is_invertible(matrix: Integers) -> bool:
    """Gaussian elimination modulo a prime. What is invertible there is invertible exactly."""
    size = len(matrix)
    for k in range(size):
        source = k
        while source < size and matrix[source, k] == 0:
            source += 1
        if source == size:
            return False
        for j in range(k, size):
            matrix[k, j], matrix[source, j] = matrix[source, j], matrix[k, j]
        for i in range(k + 1, size):
            factor = PRIME - matrix[i, k]
            for j in range(k + 1, size):
                matrix[i, j] = (matrix[i, j] * matrix[k, k] + matrix[k, j] * factor) % PRIME
    return True


def _ask_scip(items: Bits, nodes: int) -> Finding:
    model = quiet_model(nodes)
    plus, minus = ([model.addVar(vtype="B") for _ in items.T] for _ in range(2))
    for up, down in zip(plus, minus, strict=True):
        model.addCons(up + down <= 1)
    model.addCons(quicksum(plus) >= 1)  # If z is a witness, so is -z.
    # Differences from the item with the fewest attributes span the same rows and are sparser.
    rows = signed(items)
    plainest = int(items.sum(axis=1).argmin())
    equations = (rows - rows[plainest]) / 2
    equations[plainest] = rows[plainest]
    for row in equations:
        model.addCons(quicksum(row[j] * (plus[j] - minus[j]) for j in np.flatnonzero(row)) == 0)
    if optimise(model) == "infeasible":
        return Finding("yes")
    if not model.getNSols():
        return Finding("unknown")
    values = [model.getVal(up) - model.getVal(down) for up, down in zip(plus, minus, strict=True)]
    return Finding("no", np.rint(values).astype(np.int64))
