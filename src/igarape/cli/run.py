"""`igarape run` and `igarape demo`."""

import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any

import typer

from igarape.cli.options import Json, Mirror, Set, complete_study
from igarape.cli.output import err, out, print_error, print_json, tell, working
from igarape.core.errors import IgarapeError, without_passwords
from igarape.core.settings import Stage
from igarape.core.text import joined, text
from igarape.storage.workspace import Workspace

if TYPE_CHECKING:
    from igarape.pipeline.result import Result

Dask = Annotated[
    str | None,
    typer.Option(metavar=str(text("ADDRESS")), help=str(text("Spread the work over a Dask cluster, or 'local'."))),
]


def run(
    studies: Annotated[
        list[str],
        typer.Argument(
            metavar=f"{text('STUDY')}...", help=str(text("Study files or names.")), autocompletion=complete_study
        ),
    ],
    start: Annotated[
        Stage | None, typer.Option("--from", help=str(text("Run this stage and the later ones again.")))
    ] = None,
    stop: Annotated[Stage | None, typer.Option("--to", help=str(text("Stop after this stage.")))] = None,
    overrides: Set = None,
    promote: Annotated[bool, typer.Option("--promote", help=str(text("Make this run's model the champion.")))] = False,
    mirror: Mirror = None,
    dask: Dask = None,
    as_json: Json = False,
) -> None:
    from igarape.cli.summary import print_result

    console = err if as_json else out
    choices = {"start": start, "stop": stop, "promote": promote, "mirror": mirror}
    outcomes = _run_all(studies, overrides or [], choices, dask, lambda name, each: print_result(name, each, console))
    _finish(studies, outcomes, as_json)


def demo(as_json: Json = False) -> None:
    from igarape.cli.summary import print_results
    from igarape.study.load import bundled_studies, load_study

    workspace = Workspace.find()
    loaded = [load_study(path, workspace) for path in bundled_studies().values()]
    offline = [str(file.path) for file in loaded if not any(each.downloads for each in file.study.sources().values())]
    outcomes = _run_all(
        offline, [], {}, None, lambda _, each: tell(text("{name}: done", name=each.job.name), err, "dim")
    )
    print_results([each for each in outcomes if not isinstance(each, Exception)], workspace, err if as_json else out)
    _finish(offline, outcomes, as_json)


def _run_all(
    references: Sequence[str],
    overrides: Sequence[str],
    choices: dict[str, Any],
    dask: str | None,
    show: "Callable[[str, Result], None]",
) -> "list[Result | Exception]":
    from igarape.pipeline.job import Job, Services
    from igarape.runtime.session import session
    from igarape.study.load import load_study

    workspace = Workspace.find()
    jobs: dict[int, Job] = {}
    outcomes: dict[int, Result | Exception] = {}
    for position, reference in enumerate(references):
        try:
            jobs[position] = Job.of(load_study(reference, workspace, overrides), workspace, **choices)
        except IgarapeError as error:
            outcomes[position] = error
            print_error(error)

    def report(job: Job, outcome: "Result | Exception") -> None:
        position = next((position for position, asked in jobs.items() if asked is job), None)
        if position is not None:
            outcomes[position] = outcome
        if isinstance(outcome, IgarapeError):
            print_error(f"{job.name}: {outcome}" if len(references) > 1 or position is None else outcome)
        elif isinstance(outcome, Exception):
            trace = "".join(traceback.format_exception(outcome))
            print_error(text("{name}: a fault in Igarapé:\n{trace}", name=job.name, trace=trace))
        else:
            with redirect_stdout(stdout):
                show(job.name if position is None else references[position], outcome)

    if jobs:
        with working(text("Starting")) as progress, session(workspace, Services(progress), dask) as running:
            stdout = sys.stdout
            with redirect_stdout(sys.stderr):  # what a user's own step prints must not spoil the JSON
                running.run_all(list(jobs.values()), report)
    return [outcomes[position] for position in range(len(references))]


def _finish(references: Sequence[str], outcomes: "Sequence[Result | Exception]", as_json: bool) -> None:
    if as_json:
        documents = [
            {"study": reference, "error": without_passwords(joined(outcome).say())}
            if isinstance(outcome, Exception)
            else outcome.summary()
            for reference, outcome in zip(references, outcomes, strict=True)
        ]
        print_json(documents[0] if len(documents) == 1 else documents)
    if any(isinstance(outcome, Exception) for outcome in outcomes):
        raise typer.Exit(1)
