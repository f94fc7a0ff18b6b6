"""An audit hook that notes what Windows refuses: renaming, replacing or deleting a file that this process has open.

Memory-mapped files count, since Python and Arrow keep their descriptors. What a test does by itself does not.
"""

import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

_faults = []


def take_faults():
    taken, _faults[:] = list(_faults), []
    return taken


def _open_files():
    """psutil would also read each one's position and mode, which is slow."""
    if sys.platform != "linux":
        yield from (file.path for file in psutil.Process().open_files())
        return
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if link.is_file():
                yield link.readlink()


def _audit(event, arguments):
    if event == "os.rename":
        changed = arguments[:2]
    elif event == "shutil.rmtree" or (event == "os.remove" and arguments[1] == -1):  # else it is a step of rmtree
        changed = arguments[:1]
    else:
        return
    ours = [
        f"{frame.f_globals['__name__']}:{line}"
        for frame, line in traceback.walk_stack(sys._getframe())
        if frame.f_globals.get("__name__", "").startswith("igarape.")
    ]
    if ours:
        paths = [Path(os.fsdecode(path)) for path in changed]
        paths = [path.parent.resolve() / path.name for path in paths]
        inside = tuple(f"{path}{os.sep}" for path in paths)
        for file in _open_files():
            if f"{file}{os.sep}".startswith(inside):
                _faults.append(f"{event} while {file} is open, which fails on Windows: {' < '.join(ours[:6])}")


sys.addaudithook(_audit)
