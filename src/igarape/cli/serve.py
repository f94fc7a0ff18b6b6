"""`igarape serve`."""

from igarape.cli.options import Port, StudyName
from igarape.cli.output import out, printable, working
from igarape.workspace import Workspace


def serve(study: StudyName, port: Port = None) -> None:
    """Answer HTTP requests with the champion's predictions, through MLflow's scoring server."""
    from igarape.predicting import champion_of
    from igarape.services import loopback, mlflow_servers
    from igarape.study.load import load_study
    from igarape.tracking.connection import connect
    from igarape.tracking.model_format import load_model

    workspace = Workspace.find().activate()
    file = load_study(study, workspace)
    with working("Loading the champion"):
        listener = loopback.listen(mlflow_servers.USUAL_SCORING_PORT) if port is None else loopback.listen_on(port)
        connect(workspace)
        model = champion_of(workspace, file)
        load_model(model)  # MLflow would meet a damaged one with a traceback
        app = mlflow_servers.scoring_app(model.folder)
    url = f"{loopback.address(listener.getsockname()[1])}/invocations"
    out.print(printable(f"Version {model.version} of {model.name} answers at {url}"))
    out.print(f'  curl {url} -H "Content-Type: text/csv" --data-binary @rows.csv')
    out.print("Stop it with Ctrl-C.")
    mlflow_servers.serve(app, listener)
