"""SIGTERM leaves no temporary file: in the workspace, beside the output or in the system's folder."""

import os
import socket
import subprocess
import sys

import pytest

from igarape.runtime import forkserver_client
from igarape.storage.files import PARTIAL
from tests.runtime.tools import eventually, start

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")

# xlsxwriter has its rows in a temporary file by then, and has begun to pack them.
STALL = """
import sys, time, xlsxwriter.packager
def stall(packager):
    packager._filename("part")
    print("stalled", flush=True)
    while True:
        time.sleep(0.05)
xlsxwriter.packager.Packager._write_workbook_file = stall
"""
ALONE = f"{STALL}\nfrom igarape.cli.main import execute\nexecute(sys.argv[1:])"
WARM = f"""{STALL}
import contextlib, socket
from igarape.runtime.forkserver import become_caller
connection, _ = socket.socket(fileno=int(sys.argv[1])).accept()
become_caller(connection, *socket.recv_fds(connection, 1 << 20, 3)[:2], contextlib.ExitStack())
"""
CALLER = """
import sys
from igarape.runtime import forkserver_client
forkserver_client.socket_address = lambda workspace: sys.argv[1]
sys.exit(forkserver_client.run_in_forkserver(sys.argv[2:]))
"""
READ = ("read", "rows.csv", "-o", "out.xlsx")


def terminate(folder, *arguments):
    (folder / "rows.csv").write_text("x,y\n1,2\n3,4\n")
    (folder / "tmp").mkdir()
    process = start("-c", *arguments, cwd=folder, TMPDIR=str(folder / "tmp"))
    assert process.stdout.readline() == "stalled\n"
    assert list(folder.glob(f"{PARTIAL}*")) and list(folder.glob("tmp/*/tmp*"))
    process.terminate()
    assert process.wait(60) == 143
    assert sorted(path.name for path in folder.rglob("*") if not path.is_socket()) == ["rows.csv", "tmp"]
    assert "Traceback" not in process.communicate()[1]


def test_a_command_that_is_terminated_leaves_nothing(tmp_path):
    terminate(tmp_path, ALONE, *READ)


@pytest.mark.skipif(not forkserver_client.AVAILABLE, reason="there is a forkserver on Linux only")
def test_nor_does_one_in_the_forkserver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(folder / "s"))
        listener.listen()
        warm = subprocess.Popen([sys.executable, "-c", WARM, str(listener.fileno())], pass_fds=[listener.fileno()])
    try:
        terminate(folder, CALLER, folder / "s", *READ)
        eventually(lambda: warm.poll() is not None)
    finally:
        warm.kill()
