"""The default solver: merge attributes, bound, search, branch, and SCIP for what remains."""

from time import monotonic

import numpy as np

from firstrate.arrays import Integers
from firstrate.content.hypercube.fast import simplex, tabu, tree
from firstrate.content.hypercube.fast.groups import merge
from firstrate.content.hypercube.fast.lattice import cutoff_under
from firstrate.content.hypercube.fast.program import Program, formulate
from firstrate.content.hypercube.fast.regions import Region, slice_for, split_into_regions
from firstrate.content.hypercube.fast.relaxation import staircases
from firstrate.content.hypercube.problem import Problem, Solution, Status
from firstrate.errors import InputError
from firstrate.scale import Scale

# Work is counted in matrix cells touched, so it is the same on every machine.
QUICK_ROUNDS = ((1, 10**7), (10, 6 * 10**7))
"""The tabu walks and the branching work of each round before SCIP."""
LAST_ROUND = (100, 2 * 10**9)
MOVES_A_WALK = 150
CELLS_A_WALK = 5 * 10**4
"""Larger problems get proportionally fewer walks."""
MOVES_A_FOCUSED_WALK = 1000
FOCUS = (0.5, 2)
"""The fewest and the most groups that such a walk may change, for each rated item."""
LARGEST_TABLEAU = 2 * 10**6
LARGEST_FOR_SCIP = 8_000
MOST_ITEMS_FOR_SCIP = 50
SCIP_NODES = 100
LARGEST_PROBLEM = 5 * 10**7


def solve_fast(problem: Problem, scale: Scale, seed: int, time_limit: float | None) -> Solution:
    search = Search(problem, scale, seed, time_limit)
    search.run()
    return search.solution()


class Search:
    """The best answer so far, and the regions that may still hold a better one."""

    def __init__(self, problem: Problem, scale: Scale, seed: int, time_limit: float | None) -> None:
        if problem.items.size > LARGEST_PROBLEM:
            ratings, attributes = problem.items.shape
            raise InputError(
                f"{ratings:,} ratings x {attributes:,} attributes is more than the solver's limit "
                f"of {LARGEST_PROBLEM:,} cells. Use fewer of either."
            )
        self._deadline = None if time_limit is None else monotonic() + time_limit
        self._dont_care, self._seed, self._walks = problem.dont_care, seed, 0
        self.groups = merge(problem, seed)
        self.regions, self.relaxation_work = split_into_regions(
            self.groups, problem.dont_care, scale, self._time_is_up
        )
        self._unsettled = self.regions
        self.counts, self.error = self.regions[0].rounded, np.inf
        self._offer(self.counts)

    def open_regions(self) -> list[Region]:
        self._unsettled = [
            region for region in self._unsettled if region.bound <= self._cutoff(region)
        ]
        return self._unsettled

    def run(self) -> None:
        """Try ever dearer means. Each skips the regions that are closed by then."""
        for walks, work in QUICK_ROUNDS:
            self.run_round(walks, work)
        if len(self.groups.targets) <= MOST_ITEMS_FOR_SCIP:
            self._run_scip()
        walks, work = LAST_ROUND
        self.run_round(walks, work)
        if self.open_regions() and self._run_focused_walks(2 * walks):
            self.run_round(0, work)
        # A time limit takes the place of the work limit.
        while self._deadline is not None and self.open_regions() and not self._time_is_up():
            work = min(4 * work, 2**60)
            self.run_round(walks, work)

    def run_round(self, walks: int, work: int) -> None:
        for region in self.open_regions():
            for _ in range(min(walks, 1 + walks * CELLS_A_WALK // self.groups.patterns.size)):
                if not self._worth_trying(region):
                    break
                self._walk(region, MOVES_A_WALK)
        for region in self.open_regions():
            if self._worth_trying(region) and (core := self._core(region, LARGEST_TABLEAU)):
                self._branch(region, core, work)

    def solution(self) -> Solution:
        floors = [region.floor for region in self.open_regions()]
        status: Status = "optimal"
        if floors:
            status = "time_limit" if self._time_is_up() else "work_limit"
        bound = max(0.0, min(floors, default=self.error))
        return Solution(self.groups.vertex(self.counts), bound, status)

    def _run_focused_walks(self, walks: int) -> bool:
        """Walk over the cheapest groups if they far outnumber the items, and say if they do."""
        height, width = self.groups.patterns.shape
        if width <= FOCUS[1] * height:
            return False
        walks = min(walks, 1 + walks * CELLS_A_WALK // (20 * height**2))
        for most in np.ceil(height * np.linspace(*FOCUS, walks)).astype(int):
            for region in self.open_regions():
                if self._worth_trying(region):
                    self._walk(region, MOVES_A_FOCUSED_WALK, most)
        return True

    def _run_scip(self) -> None:
        for region in self.open_regions():
            if self._worth_trying(region) and (core := self._core(region, LARGEST_FOR_SCIP)):
                # Slow to import, and seldom needed.
                from firstrate.content.hypercube.fast.cuts import branch_and_cut

                seconds = None if self._deadline is None else max(self._deadline - monotonic(), 0)
                # Halfway between two rungs, SCIP's own tolerances cannot matter.
                cutoff = self._cutoff(region) + region.rungs.grain / 2
                outcome = branch_and_cut(
                    core.relaxation(region.errors), cutoff, SCIP_NODES, seconds
                )
                if outcome.values is not None:
                    self._offer(core.counts(outcome.values))
                if outcome.finished:
                    self._settle(region)

    def _walk(self, region: Region, moves: int, most: int | None = None) -> None:
        """Tabu search from the rounded relaxation, over the groups that the bound leaves free.

        With `most`, only so many of them: those that are cheapest to change.
        """
        groups, counts = self.groups, region.rounded.copy()
        least_change = np.partition(region.penalties, 1, axis=0)[1]
        free = np.flatnonzero(least_change <= self.error - region.bound)
        if most:
            free = free[np.argsort(least_change[free], kind="stable")[:most]]
        if len(free):
            patterns, part = groups.patterns.take(free, axis=1), counts.take(free, axis=1)
            residuals = groups.distances(counts) - groups.targets
            goal = region.floor + region.rungs.tolerance / 2
            self._walks += 1
            seed = self._seed ^ self._walks
            tabu.search(patterns, residuals, part, self._dont_care, goal, moves, seed)
            counts[:, free] = part
        self._offer(counts)

    def _core(self, region: Region, largest: int) -> Program | None:
        """The program without the opinions that no better answer can hold, unless too large."""
        base = region.penalties.argmin(axis=0)
        allowed = region.penalties <= self._cutoff(region) - region.bound
        allowed[base, np.arange(len(base))] = False
        height = len(self.groups.targets) + np.count_nonzero(allowed.sum(axis=0) == 2)
        if height * np.count_nonzero(allowed) > largest:
            return None
        return formulate(self.groups, base, allowed)

    def _branch(self, region: Region, core: Program, work: int) -> None:
        relaxation = core.relaxation(region.errors)
        basis = simplex.start(core.matrix)
        basis.stairs[:] = staircases(relaxation)
        nodes = tree.plant(relaxation, core.seconds, core.gaps, region.rungs, region.bound)
        size = 1
        while size > 0 and work > 0 and not self._time_is_up():
            allowance = min(work, slice_for(basis))
            size, error, done = tree.explore(relaxation, basis, nodes, size, self.error, allowance)
            work -= done
            if error < self.error:
                self._offer(core.counts(nodes.best))
        if size == 0:
            self._settle(region)

    def _offer(self, counts: Integers) -> None:
        error = float(np.abs(self.groups.distances(counts) - self.groups.targets).sum())
        if error < self.error - 1e-9:
            self.counts, self.error = counts, error

    def _settle(self, region: Region) -> None:
        self._unsettled = [other for other in self._unsettled if other is not region]

    def _cutoff(self, region: Region) -> float:
        return cutoff_under(region.rungs, self.error)

    def _worth_trying(self, region: Region) -> bool:
        return region.bound <= self._cutoff(region) and not self._time_is_up()

    def _time_is_up(self) -> bool:
        return self._deadline is not None and monotonic() >= self._deadline
