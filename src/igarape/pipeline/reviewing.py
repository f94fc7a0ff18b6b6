"""Gathering what a review needs, and deciding whether the new model becomes the champion."""

from igarape.findings import Finding, warning
from igarape.kinds.contract import Predictor
from igarape.pipeline.desk import Desk
from igarape.pipeline.earlier import Data, data_of, rival_of
from igarape.pipeline.excerpts import excerpt
from igarape.pipeline.job import Job
from igarape.pipeline.record import Review, Scores
from igarape.pipeline.review import Challenger, Observed, contest, data_changes
from igarape.refresh.changes import changes
from igarape.refresh.contest import decide
from igarape.refresh.outcomes import score_earlier
from igarape.refresh.values import Decision
from igarape.row_hashes import among
from igarape.store.predictions import earlier_predictions
from igarape.text import text
from igarape.tracking.champion import find_champion
from igarape.tracking.connection import Tracker
from igarape.tracking.history import logged_runs


def review_run(
    job: Job, desk: Desk, tracker: Tracker, predictor: Predictor, scores: Scores
) -> tuple[Review, list[Finding]]:
    """The data is compared with the study's last run, and the model with the champion, which may be older."""
    champion = find_champion(job.workspace, job.name)
    if champion is None:
        return Review(True, [text("This is the study's first model, and so its champion.")]), []
    last = next((run for run in reversed(logged_runs(tracker, job.name)) if not run.experiment), None)
    data = None
    if "split/ledger.parquet" in desk.inputs:
        data = Data(desk.table("split/ledger.parquet"), desk.document(dict, "split/profile.json"))
    new = Challenger(job.kind, job.study, job.code, predictor, scores, desk.table("prepare/table.parquet"), data)
    observed, findings = _since(job, new, data_of(tracker, last.run_id) if last and data else None)
    rival = rival_of(tracker, champion)
    comparison, said = contest(new, rival) if rival else (None, Observed())
    decision = Decision(True, text("The champion's files are missing or damaged, so the new model takes over."))
    if champion.is_intact():
        decision = decide(
            comparison,
            edited=last is None or last.definition != job.definition,
            experiment=bool(job.overrides),
            promote=job.promote,
            beats_baseline=scores.beats_baseline,
            champion_beat_baseline=rival is None or rival.record.scores.beats_baseline,
        )
    observed += said + Observed([decision.reason])
    verdict, takes_over = comparison.verdict if comparison else "undecided", decision.takes_over
    if rival and rival.record.file != job.file and (job.workspace.root / rival.record.file).is_file():
        findings.append(
            warning(
                "name-shared",
                "{other} has the same name, so the two share one champion. Give each study a name of its own.",
                other=rival.record.file,
            )
        )
    for table in observed.tables:
        desk.write_table(f"tables/{table.name}.parquet", table.frame)
    excerpts = [excerpt(table, table.title) for table in observed.tables if table.title]
    return Review(takes_over, observed.sentences, champion.version, verdict, observed.numbers, excerpts), findings


def _since(job: Job, new: Challenger, before: Data | None) -> tuple[Observed, list[Finding]]:
    if before is None or new.data is None:
        return Observed(), []
    study = job.data_study
    changed = changes(before.ledger, before.profile, new.table, new.data.ledger, study)
    predictions, arrived = earlier_predictions(job.workspace, study), []
    if len(predictions):  # a row whose outcome the last run already had may have trained the model that predicted it
        known = before.ledger.loc[before.ledger["side"] != "pending", "identity"].to_numpy()
        arrived = score_earlier(predictions, new.table[~among(new.data.ledger["identity"].to_numpy(), known)], study)
    return data_changes(changed), [*changed.findings, *arrived]
