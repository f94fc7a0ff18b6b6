"""Ending a command on SIGTERM as tidily as on Ctrl-C."""

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from igarape.storage.files import discard_temporary, temporary


@contextmanager
def leaving_no_files() -> Iterator[None]:
    """Make SIGTERM unwind the block and exit with 143, and delete every temporary file when the block ends.

    The libraries' files go into one folder of ours, since not all of them tidy up when they are interrupted.
    """
    signal.signal(signal.SIGTERM, _unwind)
    tempfile.tempdir = None  # a fork of the forkserver has its caller's TMPDIR only now
    with temporary(Path(tempfile.gettempdir())) as folder:
        try:
            folder.mkdir(mode=0o700)
            tempfile.tempdir = str(folder)
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            tempfile.tempdir = None
            discard_temporary()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _unwind(number: int, frame: object) -> None:
    def in_destructor(lost: "sys.UnraisableHookArgs") -> None:
        """Half-written files complain as they are dropped, which is noise. A swallowed exit must be raised again."""
        if lost.exc_type is SystemExit:
            threading.Timer(0.05, os.kill, (os.getpid(), number)).start()

    sys.unraisablehook = in_destructor
    sys.exit(128 + number)
