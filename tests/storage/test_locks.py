import threading

from igarape.storage.locks import study_lock, study_locks
from igarape.storage.workspace import Workspace


def test_whoever_takes_all_the_locks_holds_none_while_a_run_needs_two(tmp_path):
    workspace, waits, got = Workspace(tmp_path).create(), threading.Event(), []

    def clean():
        with study_locks(workspace, ["a", "b"], lambda _: waits.set()):
            got.append("clean")

    with study_lock(workspace, "b"):
        (thread := threading.Thread(target=clean, daemon=True)).start()
        assert waits.wait(30)
        with study_lock(workspace, "a", blocking=False):
            got.append("run")
    thread.join(30)
    assert got == ["run", "clean"]
