"""Whether a refresh is held: the signs that it is broken, and what the rows that came later say of them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from igarape.core.contract import Losses, Predictor
from igarape.core.findings import Finding
from igarape.core.text import Text, text
from igarape.lifecycle.refresh import signs
from igarape.lifecycle.refresh.drift import CALENDAR_VALUES
from igarape.lifecycle.refresh.evidence import FEWEST_ROWS
from igarape.lifecycle.refresh.matching import Match, union, which_rows
from igarape.lifecycle.refresh.signs import HARM, Refresh
from igarape.lifecycle.refresh.values import Failing, Probation

CONFIRMATIONS = 2
"""So many further refreshes must bear a change out. A slip that is made twice is still a slip."""
FAILED_ROW = 4.0
"""A row's loss, as a multiple of the usual, from which the champion counts as failing on it."""
LASTING_SHARE, A_FEW = 1 / 3, 5
"""From this share of a series' rows, or half of it if they are more than a few, odd values are a lasting change."""
NEW_FAULT_RATIO = 25.0
"""Later rows whose mean loss is so many times the worst of those that were held do not confirm them."""
FEWEST_STUCK = 3
UNLUCKY = 2.0
"""How many times the champion's loss a held model may have on the last refresh alone, and still take over."""


@dataclass(frozen=True)
class LastRun:
    """The study's last run. `challenger` is its model, if that was kept out of use by the present champion."""

    table: pd.DataFrame
    match: Match
    """Of its table with the new one."""
    challenger: Predictor | None = None
    held: bool = False
    probation: Probation = field(default_factory=Probation)
    failing: Failing | None = None


@dataclass(frozen=True)
class Examination:
    signs: list[Finding] = field(default_factory=list)
    release: Text | None = None
    """Why the signs no longer hold the refresh."""
    probation: Probation = field(default_factory=Probation)
    sentences: list[Text] = field(default_factory=list)
    failing: Failing | None = None
    """How the champion fails on the latest rows, if it does."""
    failing_if_replaced: Failing | None = None
    """The same for the new model, which may have learnt only a little of a change."""
    offending: pd.DataFrame | None = None
    """The rows behind the signs."""

    @property
    def held(self) -> bool:
        return bool(self.signs) and self.release is None


def examine(refresh: Refresh, last: LastRun) -> Examination:
    if not (len(refresh.changed) or len(refresh.match.removed)):
        kept = None if last.held else last.failing
        return Examination(failing=kept, failing_if_replaced=kept)
    latest = signs.arrived_rows(last.table, refresh.new.table, last.match, refresh.study)
    latest = np.intersect1d(latest, refresh.changed, assume_unique=True)
    tried = signs.trials(refresh)
    worse = list(signs.much_worse(refresh, tried))
    found = [*refresh.lost, *signs.extreme_values(refresh), *signs.champion_errors(refresh, latest), *worse]

    rows = refresh.scorable(latest)
    champion = refresh.losses(refresh.champion.in_use, rows)
    challenger = refresh.losses(last.challenger, rows) if last.challenger else None
    probation, release = _extended(last.probation, champion, challenger) if last.challenger else Probation(), None
    if found and last.held and len(latest):
        revised = np.intersect1d(last.match.revised(refresh.columns), refresh.revised, assume_unique=True)
        # Later rows confirm what was held, and not whatever else has broken since.
        broken = signs.far_values(refresh, revised) or signs.champion_fails(refresh, revised, revised=True)
        changed = [] if broken else _changed_series(refresh, latest, champion, challenger)
        alive = bool(changed) and (probation.alive or not all(_is_dead(refresh, series) for series in changed))
        probation = replace(probation, confirmations=(probation.confirmations + 1) * bool(changed), alive=alive)
        # One refresh's rows may be unlucky, if the earlier ones spoke for the held models.
        allowed = UNLUCKY if probation.challenger <= (1 + HARM) * probation.champion else 1 + HARM
        no_worse = not (champion and challenger) or challenger.model.sum() <= allowed * champion.model.sum()
        fresh = union(latest, last.match.revised(refresh.columns))
        # Sound later rows say nothing for a loss, which only its lasting can confirm.
        doubtful = bool(worse) or (bool(refresh.lost) and probation.refreshes < CONFIRMATIONS)
        if probation.confirmations >= CONFIRMATIONS and alive and no_worse:
            release = text("The new model takes over: two more refreshes have confirmed the change that was held.")
        elif not doubtful and _passed_harmlessly(refresh, fresh, probation):
            release = text(
                "The new model takes over: the rows that were held did it no harm, and later ones are sound."
            )
    sentences = [*_in_use(refresh, tried), *_on_later_rows(champion, challenger)]
    offending = signs.offending_rows(refresh) if found else None
    return Examination(found, release, probation, sentences, *_failing(refresh, latest, last.failing), offending)


def _extended(before: Probation, champion: Losses | None, challenger: Losses | None) -> Probation:
    if champion is None or challenger is None:
        return before
    return replace(
        before,
        refreshes=before.refreshes + 1,
        rows=before.rows + len(champion.model),
        challenger=before.challenger + float(challenger.model.sum()),
        champion=before.champion + float(champion.model.sum()),
        baseline=before.baseline + float(challenger.baseline.sum()),
    )


def _changed_series(
    refresh: Refresh, latest: np.ndarray, champion: Losses | None, held: Losses | None
) -> list[pd.DataFrame]:
    """Return the latest rows of each series in which they show the change that was held, and as a rule."""
    table = refresh.new.table
    rows = refresh.scorable(latest) if champion and refresh.record else table.take(latest)
    far = [extremes.rows for extremes in signs.far_values(refresh, latest).values()]
    odd = rows.index.isin(table.index[np.concatenate([np.empty(0, int), *far])])
    if champion and refresh.record:
        usual, mean = refresh.record.plain.mean, champion.model.mean()
        before = refresh.scorable(np.setdiff1d(refresh.changed, latest, assume_unique=True))
        earlier = refresh.losses(refresh.champion.in_use, before)
        if not earlier or mean > NEW_FAULT_RATIO * max(earlier.model.max(), usual):
            return []
        nearer = held and (held.model < champion.model).mean() > 0.5 and held.model.mean() < mean
        odd = odd | (champion.model > FAILED_ROW * usual)
        # A few rows cannot make up a bounded loss, as they can a squared error.
        odd |= bool((nearer or not champion.squared) and mean > (1 + HARM) * usual)
    elif refresh.record and len(refresh.scorable(latest)):  # A column that the champion needs has gone for good.
        return [rows]
    elif not odd.any():  # With no errors to go by, a file that stays short while it gains rows is as it is meant to be.
        return [rows] if refresh.lost else []
    counts = pd.Series(odd).groupby(refresh.series(rows)).agg(["mean", "sum"])
    changed = counts.index[
        (counts["mean"] >= LASTING_SHARE) | ((counts["mean"] >= LASTING_SHARE / 2) & (counts["sum"] > A_FEW))
    ]
    since = table.take(refresh.arrived) if len(rows) < FEWEST_STUCK * len(counts) else rows
    series = refresh.series(since)
    return [since[series == each] for each in changed[:100]]


def _is_dead(refresh: Refresh, rows: pd.DataFrame) -> bool:
    """Whether a column is blank or stuck in all these rows of one series, which no later rows can confirm."""
    for name in refresh.columns if len(rows) >= FEWEST_STUCK else ():
        if rows[name].nunique(dropna=False) > 1:
            continue
        old = refresh.champion.table
        history, value = old[name][refresh.series(old) == refresh.series(rows[:1])], rows[name].iloc[0]
        share = (history.isna() if pd.isna(value) else history == value).mean()
        varied = pd.isna(value) or name == refresh.study.outcome or history.nunique() > CALENDAR_VALUES
        if varied and share ** len(rows) < 1e-3:
            return True
    return False


def _passed_harmlessly(refresh: Refresh, fresh: np.ndarray, later: Probation) -> bool:
    """Whether the rows that are `fresh` since the hold look sound, and the held ones hardly moved the predictions.

    A model that learnt wrong rows by heart errs only near them, which no test on other rows may happen to show.
    """
    fresh = np.intersect1d(fresh, refresh.changed, assume_unique=True)
    if refresh.record is None or signs.far_values(refresh, fresh) or signs.champion_fails(refresh, fresh):
        return False
    if later.rows >= FEWEST_ROWS and later.challenger > (1 + HARM) * later.champion:
        return False
    rows = refresh.scorable(refresh.changed)
    old, new = (refresh.losses(each.in_use, rows) for each in (refresh.champion, refresh.new))
    if old is None or new is None:
        return False
    moved = (old.model - new.model).sum()
    if old.estimate is not None and new.estimate is not None and old.estimate.shape == new.estimate.shape:
        moved = np.square(old.estimate - new.estimate).sum() / old.estimate.ndim
    return bool(moved / len(refresh.new.table) <= HARM * refresh.record.plain.mean)


def _failing(refresh: Refresh, latest: np.ndarray, before: Failing | None) -> tuple[Failing | None, Failing | None]:
    """Return how the champion fails on the latest rows that have an outcome, and how the new model would."""
    latest = next((rows for rows in (latest, refresh.arrived) if len(refresh.scorable(rows))), refresh.revised)
    rows = refresh.scorable(latest)
    failing = _still_failing(refresh, refresh.champion.in_use, rows, before) if before and len(rows) else before
    if not failing and refresh.record and (how := signs.champion_fails(refresh, latest)):
        failing = Failing(how, refresh.record.plain.mean)
    return failing, _still_failing(refresh, refresh.new.in_use, rows, failing) if failing and len(rows) else failing


def _still_failing(refresh: Refresh, model: Predictor, rows: pd.DataFrame, before: Failing) -> Failing | None:
    """A model that was tested on rows of a new level has a large usual error, so the one from before counts."""
    losses = refresh.losses(model, rows)
    if losses is None:
        return None
    many = FAILED_ROW if losses.squared else signs.MANY_TIMES_IF_BOUNDED
    # Rows that have only become noisier are no failure of a model that still does better than their own mean.
    spread = float(rows[refresh.study.outcome].var(ddof=0)) if losses.squared else 0.0
    if losses.model.mean() <= max(many * before.usual, spread):
        return None
    return Failing(
        signs.error_in_words(losses, losses.model.mean(), which_rows(rows, refresh.study), before.usual), before.usual
    )


def _in_use(refresh: Refresh, tried: list[signs.PairedLosses]) -> list[Text]:
    if refresh.new.in_use is refresh.new.scored or not tried:
        return []
    trial = tried[0]
    said = text(
        "Fitted on all its rows, as it would be used, the new model's {measure} on {n:row|rows} that the champion had "
        "is {ours}, against the champion's {theirs}.",
        measure=trial.new.name,
        n=len(trial.rows),
        ours=trial.new.shown(trial.new.model.mean()),
        theirs=trial.new.shown(trial.champion.model.mean()),
    )
    return [said]


def _on_later_rows(champion: Losses | None, challenger: Losses | None) -> list[Text]:
    if champion is None or challenger is None:
        return []
    said = text(
        "On {n:row|rows} that came after both, the last run's model has a {measure} of {ours}, against the champion's "
        "{theirs}.",
        n=len(champion.model),
        measure=champion.name,
        ours=champion.shown(challenger.model.mean()),
        theirs=champion.shown(champion.model.mean()),
    )
    return [said]
