"""The model that is registered: a kind's predictor, with all it takes to go from raw columns to predictions."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from igarape.core.contract import Explains, Forecasts, Predictions, Predictor, with_note
from igarape.core.errors import DataError, IgarapeError, listed
from igarape.core.findings import Finding, warning
from igarape.core.names import find_column, is_code_name, respellings
from igarape.core.spellings import fold
from igarape.core.study import Study
from igarape.core.text import Label, joined, text
from igarape.core.threads import single_threaded
from igarape.data.checks.replaying import drop_offenders
from igarape.data.columns.labels import as_in_training
from igarape.data.columns.remarks import row_notes, summed_up
from igarape.data.reading.read import conform
from igarape.data.study import DataStudy
from igarape.kinds import kinds
from igarape.storage.codec import loads, stored
from igarape.storage.tables import from_bytes
from igarape.study.load import stored_study

if TYPE_CHECKING:
    from igarape.data.prepare.context import Tally


@dataclass(frozen=True)
class Answers:
    """Predictions with the prepared rows that they are about. Where `aligned`, their index names the input's rows."""

    prepared: pd.DataFrame
    predictions: pd.DataFrame
    aligned: bool
    findings: list[Finding]
    tallies: "Sequence[Tally]" = ()
    """What the steps counted, if the rows are one block of many."""


@stored("study-model")
@dataclass
class StudyModel:
    """`columns` are the source's, `lookup_tables` the joined tables as Parquet, and `code` the user's own steps."""

    study_json: str
    predictor: Predictor
    columns: list[str]
    schema_json: str
    """How training read each column, how it spelt the labels, and the bounds that outlier rules learnt."""
    lookup_tables: dict[str, bytes]
    code: dict[str, str]
    series_json: str | None = None
    """What training found out about the series, as a `SeriesFacts`."""

    @property
    def study(self) -> Study:
        return stored_study(self.study_json, text("The model's study"))

    @property
    def inferred_schema(self) -> dict[str, Any]:
        """What training settled, and the columns that may hold anything: labels, and those that nothing reads."""
        study, lenient = self.study, []
        if isinstance(study, DataStudy):
            read = {fold(name) for name in (*self.predictor.inputs, study.outcome, *study.identity_columns())}
            unread = [] if study.prepare else [name for name in self.columns if fold(name) not in read]
            codes = [] if study.prepare else [name for name in self.columns if is_code_name(name)]
            lenient = study.label_columns() + unread + codes
        return json.loads(self.schema_json) | {"lenient": lenient}

    @property
    def fences(self) -> dict[str, Any]:
        """The bounds that the outlier rules learnt from the training rows."""
        return json.loads(self.schema_json).get("fences", {})

    @property
    def row_wise(self) -> bool:
        """Whether a block of rows gets the answers that it would get within the whole table."""
        study = self.study
        steps = study.prepare if isinstance(study, DataStudy) else []
        return kinds()[study.kind].row_wise and all(step.action.row_wise for step in steps)

    def raw_inputs(self) -> dict[str, bool]:
        """Return the columns that it reads, each with whether it must be present."""
        study, inputs = self.study, self.predictor.inputs
        if isinstance(study, DataStudy) and study.prepare:
            return dict.fromkeys(self.columns, False)  # the steps say which of them they miss
        return {find_column(name, self.columns) or name: needed for name, needed in inputs.items()}

    def predict(self, rows: pd.DataFrame) -> np.ndarray | pd.DataFrame:
        """MLflow's entry."""
        answers = self.answer(conform(rows.reset_index(drop=True), self.inferred_schema), text("The table"))
        return self.mlflow_output(answers, len(rows))

    def mlflow_output(self, answers: Answers, given_rows: int) -> np.ndarray | pd.DataFrame:
        """Return one prediction per row, or a table where steps or a ranked list make other rows."""
        if not answers.aligned:
            return answers.prepared.join(answers.predictions, suffixes=("", "_predicted"))
        if kinds()[self.study.kind].answers_with_table:
            return answers.predictions
        if answers.predictions.index.is_unique and len(answers.predictions) == given_rows:
            return answers.predictions["prediction"].to_numpy()
        return answers.predictions.rename_axis("row").reset_index()

    @single_threaded
    def answer(self, table: pd.DataFrame, where: Label, top: int | None = None, *, block: bool = False) -> Answers:
        """Predict for a table that was read, or conformed, as training settled. It may be one `block` of many."""
        if len(table) == 0:
            raise DataError(text("{where} has no rows to predict. Add them under the header.", where=where))
        study, inferred_schema = self.study, json.loads(self.schema_json)
        table, respelt = as_in_training(table, inferred_schema.get("labels", {}))
        answers = self._answer(study, table, where, top, inferred_schema.get("merged_labels", {}), block)
        if not (remarks := [remark for name, remark in respelt.items() if fold(name) != fold(study.outcome)]):
            return answers
        predictions = answers.predictions
        if answers.aligned:
            notes = pd.Series(row_notes(remarks, len(table)), table.index)
            predictions = with_note(predictions, notes.reindex(predictions.index, fill_value="").to_numpy(object))
        return replace(answers, predictions=predictions, findings=[*summed_up(remarks), *answers.findings])

    @single_threaded
    def explained(self, answers: Answers) -> Answers:
        """Add the features' effects to the rows that have a prediction."""
        if not isinstance(self.predictor, Explains):
            raise IgarapeError(
                text("--explain is for regression and classification, and this is {kind}.", kind=self.study.kind)
            )
        made = answers.predictions
        effects = self.predictor.effects(answers.prepared.loc[made.index[made["prediction"].notna()]]).reindex(
            made.index
        )
        noted = with_note(effects, made["note"].fillna("").to_numpy(object))
        return replace(answers, predictions=made.drop(columns="note").join(noted))

    @single_threaded
    def forecast(self) -> Answers:
        """Return the periods after the history that the model holds."""
        if not isinstance(self.predictor, Forecasts):
            raise IgarapeError(
                text("{name} is no forecast, so it needs rows. Give it a file to predict for.", name=self.study.name)
            )
        return self._ahead(self.predictor.forecast())

    def _ahead(self, made: Predictions, *findings: Finding) -> Answers:
        """A forecast's rows are about the series and the times in its first columns."""
        at = made.table.columns.get_loc("origin")
        return Answers(made.table.iloc[:, :at], made.table.iloc[:, at:], False, [*findings, *made.findings])

    def _answer(
        self,
        study: Study,
        table: pd.DataFrame,
        where: Label,
        top: int | None,
        merged_labels: dict[str, list[str]],
        block: bool,
    ) -> Answers:
        inputs, forecasts = self.predictor.inputs, isinstance(self.predictor, Forecasts)
        if not isinstance(study, DataStudy) or not study.prepare:
            rows = _with_inputs(table, inputs, where)
            predictions = self.predictor.predict(rows, top)
            return (
                self._ahead(predictions) if forecasts else Answers(rows, predictions.table, True, predictions.findings)
            )
        from igarape.data.prepare.apply import apply_steps
        from igarape.data.prepare.facts import SeriesFacts
        from igarape.storage.documents import from_json

        lookup_tables = {name: from_bytes(data) for name, data in self.lookup_tables.items()}
        needed = [name for name, must in inputs.items() if must]
        try:
            prepared = apply_steps(
                table,
                study.prepare,
                lookup_tables=lookup_tables,
                code=self.code,
                predicting=True,
                needed=needed,
                target=None if forecasts else study.outcome,  # A history is filtered as training's was.
                memory=study.source.limits.memory,
                facts=from_json(SeriesFacts, self.series_json.encode()) if self.series_json else None,
                merged_labels=merged_labels,
                fences=self.fences,
                block=block,
                checks=partial(drop_offenders, study.checks),
            )
        except DataError as error:
            raise DataError(joined(where, error, by=": ")) from error
        rows = _with_inputs(prepared.table, inputs, where)
        usable = rows[~prepared.unusable]
        if len(usable) == 0:
            reasons = joined(*(finding.text for finding in prepared.findings))
            raise DataError(
                text(
                    "{where}: the preparation steps left no row to predict. {reasons} Give a fuller file.",
                    where=where,
                    reasons=reasons,
                )
            )
        predictions = self.predictor.predict(usable, top)
        if forecasts:
            return self._ahead(predictions, *prepared.findings)
        every = table.index if prepared.aligned else rows.index
        whole = _for_every_row(predictions, every, prepared.notes)
        return Answers(rows, whole.table, prepared.aligned, [*prepared.findings, *whole.findings], prepared.tallies)


def _with_inputs(table: pd.DataFrame, inputs: dict[str, bool], where: Label) -> pd.DataFrame:
    rows = table.rename(columns=respellings(list(table), inputs))
    if missing := [name for name, needed in inputs.items() if needed and name not in rows]:
        names = listed(missing)
        raise DataError(
            text(
                "{where} lacks {columns}, which the model needs. It has {present}. Add or rename the columns.",
                where=where,
                columns=text("the columns {names}", names=names)
                if missing[1:]
                else text("the column {names}", names=names),
                present=listed(table, most=20),
            )
        )
    return rows


def _for_every_row(predictions: Predictions, every: pd.Index, notes: pd.Series) -> Predictions:
    """Give the rows that could not be predicted an empty prediction, and put the steps' notes before the model's."""
    table, findings = predictions.table, predictions.findings
    if len(lacking := every.difference(table.index)):
        whole_numbers = table.select_dtypes(["int64", "bool"]).convert_dtypes().dtypes.to_dict()
        table = pd.DataFrame(index=every).join(table.astype(whole_numbers))
        unpredicted = warning("not-predicted", "No prediction for {n:row|rows}; `note` says why.", n=len(lacking))
        findings = [*findings, unpredicted]
    earlier = notes.reindex(table.index, fill_value=str(text("left out by a preparation step"))).to_numpy(dtype=object)
    return Predictions(with_note(table, earlier), findings)


def open_stored(data: bytes) -> Any:
    """Open what `codec.dumps` wrote: a model of any kind, or a part of one."""
    for kind in kinds().values():
        import_module(f"{kind.package}.predictor")  # which imports every class that it may hold
    return loads(data)
