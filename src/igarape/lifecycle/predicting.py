"""Applying a study's champion to a new file or frame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.contract import Forecasts, with_note
from igarape.core.findings import Finding, added_up, note, warning
from igarape.core.study import Study
from igarape.core.text import Label, text
from igarape.data.reading.capacity import is_large
from igarape.data.reading.read import conform, read_files
from igarape.data.reading.settings import ReadSettings
from igarape.data.sources.settings import ORIGINS
from igarape.data.study import DataStudy
from igarape.lifecycle.model import Answers, StudyModel
from igarape.lifecycle.ownership import require_own_name
from igarape.lifecycle.pending_predictions import keep_predictions
from igarape.lifecycle.refresh.values import Standing
from igarape.lifecycle.tracking.champion import Version, champion, find_version, noted_runs
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.model_format import load_model, opening
from igarape.storage.documents import from_json
from igarape.storage.spill import Spill
from igarape.storage.workspace import Workspace
from igarape.study.load import StudyFile, load_study
from igarape.study.overrides import apply_overrides
from igarape.study.problems import validated


@dataclass(frozen=True)
class Predicted:
    """`table` has the input's rows and columns, or the prepared rows where steps resample, then the predictions."""

    table: pd.DataFrame
    given_columns: int
    """How many of the table's columns come before the predictions."""
    version: int
    findings: list[Finding]
    answers: Answers
    given_rows: int


@dataclass(frozen=True)
class ServedModel:
    """A study's champion, opened, with what the last run found about it."""

    version: Version
    model: StudyModel
    standing: Standing
    findings: list[Finding]
    """About the model itself, whatever rows it is given."""


def predict(
    workspace: Workspace,
    file: StudyFile,
    rows: Sequence[Path] | pd.DataFrame,
    top: int | None = None,
    *,
    explain: bool = False,
) -> Predicted:
    """Files are read as the champion's own study says, but for overrides such as `source.sheet=2`."""
    overrides = [each for each in file.overrides if each.startswith("source.")]
    version = champion_of(workspace, file)
    model = _last_opened(version) if version.is_intact() else load_model(version)
    as_written = load_study(file.path, workspace) if overrides else file
    opened = ServedModel(version, model, standing_of(workspace, version), study_changes(as_written, model))
    named = rows if isinstance(rows, pd.DataFrame) else [(path.name, path) for path in rows]
    return predict_with(opened, workspace, named, top, overrides, explain=explain)


def predict_with(
    opened: ServedModel,
    workspace: Workspace,
    rows: Sequence[tuple[str, Path]] | pd.DataFrame,
    top: int | None = None,
    reading_overrides: Sequence[str] = (),
    *,
    explain: bool = False,
) -> Predicted:
    """Predict for a frame, or for files, each a name to show and a path. The command, Python and HTTP all end here.

    With no files, a forecast study gives the periods after its latest data.
    """
    version, model = opened.version, with_latest_data(workspace, opened.version, opened.model)
    trained, findings = model.study, []
    spelt, spill = pd.DataFrame(), None
    blocks: Iterable[pd.DataFrame | None] = [None]
    where: Label = text("The table")
    if isinstance(rows, pd.DataFrame):
        spelt = rows.reset_index(drop=True)
        blocks = [conform(spelt, model.inferred_schema)]
    elif rows:
        settings = _read_settings(trained, reading_overrides)
        if is_large(((name, path.stat().st_size) for name, path in rows), settings) and model.row_wise:
            spill = Spill(workspace.state)
        reading = read_files(rows, settings, inferred_schema=model.inferred_schema, as_spelt=True, spill=spill)
        assert reading.spelt is not None
        spelt, findings, where = reading.spelt, reading.findings, rows[0][0]
        blocks = reading.blocks() if reading.blocks else [reading.table]

    def answered(typed: pd.DataFrame | None) -> Answers:
        with opening(version, only_if_upgraded=True):
            answers = model.forecast() if typed is None else model.answer(typed, where, top, block=bool(spill))
            answers = model.explained(answers) if explain else answers
        if isinstance(trained, DataStudy):
            keep_predictions(workspace, trained, answers.prepared, answers.predictions, version.version)
        return answers

    each = map(answered, blocks)
    answers = _with_standing(_stacked(each, spill) if spill else next(each), trained, opened.standing)
    table, clashes = beside(_given(spelt, answers, trained), answers.predictions)
    if isinstance(rows, pd.DataFrame) and answers.aligned:
        table.index = rows.index[table.index]
    findings = [*opened.findings, *findings, *answers.findings, *clashes]
    if top and "rank" not in answers.predictions:
        findings.append(note("top-unused", "This model gives no ranked list, so --top has no effect."))
    given_columns = table.shape[1] - answers.predictions.shape[1]
    return Predicted(table, given_columns, version.version, findings, answers, len(spelt))


def _stacked(blocks: Iterable[Answers], spill: Spill) -> Answers:
    """Join the answers for blocks of rows, of which only the predicted numbers stay in memory."""
    from igarape.data.prepare.apply import findings_of
    from igarape.data.prepare.context import Tally

    made, findings, tallies = [], [], list[Tally]()
    for answers in blocks:
        made.append(spill.keep_texts(answers.predictions))
        findings += answers.findings
        tallies += answers.tallies
    return Answers(answers.prepared.take([]), pd.concat(made), True, [*findings_of(tallies), *added_up(findings)])


def with_latest_data(workspace: Workspace, version: Version, model: StudyModel) -> StudyModel:
    """Give a forecaster the history of the study's last sound run, which that run's own model holds."""
    if not isinstance(model.predictor, Forecasts):
        return model
    sound = [run.version for run in noted_runs(workspace, version.name) if not (run.held or run.experiment)]
    if max(sound, default=0) <= version.version or not (
        last := find_version(connect(workspace), version.name, sound[-1])
    ):
        return model
    newer = _last_opened(last)
    if not reads_alike(model, newer.study, newer.code):
        return model  # An edit has made another table of the data. `study_changes` says so.
    assert isinstance(newer.predictor, Forecasts)
    return replace(model, predictor=model.predictor.following(newer.predictor))


def reads_alike(model: StudyModel, study: Study, code: Mapping[str, str]) -> bool:
    """Whether another version of a forecast study makes the same series of the same source as the model's did."""
    keys: dict[str, Any] = dict.fromkeys(["kind", "prepare", "time", "group", "target", "known", "past"], True)
    keys["source"] = {*ORIGINS, "table", "sheet", "member", "records", "layout"}
    ours, theirs = (each.model_dump(mode="json", include=keys) for each in (model.study, study))
    return ours == theirs and model.code == code


@lru_cache(maxsize=2)
def _last_opened(version: Version) -> StudyModel:
    """Spare a program that predicts in a loop from opening the same model each time."""
    return load_model(version)


def champion_of(workspace: Workspace, file: StudyFile) -> Version:
    require_own_name(workspace, file.study.name, file.path)
    return champion(workspace, file.study.name)


def standing_of(workspace: Workspace, version: Version) -> Standing:
    """Return what the study's last run found that bears on this version's predictions.

    An experiment counts only if the version is its own.
    """
    runs = [run for run in noted_runs(workspace, version.name) if not run.experiment or run.version == version.version]
    noted = runs[-1].standing if runs else None
    standing = from_json(Standing, noted.encode()) if noted else Standing()
    return replace(standing, failing={each: how for each, how in standing.failing.items() if each == version.version})


def _with_standing(answers: Answers, trained: Study, standing: Standing) -> Answers:
    predictions, findings = answers.predictions, []
    for failing in standing.failing.values():
        findings.append(failing.finding)
        predictions = with_note(predictions, str(text("the model is failing on the latest rows")))
    time = trained.time if isinstance(trained, DataStudy) and trained.forecast else None
    if standing.incomplete and time in answers.prepared:
        from igarape.lifecycle.refresh.revisions import in_incomplete_periods

        late = answers.prepared.index[in_incomplete_periods(answers.prepared, str(time), standing.incomplete)]
        findings += [standing.incomplete.finding] * bool(len(late))
        remark = str(text("starts from a period that is likely to be revised upwards"))
        predictions = with_note(predictions, np.where(predictions.index.isin(late), remark, ""))
    return replace(answers, predictions=predictions, findings=[*findings, *answers.findings])


def _read_settings(trained: Study, overrides: Sequence[str]) -> ReadSettings:
    source = trained.published().get("source", {})
    reading = {key: value for key, value in source.items() if key in ReadSettings.model_fields}
    return validated(ReadSettings, apply_overrides({"source": reading}, overrides)["source"], "--set source")


def study_changes(file: StudyFile, model: StudyModel) -> list[Finding]:
    """Warn if the study has been edited since the model was trained."""
    if file.study.definition(file.code()) == model.study.definition(model.code):
        return []
    return [warning("study-differs", "The champion was trained with other settings than the study now has.")]


def _given(spelt: pd.DataFrame, answers: Answers, trained: Study) -> pd.DataFrame:
    """Return the rows that the predictions are about. A forecast also says which moment it is for."""
    if not answers.aligned:
        return answers.prepared
    moment = trained.forecast.moment if isinstance(trained, DataStudy) and trained.forecast else None
    return spelt.join(answers.prepared[moment]) if moment in answers.prepared and moment not in spelt else spelt


def beside(given: pd.DataFrame, predictions: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Put each prediction after the columns of the row that it is about."""
    clashing = [name for name in given if name in predictions]
    left = given.rename(columns={name: f"{name} (input)" for name in clashing})
    left = left if left.index.equals(predictions.index) else left.loc[predictions.index]
    table = pd.concat([left.reset_index(drop=True), predictions.reset_index(drop=True)], axis=1)
    findings = [note("columns-renamed", 'The input\'s own {columns} now end in "(input)".', columns=clashing)]
    return table.set_axis(predictions.index), findings if clashing else []
