"""`igarape status`."""

from dataclasses import asdict
from datetime import UTC, datetime

from igarape.cli.options import Json, Mirror, Set, StudyName
from igarape.cli.output import out, print_json, print_table, printable, working
from igarape.core.text import show
from igarape.storage.workspace import Workspace

SHOWN_RUNS = 10


def status(study: StudyName, overrides: Set = None, mirror: Mirror = None, as_json: Json = False) -> None:
    """Say what a run would do and why, which model is the champion, and when the next scheduled run is."""
    from igarape.cli.summary import print_steps
    from igarape.pipeline.job import Job
    from igarape.pipeline.status import status_of
    from igarape.study.load import load_study

    workspace = Workspace.find()
    job = Job.of(load_study(study, workspace, overrides or []), workspace, mirror=mirror)
    with working("Looking") as progress:
        found = status_of(job, datetime.now(UTC), progress)
    if as_json:
        print_json(
            {
                "study": job.name,
                "stages": {stage: "would run" if step.reason else "reused" for stage, step in found.steps.items()},
                "reasons": {stage: step.reason for stage, step in found.steps.items() if step.reason},
                "problem": found.problem,
                "champion": found.champion and {"version": found.champion.version, "run_id": found.champion.run_id},
                "runs": [{key: value for key, value in asdict(run).items() if key != "standing"} for run in found.runs],
                "next_run": found.next_run and found.next_run.isoformat(),
            }
        )
        return
    out.print(job.name, style="bold")
    print_steps(found.steps, out, "would run", "would reuse")
    if found.problem:
        out.print(printable(f"A run would stop: {found.problem}"), style="red")
    out.print(f"Champion: version {found.champion.version}" if found.champion else "Champion: none yet")
    rows = [
        [
            str(run.version),
            run.created[:16].replace("T", " "),
            f"{run.headline} {show(run.score)}" + " (held)" * run.held,
            run.run_id,
        ]
        for run in found.runs[-SHOWN_RUNS:]
    ]
    if rows:
        print_table(["version", "logged (UTC)", "score", "run"], rows, out)
    when = f"{found.next_run:%Y-%m-%d %H:%M %Z}, while 'igarape up' is running" if found.next_run else "none"
    out.print(f"Next scheduled run: {when}")
