"""Gathering what a review needs, and deciding whether the new model becomes the champion."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import pandas as pd

from igarape.core.contract import Predictor
from igarape.core.errors import IgarapeError
from igarape.core.findings import Finding, alert, warning
from igarape.core.text import text
from igarape.data.checks.verify import MOST_OFFENDING, numbered
from igarape.data.splitting.outliers import within_fences
from igarape.data.study import DataStudy
from igarape.lifecycle.champion import Champion, open_champion, record_of
from igarape.lifecycle.comparison import Challenger, Summary, compare_models
from igarape.lifecycle.excerpts import excerpt
from igarape.lifecycle.record import Review, RunRecord, Scores
from igarape.lifecycle.refresh.evidence import Fitted
from igarape.lifecycle.refresh.gate import Examination, LastRun, examine
from igarape.lifecycle.refresh.matching import Match
from igarape.lifecycle.refresh.signs import Refresh
from igarape.lifecycle.refresh.values import Decision
from igarape.lifecycle.refresh.verdict import decide
from igarape.lifecycle.tracking.champion import Version, find_champion, find_version
from igarape.lifecycle.tracking.connection import Tracker
from igarape.lifecycle.tracking.history import logged_runs
from igarape.lifecycle.tracking.model_format import UnopenedModel
from igarape.pipeline.data_changes import DataChanges, data_changes
from igarape.pipeline.fits import read_fences, read_fitted
from igarape.pipeline.job import Job
from igarape.pipeline.rerun import PREPARED, Rerun, has_same_bytes
from igarape.pipeline.stage_io import StageIO
from igarape.storage.manifest import library_versions


@dataclass(frozen=True)
class InUse:
    """The version in use. `opened` is its model, if that can be opened; else `fault` says why not."""

    version: Version
    record: RunRecord | None
    opened: Champion | None = None
    fault: list[Finding] = field(default_factory=list)

    @property
    def definition(self) -> str | None:
        return self.record.definition if self.record else None


def review_run(
    job: Job, io: StageIO, rerun: Rerun, tracker: Tracker, scored: Predictor, in_use: Predictor, scores: Scores
) -> tuple[Review, list[Finding]]:
    """The data is compared with the study's last run, and the data and the model with the champion's."""
    version = find_champion(job.workspace, job.name)
    if version is None:
        return Review(True, [text("This is the study's first model, and so its champion.")]), []
    runs = [run for run in logged_runs(tracker, job.name) if not run.experiment]
    last = record_of(tracker, runs[-1].run_id) if runs else None
    earlier = (record_of(tracker, run.run_id) for run in reversed(runs[:-1]))
    table, ledger = io.table_if_any(PREPARED), io.table_if_any("split/ledger.parquet")
    new = Challenger(job.kind, job.study, job.code, scored, scores, table, ledger, read_fences(io))
    champion = _champion(tracker, version, table)
    # An edit that came with a broken file keeps its claim until the file is mended.
    sound = next((run for run in reversed(runs) if not run.held), None)
    accepted = (last if sound is runs[-1] else record_of(tracker, sound.run_id)) if sound else None
    edited = (accepted.definition if accepted else champion.definition or job.definition) != job.definition
    last_sound = champion.record.review.last_sound if champion.record else None

    changed, examination = DataChanges(), Examination()
    if isinstance(job.study, DataStudy):
        changed = data_changes(job, io, rerun, table, last)
        reads = partial(within_fences, study=job.study, fences=new.fences)
        fitted = Fitted(table, ledger, scored, in_use, scores.model, reads)
        before = _last_run(tracker, champion, last, changed, edited)
        examination = _examination(job, rerun, champion, fitted, changed, before)
        if not examination.held and last_sound and champion.definition != job.definition:
            examination = _against_last_sound(job, rerun, tracker, last_sound, fitted, changed) or examination
        last_sound = version.version if before.held and edited and not last_sound else last_sound
    # Test rows that share a fault say nothing of which model is better.
    comparison, said = (
        compare_models(new, champion.opened) if champion.opened and not examination.held else (None, Summary())
    )
    worse = any(sign.code == "much-worse" for sign in examination.signs)
    decision = decide(
        examination,
        comparison,
        edited=edited or bool(champion.fault),
        experiment=bool(job.overrides),
        promote=job.promote,
        lost_to_baseline=not scores.beats_baseline and _beat_its_baseline(job, champion.record),
        chosen=not champion.fault and _was_chosen(job, chain([last], earlier), version),
    )
    if champion.fault and decision.takes_over:
        decision = Decision(True, text("The new model takes over, because the champion cannot be used."))
    observed = changed.observed + said + Summary([*examination.sentences, decision.reason])
    for each in observed.tables:
        io.write_table(f"tables/{each.name}.parquet", each.frame)
    if examination.held and examination.offending is not None:
        io.write_table("tables/offending.parquet", numbered(examination.offending.head(MOST_OFFENDING)))
    review = Review(
        decision.takes_over,
        observed.sentences,
        version.version,
        comparison.verdict if comparison else "worse" if worse else "undecided",
        observed.numbers,
        [excerpt(each, each.title) for each in observed.tables if each.title],
        held=examination.held and not decision.takes_over,
        probation=examination.probation,
        champion_failing=examination.failing,
        own_failing=examination.failing_if_replaced,
        last_sound=None if examination.signs else last_sound,  # With signs, only a person or later rows let it in.
        incomplete=changed.incomplete,
    )
    return review, [*_alerts(examination, review), *champion.fault, *changed.findings]


def _was_chosen(job: Job, newest_first: Iterable[RunRecord | None], champion: Version) -> bool:
    """Whether a person made it the champion after a run of this very study on these very bytes."""
    for record in newest_first:
        if record is None or record.definition != job.definition or not has_same_bytes(job, record):
            break
        if record.left_in_use != champion.version or record.review.takes_over:
            return record.left_in_use != champion.version
    return False


def _beat_its_baseline(job: Job, champion: RunRecord | None) -> bool:
    """On the same bytes, a new release that finds stronger baselines must not keep its own model out by them."""
    if champion is None or not champion.scores.beats_baseline:
        return False
    upgraded = champion.libraries.get("igarape") != library_versions()["igarape"]
    return not (upgraded and has_same_bytes(job, champion))


def _alerts(examination: Examination, review: Review) -> list[Finding]:
    in_use = review.own_failing if review.takes_over else review.champion_failing
    failing = [in_use.finding] if in_use else []
    if not review.held:
        return [*failing, *(replace(sign, level="warning") for sign in examination.signs)]
    first, *others = examination.signs
    held = alert(
        "held",
        "This refresh looks broken, so version {version} stays in use. {sign} Check those rows at the source, and "
        "mend the file or leave them out under `prepare`. If they are right, run with --promote; or wait, as a change "
        "that two more refreshes confirm takes over by itself.",
        version=review.champion_before,
        sign=first.text,
    )
    # `failing` says what the champion's error on the new rows is.
    return [held, *(sign for sign in others if not (failing and sign.code == "champion-errs")), *failing]


def _champion(tracker: Tracker, version: Version, table: pd.DataFrame) -> InUse:
    record = record_of(tracker, version.run_id)
    try:
        return InUse(version, record, open_champion(tracker, version, record, table))
    except IgarapeError as error:
        cause = error.cause if isinstance(error, UnopenedModel) else error.text
        fault = warning("champion-unusable", "The champion cannot be used. {cause}", cause=cause)
        return InUse(version, record, fault=[fault])


def _last_run(tracker: Tracker, champion: InUse, last: RunRecord | None, changed: DataChanges, edited: bool) -> LastRun:
    """Its model is on probation only if the present champion is the one that kept it out."""
    failing = last.standing.failing.get(champion.version.version) if last and not edited else None
    run = LastRun(changed.table, changed.match, failing=failing)
    if last is None or last.review.takes_over or last.review.champion_before != champion.version.version:
        return run
    run = replace(run, held=last.review.held, probation=last.review.probation)
    waiting = find_version(tracker, champion.version.name, last.version)
    opened = _champion(tracker, waiting, changed.table).opened if waiting else None
    return replace(run, challenger=opened.in_use if opened else None)


def _against_last_sound(
    job: Job, rerun: Rerun, tracker: Tracker, number: int, new: Fitted, changed: DataChanges
) -> Examination | None:
    """Return the hold that an older champion's data calls for, if any."""
    if (version := find_version(tracker, job.name, number)) is None:
        return None
    unchanged = LastRun(new.table, Match.of_appended(len(new.table), len(new.table)))
    found = _examination(job, rerun, _champion(tracker, version, new.table), new, changed, unchanged)
    return Examination(found.signs, offending=found.offending) if found.held else None


def _examination(
    job: Job, rerun: Rerun, champion: InUse, new: Fitted, changed: DataChanges, last: LastRun
) -> Examination:
    """Judge the data against the champion's, under one study, so that an edit neither hides nor makes a sign.

    Where the study has been edited, or the champion cannot be opened, today's study is fitted on the champion's bytes
    to stand in for it. An edit may also undo what the publisher changed, so the table may instead pass as it stands
    beside the champion's own.
    """
    record, opened = champion.record, champion.opened
    if record is None or has_same_bytes(job, record):
        kept = None if last.held else last.failing
        return Examination(failing=kept, failing_if_replaced=kept)
    unedited = champion.definition == job.definition
    found: list[Examination] = []
    for own_study in (False,) if unedited or opened is None else (False, True):
        stands_in = opened is None or not (unedited or own_study)
        io = rerun(record, "train" if stands_in else "split", own_study=own_study)
        if io is None:
            continue
        reused = io.inputs[PREPARED] == changed.outputs
        prepared, ledger = changed.table if reused else io.table(PREPARED), io.table("split/ledger.parquet")
        if (table := _as_now_named(prepared, record, job.data_study, new.table)) is None:
            continue
        if opened and not stands_in:
            study = opened.study if isinstance(opened.study, DataStudy) else job.data_study
            reads = partial(within_fences, study=study, fences=opened.fences)
            old = Fitted(table, ledger, opened.scored, opened.in_use, record.scores.model, reads)
        else:
            old = read_fitted(io, job.data_study, table, ledger)
        refresh = Refresh(job.data_study, old, new, changed.incomplete, changed.match if reused else None)
        if own_study and found and not refresh.is_comparable():
            break
        found.append(examine(refresh, last))
        if not found[-1].held:
            return found[-1]
    return found[0] if found else _unchecked(last)


def _as_now_named(old: pd.DataFrame, record: RunRecord, study: DataStudy, new: pd.DataFrame) -> pd.DataFrame | None:
    """Return an earlier table, following a target that was only renamed; `None` if it lacks a column with a role."""
    before = record.parsed_study().outcome
    if before and study.outcome and before not in new and study.outcome not in old:
        old = old.rename(columns={before: study.outcome})
    return old if set(study.role_columns()) <= set(old) else None


def _unchecked(last: LastRun) -> Examination:
    """What cannot be checked does not end a hold."""
    unchecked = warning(
        "unchecked",
        "The data could not be checked against the champion's, whose kept files are lost or do not fit the study now.",
    )
    return Examination([replace(unchecked, level="alert")]) if last.held else Examination(sentences=[unchecked.text])
