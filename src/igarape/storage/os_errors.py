"""The operating system's reasons for refusing a file, which Python gives in English."""

from igarape.core.text import Label, text

_REASONS = {
    reason.template: reason
    for reason in (
        text("No such file or directory"),
        text("Permission denied"),
        text("Operation not permitted"),
        text("Is a directory"),
        text("Not a directory"),
        text("File exists"),
        text("File name too long"),
        text("File too large"),
        text("Directory not empty"),
        text("Read-only file system"),
        text("No space left on device"),
        text("Disk quota exceeded"),
        text("Device or resource busy"),
        text("Too many open files"),
        text("Too many levels of symbolic links"),
        text("Input/output error"),
        text("Invalid argument"),
    )
}


def reason_of(error: OSError) -> Label:
    """Return the reason as `Text` if it is a common one. Windows words its own in the computer's language.

    >>> reason_of(PermissionError(13, "Permission denied")).say("pt-BR")
    'Permissão negada'
    """
    return _REASONS.get(error.strerror or "", error.strerror or str(error))
