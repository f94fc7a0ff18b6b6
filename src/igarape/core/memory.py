"""How often a process of ours looks for garbage."""

import gc


def collect_rarely(*, never: bool = False) -> None:
    """The libraries make millions of lasting objects as they load; scanning those again and again wastes seconds."""
    gc.set_threshold(0 if never else 200_000, 50, 100)
