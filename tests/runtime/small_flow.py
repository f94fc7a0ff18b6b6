"""A run with eight empty tasks: `small_flow.py WORKSPACE [hang|wait]`. It prints the API that it used."""

import sys
import time
from pathlib import Path

from igarape.runtime.prefect_server import prefect_api
from igarape.storage.workspace import Workspace

if __name__ == "__main__":
    workspace = Workspace(Path(sys.argv[1]))
    with prefect_api(workspace) as api:
        from prefect import flow, task

        from igarape.pipeline.recovery import close_abandoned
        from igarape.runtime.prefect_client import connected

        @task
        def stage():
            time.sleep(600 if "hang" in sys.argv else 0)

        @flow
        def stages():
            close_abandoned(workspace)
            print(api.url, flush=True)
            for _ in range(8):
                stage()

        with connected(api):
            if "wait" in sys.argv:
                sys.stdin.read()
            stages()
