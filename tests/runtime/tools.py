"""Running the command as a user does, and seeing what it leaves behind."""

import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from http.server import ThreadingHTTPServer

import psutil

from igarape.runtime.processes import running

STUDY = "kind: regression\ntarget: y\nmodels: [linear]\nsource: {path: rows.csv}\n"
FOREIGN = [{"Origin": "https://site.example"}, {"Origin": "http://localhost:8888"}, {"Host": "site.example"}]


def environment(**variables):
    return {
        name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "MLFLOW_"))
    } | variables


def start(*arguments, cwd, **variables):
    command = [sys.executable, "-P", *map(str, arguments)]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, cwd=cwd, env=environment(PYTHONUTF8="1", **variables), encoding="utf-8", **pipes)


def finish(process):
    out, err = process.communicate(timeout=400)
    assert process.returncode == 0, out + err
    return out


def igarape(*arguments, cwd, **variables):
    return finish(start("-m", "igarape", *arguments, cwd=cwd, **variables))


def eventually(look, seconds=120):
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return seen


def processes_of(folder):
    """Each service has its workspace among its arguments, and a scheduled run works in it."""
    return [
        process
        for process in psutil.process_iter(["cmdline", "cwd"])
        if (str(folder) in (process.info["cmdline"] or ()) or process.info["cwd"] == str(folder)) and running(process)
    ]


def query(database, statement):
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        return connection.execute(statement).fetchall()


@contextmanager
def web_server(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
