"""Running fits side by side, with the same result on this computer's threads as on a cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from igarape.core.threads import ParallelMap, cores, one_thread, single_threaded


def run_all(work: Callable[[Any], Any], jobs: Sequence[Any], parallel_map: ParallelMap | None = None) -> list[Any]:
    """Return the result of each job, in order. Each has one thread, so that sums are taken in one order anywhere."""
    alone = partial(_alone, work)
    if parallel_map is not None:
        return parallel_map(alone, jobs)
    if len(jobs) < 2:
        return list(map(alone, jobs))
    with one_thread(), ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(alone, jobs))


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the libraries' warnings. What an analyst must know, such as a fit that did not converge, is a finding."""
    # Recorded too, and so never shown: scikit-learn clears the filters for a moment, while other threads are fitting.
    with warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore", UserWarning)
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


@single_threaded
def _alone(work: Callable[[Any], Any], job: Any) -> Any:
    """Do one job. It stands at the module's top, where pickle finds it by name."""
    return work(job)
