"""What happens when a run fails."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from igarape.core.errors import IgarapeError, without_passwords
from igarape.core.schedule import Notify
from igarape.core.text import joined, say, text
from igarape.lifecycle import webhook
from igarape.pipeline.job import Job
from igarape.pipeline.plan import FailedChecks
from igarape.pipeline.suites import save_suites
from igarape.storage.os_errors import reason_of

_LONGEST_PATH = 248
_KEPT = text("The champion is untouched, and the next run resumes from the last good stage.")


@contextmanager
def watched(name: str, notify: Notify | None) -> Iterator[None]:
    """Say a lack of disk or memory in plain words, and call the study's webhook on any failure."""
    try:
        yield
    except Exception as error:
        plain = in_plain_words(error)
        # The first line alone goes out: the others may quote rows.
        cause = say(plain.text).partition("\n")[0] if plain else type(error).__name__
        unsent = webhook.call(notify, "failure", {"study": name, "error": cause})
        if plain and unsent:
            raise type(plain)(joined(plain, unsent.text, by="\n")) from error
        if plain is None or plain is error:
            raise
        raise plain from error


def in_plain_words(error: BaseException) -> IgarapeError | None:
    """Return the error as a problem that the user can mend, or `None` where it is a fault of ours."""
    if isinstance(error, IgarapeError):
        return error
    if isinstance(error, MemoryError):
        return IgarapeError(text("Memory ran out. Read less with source.columns or source.sample. {kept}", kept=_KEPT))
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EFBIG)
    if full or "disk is full" in str(error) or "No space left" in str(error):
        return IgarapeError(
            text("The disk is full. Free some space, for example with 'igarape clean'. {kept}", kept=_KEPT)
        )
    if type(error).__name__ == "MlflowException" and str(error).startswith("API request to http"):
        return IgarapeError(
            text("MLflow's server stopped answering: {error}\n{kept}", error=without_passwords(str(error)), kept=_KEPT)
        )
    if isinstance(error, OSError) and error.filename:
        name = str(error.filename2 or error.filename)  # Of a rename, the second is the one that the user knows.
        if sys.platform == "win32" and len(name) >= _LONGEST_PATH and not isinstance(error, PermissionError):
            return IgarapeError(
                text(
                    "{filename}: the path is too long for Windows. Move the workspace to a shorter one.", filename=name
                )
            )
        return IgarapeError(
            text(
                "{filename}: {reason}. Check the path, and that no other program holds it.",
                filename=name,
                reason=reason_of(error),
            )
        )
    return None


@contextmanager
def keeping_failed_checks(job: Job) -> Iterator[None]:
    """Leave the verdict of checks that stop a run where `igarape table` and Great Expectations look for it."""
    try:
        yield
    except FailedChecks as error:
        job.store.note_reached(list(error.done)[-1])
        save_suites(job, error.done)
        raise
