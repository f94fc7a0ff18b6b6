"""Handing a command to the forkserver that `igarape up` keeps, which has the libraries loaded already.

The two meet at a Linux abstract socket, which leaves no file behind, and each checks that the other is the same user.
"""

import hashlib
import json
import os
import signal
import socket
import struct
import sys
from contextlib import suppress

from igarape.storage.workspace import Workspace

AVAILABLE = sys.platform == "linux"
ACCEPTED = b"+"
FLOW_RUN = ["prefect.engine"]
"""In place of a command's arguments: run this module, which runs the flow that the environment names."""
_READ_AT_IMPORT = ("PYTHON", "OMP_", "OPENBLAS_", "MKL_", "AWS_", "FSSPEC_", "DASK_", "LANG", "LC_", "TZ")


def socket_address(workspace: Workspace) -> str:
    """Only a command with the same Python, and the same settings for it, finds the forkserver."""
    variables = sorted(item for item in os.environ.items() if item[0].startswith(_READ_AT_IMPORT))
    alike = json.dumps([os.getuid(), str(workspace.root), sys.prefix, variables])
    return f"\0igarape-{hashlib.sha256(alike.encode()).hexdigest()}"


def is_same_user(connection: socket.socket) -> bool:
    _, user, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return user == os.getuid()


def run_in_forkserver(arguments: list[str]) -> int | None:
    """Have the command run there, on this terminal, and return its status; `None` if it must run here."""
    if not AVAILABLE or (arguments != FLOW_RUN and any(name.startswith("PREFECT_") for name in os.environ)):
        return None
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        try:
            connection.connect(socket_address(Workspace.find()))
            if not is_same_user(connection):
                return None
            request = {"arguments": arguments, "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
            socket.send_fds(connection, [json.dumps(request).encode()], [0, 1, 2])
            if connection.recv(1) != ACCEPTED:
                return None
        except OSError:
            return None

        def pass_on(number: int, _: object) -> None:
            with suppress(OSError):
                connection.send(bytes([number]))

        signal.signal(signal.SIGINT, pass_on)
        signal.signal(signal.SIGTERM, pass_on)
        with suppress(ConnectionResetError):  # it ended with a signal of ours unread
            return int(connection.recv(8) or 1)
        return 1
