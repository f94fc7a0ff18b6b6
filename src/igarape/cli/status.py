"""`igarape status`."""

from dataclasses import asdict
from datetime import UTC, date, datetime

from igarape.cli.options import Json, Mirror, Set, StudyName
from igarape.cli.output import out, print_json, print_table, size_in_words, tell, working
from igarape.core.text import Label, joined, text
from igarape.storage.workspace import Workspace

SHOWN_RUNS = 10


def status(study: StudyName, overrides: Set = None, mirror: Mirror = None, as_json: Json = False) -> None:
    from igarape.cli.summary import print_steps
    from igarape.pipeline.job import Job
    from igarape.pipeline.result import metric_label
    from igarape.pipeline.status import status_of
    from igarape.study.load import load_study

    workspace = Workspace.find()
    job = Job.of(load_study(study, workspace, overrides or []), workspace, mirror=mirror)
    with working(text("Looking")) as progress:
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
                "disk": asdict(found.disk),
            }
        )
        return
    out.print(job.name, style="bold")
    print_steps(found.steps, out, text("would run"), text("would reuse"))
    if found.problem:
        tell(text("A run would stop: {problem}", problem=found.problem), style="red")
    champion = found.champion
    tell(text("Champion: version {version:d}", version=champion.version) if champion else text("Champion: none yet"))
    rows: list[list[Label]] = [
        [
            str(run.version),
            joined(date.fromisoformat(run.created[:10]), run.created[11:16]),
            joined(metric_label(job.study.kind, run.headline), run.score, text("(held)") if run.held else None),
            run.run_id,
        ]
        for run in found.runs[-SHOWN_RUNS:]
    ]
    if rows:
        print_table([text("version"), text("logged (UTC)"), text("score"), text("run")], rows, out)
    sizes = {part: size_in_words(size) for part, size in asdict(found.disk).items()}
    tell(
        text(
            "On disk: {raw} of raw files, {stage_outputs} of stage outputs, "
            "{runs} of runs and models, {reports} of reports",
            **sizes,
        )
    )
    if due := found.next_run:
        when = joined(due.date(), f"{due:%H:%M %Z}")
        tell(text("Next scheduled run: {when}, while 'igarape up' is running", when=when))
    else:
        tell(text("Next scheduled run: none"))
