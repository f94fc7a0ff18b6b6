"""An audit hook that notes what Windows refuses: renaming, replacing or deleting a file that this process has open.

Memory-mapped files count, since Python and Arrow keep their descriptors. What a test does by itself does not.
"""

import os
import sys
import traceback
from pathlib import Path

import psutil

_faults = []


def take_faults():
    taken, _faults[:] = list(_faults), []
    return taken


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
        for file in psutil.Process().open_files():
            if any(map(Path(file.path).is_relative_to, paths)):
                _faults.append(f"{event} while {file.path} is open, which fails on Windows: {' < '.join(ours[:6])}")


sys.addaudithook(_audit)
