"""Setting a new model beside the champion, both as fitted before any refit, on rows that neither trained on."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.contract import Forecasts, Predictor, Table, beside_table, judged_rows
from igarape.core.errors import IgarapeError
from igarape.core.kind import Kind
from igarape.core.study import Study
from igarape.core.text import Text, text
from igarape.data.prepare.steps.outliers import Fences
from igarape.data.splitting.folds import dependence
from igarape.data.splitting.outliers import within_fences
from igarape.data.study import DataStudy
from igarape.lifecycle.champion import Champion
from igarape.lifecycle.record import Scores
from igarape.lifecycle.refresh.rows import unseen
from igarape.lifecycle.refresh.values import Comparison
from igarape.lifecycle.refresh.verdict import compare
from igarape.ml.metrics import metrics_of

MOST_ROWS = 100_000
"""More would narrow no interval enough to change a verdict."""


@dataclass
class Summary:
    """What a comparison has to say: sentences, the numbers in them by name, and tables."""

    sentences: list[Text] = field(default_factory=list)
    numbers: dict[str, float] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(self.sentences + other.sentences, self.numbers | other.numbers, self.tables + other.tables)


@dataclass(frozen=True)
class Challenger:
    kind: Kind
    study: Study
    code: dict[str, str]
    predictor: Predictor
    scores: Scores
    table: pd.DataFrame
    ledger: pd.DataFrame
    fences: Fences = field(default_factory=dict)


def compare_models(new: Challenger, champion: Champion) -> tuple[Comparison | None, Summary]:
    """Score both models on the rows that neither trained on, and explain the move in the score."""
    if (champion.study.kind, champion.study.outcome) != (new.study.kind, new.study.outcome):
        return None, Summary([text("The champion answers another question, so the two cannot be compared.")])
    if _prepared_otherwise(new, champion):
        return None, Summary(
            [text("The champion's columns are now prepared otherwise, so the two cannot be compared.")]
        )
    try:
        return _compare(new, champion)
    except (IgarapeError, KeyError, ValueError):  # it was fitted on columns that have since gone or changed their type
        return None, Summary([text("The champion cannot read the new rows, so the two cannot be compared.")])


def _prepared_otherwise(new: Challenger, champion: Champion) -> bool:
    """Whether an edit to the steps reaches the champion's columns, which may keep their names in other units."""
    if not (isinstance(new.study, DataStudy) and isinstance(champion.study, DataStudy)):
        return False
    before, now = ([step.action for step in study.prepare] for study in (champion.study, new.study))
    edited = [action for action in (*before, *now) if action not in before or action not in now]
    if new.code != champion.record.code or any(action.reshapes for action in edited):
        return True
    reached = {name for action in edited for name in action.makes()}
    for action in now:
        reached |= {name for name, sources in action.makes().items() if reached.intersection(sources)}
    return not reached.isdisjoint([*champion.scored.inputs, new.study.outcome])


def _compare(new: Challenger, champion: Champion) -> tuple[Comparison | None, Summary]:
    study, observed = new.study, _status_changes(new, champion)
    fresh, blocks = new.table, None
    if isinstance(study, DataStudy):
        ledger, known = new.ledger, champion.ledger is not None
        positions = unseen(new.table, study, champion.ledger, ledger, own=ledger) if known else np.array([], int)
        if len(positions) == 0:
            said = text("No comparison was possible: there are no rows that neither model trained on.")
            return None, observed + Summary([new.kind.judged_by if study.default_split == "none" else said])
        fresh = new.table.take(sample(positions, judged_rows(new.predictor, MOST_ROWS)))
        blocks = dependence(fresh, study)
        held_out = (ledger["side"] == "test").to_numpy()
        tested = positions[held_out[positions]]
        # A few of the test rows cannot explain the score of them all, nor can one fit explain a backtest's.
        if 2 * len(tested) > held_out.sum() and not isinstance(new.predictor, Forecasts):
            observed = _score_move(new, champion, new.table.take(sample(tested, MOST_ROWS))) + observed
    old_losses, new_losses = (
        new.kind.method.losses(study, beside_table(model, new.table), read)
        for model, read in _as_each_reads(new, champion, fresh)
    )
    if old_losses is None or new_losses is None:
        return None, observed + Summary([new.kind.judged_by])
    comparison = compare(old_losses, new_losses, blocks)
    numbers = {"compared_rows": float(comparison.rows)}
    if comparison.interval and comparison.difference is not None:
        low, high = comparison.interval
        numbers |= {"loss_difference": comparison.difference, "loss_difference_low": low, "loss_difference_high": high}
    return comparison, observed + Summary([comparison.summary], numbers)


def _as_each_reads(new: Challenger, champion: Champion, rows: pd.DataFrame) -> list[tuple[Predictor, pd.DataFrame]]:
    """Return the champion and the new model, each with the rows under its own outlier rules."""
    return [
        (model, within_fences(rows, run.study, run.fences) if isinstance(run.study, DataStudy) else rows)
        for model, run in ((champion.scored, champion), (new.predictor, new))
    ]


def _score_move(new: Challenger, champion: Champion, rows: pd.DataFrame) -> Summary:
    """Retraining is measured on the test rows that the champion has not seen either; the rest is the data's doing."""
    name, method = new.scores.headline, new.kind.method
    if metrics_of(new.kind.name)[name].higher_is_better is None:
        return Summary()
    before, now = champion.record.scores.metrics.get(name), new.scores.metrics[name]
    old, retrained = (
        method.score(new.study, model, read).get(name) for model, read in _as_each_reads(new, champion, rows)
    )
    if before is None or old is None or retrained is None:
        return Summary()
    moves = {"data": now - before - (retrained - old), "retraining": retrained - old}
    said = text(
        "{metric} went from {before} (version {version}) to {now}: {data:+.3g} from the new test rows, "
        "and {retraining:+.3g} from retraining.",
        metric=metrics_of(new.kind.name)[name].label,
        before=before,
        version=champion.record.version,
        now=now,
        **{cause: round(move, 12) + 0.0 for cause, move in moves.items()},
    )
    return Summary([said], {f"move_from_{cause}": move for cause, move in moves.items()})


def _status_changes(new: Challenger, champion: Champion) -> Summary:
    if not new.kind.assigns_status or not isinstance(new.study, DataStudy):
        return Summary()
    before, now = (model.predict(read).table["prediction"] for model, read in _as_each_reads(new, champion, new.table))
    moved = before != now
    shown = new.study.identity_columns() or list(new.table)[:6]
    rows = pd.concat(
        [pd.DataFrame({"row": new.table.index + 1, "before": before, "now": now}), new.table[shown]], axis=1
    )
    table = Table(
        "status-changes",
        rows.loc[moved, ~rows.columns.duplicated()].reset_index(drop=True),
        text("Rows that changed status"),
        text("What the champion says of each row, and what the new model says."),
        {"row": text("Row"), "before": text("Before"), "now": text("Now")},
    )
    said = text("The new model changes the status of {n:row|rows}.", n=moved.sum())
    return Summary([said], {"status_changes": float(moved.sum())}, [table] if moved.any() else [])
