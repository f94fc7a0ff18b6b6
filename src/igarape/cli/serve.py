"""`igarape serve`."""

from typing import Annotated

import typer

from igarape.cli.options import Port, StudyName
from igarape.cli.output import out, printable, working
from igarape.core.errors import IgarapeError, without_passwords
from igarape.storage.workspace import Workspace


def serve(
    study: StudyName,
    port: Port = None,
    max_size: Annotated[str, typer.Option(metavar="SIZE", help="The largest request that is taken.")] = "1GiB",
) -> None:
    """Answer HTTP requests with the champion's predictions."""
    from igarape.study.load import load_study

    workspace = Workspace.find().activate()
    file, most_bytes = load_study(study, workspace), _bytes(max_size)
    with working("Loading the champion"):
        from igarape.runtime import loopback, mlflow_servers
        from igarape.runtime.scoring.app import USUAL_PORT, scoring_app
        from igarape.runtime.scoring.following import Follower

        listener = loopback.listen(USUAL_PORT) if port is None else loopback.listen_on(port)
        follower = Follower(workspace, file, lambda line: out.print(printable(without_passwords(line))))
    version, url = follower.current().version, loopback.address(listener.getsockname()[1])
    out.print(printable(f"Version {version.version} of {version.name} answers at {url}/invocations"))
    out.print(f"For whole rows, with intervals and notes:\n  curl {url}/predict --data-binary @rows.csv")
    out.print("It follows promotions. Stop it with Ctrl-C.")
    mlflow_servers.serve(scoring_app(follower, most_bytes), listener)


def _bytes(size: str) -> int:
    from pydantic import ByteSize, TypeAdapter, ValidationError

    try:
        return TypeAdapter(ByteSize).validate_python(size)
    except ValidationError:
        raise IgarapeError(f"--max-size: '{size}' is not a size. Write one such as 500MB or 2GiB.") from None
