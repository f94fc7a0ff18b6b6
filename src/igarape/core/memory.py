"""How often a process of ours looks for garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
