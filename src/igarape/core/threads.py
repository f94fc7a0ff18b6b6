"""How many threads work at once: the one place that decides.

The libraries' own threads (OpenMP and BLAS) wait for one another by spinning, so beside any other busy process a
second's work takes half a minute. They are held to one. Work is spread over threads of ours instead, each with a whole
fit or block of rows, which need not wait. That also takes sums in one order on any computer.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache, wraps
from threading import Lock
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")
ParallelMap = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]
"""Maps a function over items on a cluster."""
MOST_THREADS = 8
LARGE_FIT = 2_000_000
"""The cells from which one fit gains by the cores that are idle."""
WORTH_THREADS = 100_000
"""The cells from which threads save more than handing them the work costs."""
_LOOK = 0.1
"""The seconds for which the cores are watched."""


def cores() -> int:
    """Return how many threads of ours to run: the cores that this process may use, up to `MOST_THREADS`."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(allowed or 1, MOST_THREADS)


def in_order(work: Callable[[T], R], items: Iterable[T], cells: float = WORTH_THREADS) -> Iterator[R]:
    """Map on threads, unless the `cells` in all are few, with few items in hand. `Executor.map` would take them all."""
    if cells < WORTH_THREADS:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(cores()) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def by_column(work: Callable[[str], R], names: Iterable[str], rows: int) -> dict[str, R]:
    """Return the result for each column's name, working on several at once if the table has many `rows`."""
    names = list(names)
    return dict(zip(names, in_order(work, names, rows), strict=True))


class _Blas:
    """BLAS has one limit for the whole process, so the first block to begin sets it and the last to end lifts it."""

    def __init__(self) -> None:
        self.lock, self.holders, self.limits = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            self.holders += 1
            if loose := [each.filepath for each in _pools("blas").lib_controllers if each.num_threads > 1]:
                self.limits.enter_context(_pools("blas").select(filepath=loose).limit(limits=1))

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.holders -= 1
            if not self.holders:
                self.limits.close()


_blas = _Blas()


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold the libraries to one thread, in the calling thread."""
    with _blas, _pools("openmp").limit(limits=1):
        yield


def single_threaded(work: Callable[P, R]) -> Callable[P, R]:
    """Run a function in `one_thread`. A context manager would do as a decorator, but Dask cannot pickle it."""

    @wraps(work)
    def held(*arguments: P.args, **options: P.kwargs) -> R:
        with one_thread():
            return work(*arguments, **options)

    return held


@contextmanager
def idle_cores(cells: float) -> Iterator[int]:
    """Lend a lone fit of this size the cores that nothing else is using, and give their number."""
    count = 1
    if cells >= LARGE_FIT:
        import psutil

        idle = sum(100 - busy for busy in psutil.cpu_percent(_LOOK, percpu=True)) / 100
        count = max(1, min(cores(), int(idle + 0.3)))
    with _pools("openmp").limit(limits=count):
        yield count


def _pools(api: str) -> Any:
    import sklearn.base  # noqa: F401  A limit reaches only the libraries that are loaded.

    return _controller(len(sys.modules)).select(user_api=api)


@lru_cache(maxsize=1)
def _controller(modules: int) -> Any:
    """Finding the libraries takes milliseconds, so it is done again only once more `modules` are loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
