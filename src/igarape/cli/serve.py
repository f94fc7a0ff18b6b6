"""`igarape serve`."""

import os
from typing import Annotated

import typer

from igarape.cli.options import Port, StudyName
from igarape.cli.output import tell, working
from igarape.core.errors import IgarapeError, without_passwords
from igarape.core.language import user_language
from igarape.core.text import Text, text
from igarape.storage.workspace import Workspace


def serve(
    study: StudyName,
    port: Port = None,
    max_size: Annotated[
        str, typer.Option(metavar=str(text("SIZE")), help=str(text("The largest request that is taken.")))
    ] = "1GiB",
) -> None:
    from igarape.study.load import load_study

    workspace = Workspace.find().activate()
    file, most_bytes = load_study(study, workspace), _bytes(max_size)
    language = user_language()

    def announce(line: Text) -> None:
        tell(without_passwords(line.say(language)))

    with working(text("Loading the champion")):
        from igarape.runtime import loopback, mlflow_servers
        from igarape.runtime.scoring.app import USUAL_PORT, scoring_app
        from igarape.runtime.scoring.following import Follower

        listener = loopback.listen(USUAL_PORT) if port is None else loopback.listen_on(port)
        follower = Follower(workspace, file, announce)
    version, url = follower.current().version, loopback.address(listener.getsockname()[1])
    announce(
        text(
            "Version {version:d} of {name} answers at {url}/invocations",
            version=version.version,
            name=version.name,
            url=url,
        )
    )
    announce(text("For whole rows, with intervals and notes:\n  curl {url}/predict --data-binary @rows.csv", url=url))
    announce(text("It follows promotions. Stop it with Ctrl-C."))
    os.environ["IGARAPE_LANGUAGE"] = "en"  # All that the server says from now on is JSON, the rows' notes included.
    mlflow_servers.serve(scoring_app(follower, most_bytes), listener)


def _bytes(size: str) -> int:
    from pydantic import ByteSize, TypeAdapter, ValidationError

    try:
        return TypeAdapter(ByteSize).validate_python(size)
    except ValidationError:
        raise IgarapeError(
            text("--max-size: '{size}' is not a size. Write one such as 500MB or 2GiB.", size=size)
        ) from None
