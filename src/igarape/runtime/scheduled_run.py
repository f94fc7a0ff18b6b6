"""The process that the worker starts for a flow run. It hands the run to the forkserver, if there is one."""

import runpy
import sys
from importlib import import_module

from igarape.core.memory import collect_rarely, with_spare_stack
from igarape.runtime.forkserver_client import FLOW_RUN, run_in_forkserver


@with_spare_stack
def run_engine() -> None:
    del sys.argv[1:]
    collect_rarely()
    # By path, since `run_module` warns of a module that is loaded already.
    runpy.run_path(str(import_module(FLOW_RUN[0]).__file__), run_name="__main__")


if __name__ == "__main__":
    if (status := run_in_forkserver(FLOW_RUN)) is not None:
        sys.exit(status)
    run_engine()
