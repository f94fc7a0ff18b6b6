"""Starting and ending child processes."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from igarape.core.text import Text, text

LOG_LIMIT = 5_000_000


def python(module: str, *arguments: object) -> list[str]:
    """Return the command that runs a module. `-P` keeps a user's `random.py` from standing in for Python's."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def detach(command: list[str], log: Path, environment: Mapping[str, str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process that neither Ctrl-C nor a closed terminal reaches, writing to `log`."""
    log.parent.mkdir(parents=True, exist_ok=True)
    if log.exists() and log.stat().st_size > LOG_LIMIT:
        with suppress(PermissionError):  # Windows keeps a file that another process has open
            log.replace(log.with_suffix(".old.log"))
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        environment = {**environment, "PYTHONIOENCODING": "utf-8"}  # else the log is in the local code page
    with log.open("ab") as output:
        options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **options}
        return subprocess.Popen(command, env=environment, start_new_session=os.name == "posix", **options)


def start(command: list[str], log: Path, environment: Mapping[str, str]) -> None:
    """Detach a process, and return once it calls `say_started` or dies."""
    child = detach(command, log, environment, stdout=subprocess.PIPE, cwd=log.parent)
    threading.Thread(target=child.wait, daemon=True).start()  # leaves no zombie in a long-lived caller
    assert child.stdout
    with child.stdout as said:
        said.readline()


def say_started() -> None:
    print(flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def family(pid: int) -> list[psutil.Process]:
    """Return a process of ours, then its descendants."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def end(doomed: Sequence[psutil.Process], grace: float = 5) -> None:
    """Ask processes to stop, and kill those that have not after `grace` seconds."""
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in filter(running, doomed):
            with suppress(psutil.NoSuchProcess):
                stop(process)
        deadline = time.monotonic() + grace
        while any(map(running, doomed)) and time.monotonic() < deadline:
            time.sleep(0.05)


def find(pid: int) -> psutil.Process | None:
    try:
        return psutil.Process(pid)
    except psutil.NoSuchProcess:
        return None


def running(process: psutil.Process) -> bool:
    try:
        # A zombie's other threads may still hold its files and ports.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def last_words(log: Path) -> Text:
    """Return a sentence that quotes the end of a log and says where the rest is."""
    lines = log.read_text("utf-8", errors="replace").strip().splitlines() if log.exists() else []
    if not lines:
        return text("Its log, {log}, is empty.", log=log)
    return text("Its log, {log}, ends: {line}", log=log, line=lines[-1][:300])
