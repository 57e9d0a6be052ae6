"""Work on several threads, since Arrow and NumPy release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from operator import call
from typing import Any, TypeVar

import pyarrow as pa

Part = TypeVar("Part")
Result = TypeVar("Result")
# One thread decodes the blocks and gathers the results, and it cannot keep more than these busy.
_MAX_THREADS = 8


def side_by_side(*tasks: Callable[[], Any]) -> list[Any]:
    """The results of tasks that do not depend on each other."""
    return list(map_ahead(call, tasks))


def map_ahead(work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """`map` on as many threads as Arrow may use, which holds only that many parts in advance."""
    threads = min(pa.cpu_count(), _MAX_THREADS)
    if threads == 1:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for part in parts:
            pending.append(pool.submit(work, part))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
