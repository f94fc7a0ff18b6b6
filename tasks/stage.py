"""What makes a stage's function a Prefect task."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from prefect import State, Task, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed

from igarape.core.errors import IgarapeError, without_passwords
from igarape.core.text import text
from igarape.pipeline.failures import in_plain_words
from igarape.pipeline.job import Job, Services
from igarape.pipeline.plan import FailedChecks, StageResult, StageResults, notes_of
from igarape.pipeline.runner import StageCode, run_stage

_SAME = text("nothing changed")


class StageTask(Task[..., StageResults]):
    """Takes the job and the earlier stages' results, and returns those with its own: addresses, never frames."""

    def __init__(self, code: StageCode) -> None:
        def run(job: Job, done: StageResults | None = None, services: Services | None = None) -> Any:
            try:
                result = run_stage(job, code, done or {}, services or Services())
            except Exception as error:
                if isinstance(error, FailedChecks):
                    _say(job, error.done[code.name])
                if plain := in_plain_words(error):
                    return failed_state(plain)
                raise
            _say(job, result)
            done = {**(done or {}), code.name: result}
            name = "Completed" if result.reason else "Reused"
            return Completed(name=name, message=str(result.reason or _SAME), data=done)

        # Prefect's own cache sees neither a changed file nor a deleted output; the stage's manifest does.
        options: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
        super().__init__(run, name=code.name, description=code.function.__doc__, task_run_name=code.name, **options)
        self.code, self.__module__ = code, code.function.__module__

    def __call__(self, *arguments: Any, return_state: bool = False, **options: Any) -> Any:
        """Prefect would return the named state that `run` does, where a caller expects its result."""
        state = super().__call__(*arguments, return_state=True, **options)
        return state if return_state else state.result()

    def __reduce__(self) -> str:
        """Go to a Dask worker by name, as a function does."""
        return self.name


def stage(*, reads: Sequence[str] = (), writes: Sequence[str]) -> Callable[[Any], StageTask]:
    """Declare a stage's files. It runs again only if a file in `reads`, one of its study keys or the code changed."""
    return lambda function: StageTask(StageCode(function.__name__, function, reads, writes))


def failed_state(error: IgarapeError) -> State[Any]:
    """Return the state for a problem that the user can mend, which needs no traceback."""
    name = "ChecksFailed" if isinstance(error, FailedChecks) else "Failed"
    return Failed(name=name, message=without_passwords(str(error)).partition("\n")[0], data=error)


def _say(job: Job, result: StageResult) -> None:
    """Log why the stage ran or was reused, what it did and what it found."""
    assert result.outputs
    logger, notes = get_run_logger(), notes_of(job, result.outputs)
    logger.info(
        "%s", text("Ran: {reason}.", reason=result.reason) if result.reason else text("Reused: nothing changed.")
    )
    found = set(map(str, notes.findings))
    for line in (line for line in notes.account if str(line) not in found):
        logger.info("%s", line)
    for finding in notes.findings:
        logger.log(logging.INFO if finding.level == "note" else logging.WARNING, "%s", finding)
