"""Working through many rows a block at a time, so that the arrays made on the way stay small."""

from collections.abc import Iterator

BLOCK_CELLS = 2_000_000
"""The most numbers in one dense block of work."""


def blocks(count: int, width: int) -> Iterator[slice]:
    """Cut `count` rows of `width` numbers each into slices that fit a block."""
    step = max(BLOCK_CELLS // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, count, step))
