"""What spares the interpreter needless work on memory: looking for garbage, and growing its stack."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
STACK_WORDS = 1 << 16


def collect_rarely(*, never: bool = False) -> None:
    """The libraries make millions of lasting objects as they load; scanning those again and again wastes seconds."""
    gc.set_threshold(0 if never else 200_000, 50, 100)


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """Look for no garbage in the block, such as one of imports, and count all that is there afterwards as old."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # into the oldest generation, unscanned
        if enabled:
            gc.enable()


def with_spare_stack(work: Callable[P, R]) -> Callable[P, R]:
    """Run a function with half a megabyte of the interpreter's stack at hand.

    CPython takes its stack from the system 16 KiB at a time, and gives each piece back as soon as it is empty. A loop
    that calls across the edge of one pays for that every time, which the libraries' imports do some 90,000 times. A
    frame that is larger than a piece gets the next power of two, and what it leaves serves the calls below it.
    """

    def call(*arguments: P.args, **options: P.kwargs) -> R:
        return work(*arguments, **options)

    call.__code__ = call.__code__.replace(co_stacksize=STACK_WORDS)
    return wraps(work)(call)
