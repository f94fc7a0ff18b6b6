"""The signs that a refresh is broken. Each sets the new table, or the new model, beside the champion's."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from igarape.core.arrays import sample
from igarape.core.contract import Forecasts, Losses, Predictor, judged_rows
from igarape.core.findings import Finding, alert
from igarape.core.row_hashes import hash_rows
from igarape.core.text import Text, text
from igarape.core.threads import by_column
from igarape.data.columns.identifiers import holds_codes
from igarape.data.columns.values import as_numbers
from igarape.data.prepare.cells import kind_of
from igarape.data.study import DataStudy
from igarape.kinds import kinds
from igarape.lifecycle.refresh.changes import completed_rows, is_measure
from igarape.lifecycle.refresh.evidence import MOST_ROWS, ErrorHistory, Fitted, log_losses, losses_on, record_of
from igarape.lifecycle.refresh.extremes import Extremes, extremes
from igarape.lifecycle.refresh.matching import Match, match_rows, shared_columns, union, which_rows
from igarape.lifecycle.refresh.revisions import in_incomplete_periods
from igarape.lifecycle.refresh.rows import has_outcome
from igarape.lifecycle.refresh.values import Incomplete
from igarape.ml.supervised.names import BLEND

MANY_TIMES, MANY_TIMES_IF_BOUNDED = 9.0, 2.5
"""Ratios of mean losses. Nine times the squared error is three times the error; a Brier score cannot grow so much."""
BEYOND_THE_WORST, BEYOND_THE_WORST_IF_BOUNDED = 4.0, 1.5
FEWEST_MISSES = 3.0
"""A bounded loss must exceed the usual by as much in all as so many sure answers that were wrong."""
FEWEST_ANOMALIES = 5
HARM = 0.25
"""The share by which a new model's loss may exceed the champion's."""
SURE = 3.0
"""In standard errors."""
MUCH_OF_A_TABLE, PART_OF_A_TABLE = 1 / 3, 0.03


@dataclass(frozen=True)
class Refresh:
    """A new table and its model, beside the champion's. Arrays of positions are in the new table."""

    study: DataStudy
    champion: Fitted
    new: Fitted
    incomplete: Incomplete | None = None
    matched: Match | None = None
    """The two tables' match, if it is at hand."""

    @cached_property
    def match(self) -> Match:
        key, outcome = self.study.identity_columns(), self.study.outcome
        return self.matched or match_rows(self.champion.table, self.new.table, key, outcome)

    def is_comparable(self) -> bool:
        """Whether each model can read the other's table, so that the absence of a sign means something."""
        tables = (self.champion.table, self.new.table)
        return all(set(each.in_use.inputs) <= set(shared_columns(*tables)) for each in (self.champion, self.new))

    @cached_property
    def columns(self) -> list[str]:
        """The columns of both tables that the new model learns from."""
        used = {*self.new.in_use.inputs, self.study.outcome}
        return [name for name in shared_columns(self.champion.table, self.new.table) if name in used]

    @cached_property
    def arrived(self) -> np.ndarray:
        return arrived_rows(self.champion.table, self.new.table, self.match, self.study)

    @cached_property
    def revised(self) -> np.ndarray:
        return np.setdiff1d(self.match.revised(self.columns), self.arrived, assume_unique=True)

    @cached_property
    def changed(self) -> np.ndarray:
        return union(self.arrived, self.revised)

    @cached_property
    def lost(self) -> list[Finding]:
        return list(lost_rows(self)) or list(lost_ground(self))

    @cached_property
    def record(self) -> ErrorHistory | None:
        return record_of(self.study, self.champion)

    @cached_property
    def _scorable(self) -> np.ndarray:
        study, table = self.study, self.new.table
        known = self.new.train | self.new.test
        if self.incomplete and study.time:
            waiting = in_incomplete_periods(table, study.time, self.incomplete)
            moment = study.forecast.moment if study.forecast else None
            known = known & ~waiting & ~table[moment or study.time].isin(table[study.time][waiting]).to_numpy()
        return known & has_outcome(table, study)

    def scorable(self, positions: np.ndarray) -> pd.DataFrame:
        """Return those of the rows whose outcome is known and complete."""
        return self.new.table.take(
            sample(positions[self._scorable[positions]], judged_rows(self.champion.in_use, 100_000))
        )

    def losses(self, predictor: Predictor, rows: pd.DataFrame) -> Losses | None:
        """Score some rows of the new table."""
        owner = self.new if predictor is self.new.in_use else self.champion
        return losses_on(self.study, predictor, owner.reads(rows), self.new.table)

    def series(self, rows: pd.DataFrame) -> np.ndarray:
        """Return a number per row that names its series."""
        grouped = self.study.time and set(self.study.groups) <= set(self.champion.table)
        return hash_rows(rows, self.study.groups if grouped else [])


def arrived_rows(old: pd.DataFrame, new: pd.DataFrame, match: Match, study: DataStudy) -> np.ndarray:
    """Return the positions of the rows that were added, or whose outcome has come."""
    return union(match.added, completed_rows(old, new, match, study.outcome))


def lost_rows(refresh: Refresh) -> Iterator[Finding]:
    old, new = (int(has_outcome(each.table, refresh.study).sum()) for each in (refresh.champion, refresh.new))
    if 2 * new < old:
        yield alert(
            "rows-lost",
            "Most of the rows are gone: {new} can be learnt from, where the champion had {old}. Missing: {rows}.",
            new=new,
            old=old,
            rows=which_rows(_gone(refresh), refresh.study),
        )


def lost_ground(refresh: Refresh) -> Iterator[Finding]:
    """Yield an alert if series that matter are gone from periods that the table still has, or a forecast's last are."""
    study = refresh.study
    old, new = (each.table[has_outcome(each.table, study)] for each in (refresh.champion, refresh.new))
    if not (study.time and study.outcome and len(new)) or {kind_of(each[study.time]) for each in (old, new)} not in (
        {"dates"},
        {"numbers"},
    ):
        return
    times = new[study.time].dropna().drop_duplicates().sort_values()
    old = old[old[study.time] >= times.min()]
    ends = new[study.time].groupby(refresh.series(new)).max().reindex(refresh.series(old)).to_numpy()
    gone = (~(old[study.time] <= ends) & (old[study.time] <= times.max())).to_numpy()
    sizes = np.abs(as_numbers(old[study.outcome])) if is_numeric_dtype(old[study.outcome]) else np.ones(len(old))
    if gone.any() and (gone.mean() >= PART_OF_A_TABLE or sizes[gone].sum() > PART_OF_A_TABLE * sizes.sum()):
        yield alert(
            "series-lost",
            "Series are gone, or end earlier than they did. Missing: {rows}.",
            rows=which_rows(old[gone], study),
        )
    later = old[old[study.time] > times.max()]
    # Mending a mistyped year, which lay far beyond the rest, is no loss.
    if isinstance(refresh.champion.in_use, Forecasts) and later[study.time].min() - times.max() <= times.diff().max():
        yield alert(
            "periods-lost",
            "The data ends earlier than it did, as an older copy of the file would. Missing: {rows}.",
            rows=which_rows(later, study),
        )


def _gone(refresh: Refresh) -> pd.DataFrame:
    kept = refresh.match.partner[has_outcome(refresh.new.table, refresh.study)]
    return refresh.champion.table.take(np.setdiff1d(np.arange(len(refresh.champion.table)), kept))


def offending_rows(refresh: Refresh) -> pd.DataFrame:
    """Return the rows that are gone or have far values; else those that changed, the champion's worst first."""
    if refresh.lost or not len(refresh.changed):
        return _gone(refresh)
    if far := far_values(refresh, refresh.changed):
        return refresh.new.table.take(union(*(each.rows for each in far.values())))
    rows = refresh.scorable(refresh.changed)
    losses = refresh.losses(refresh.champion.in_use, rows)
    return rows.take(np.argsort(-losses.model, kind="stable")) if losses else refresh.new.table.take(refresh.changed)


def far_values(refresh: Refresh, positions: np.ndarray) -> dict[str, Extremes]:
    """Return, by column, the far values among these rows, as positions in the new table."""
    study, old, rows = refresh.study, refresh.champion.table, refresh.new.table.take(positions)
    if not len(rows):
        return {}
    series = np.split(pd.factorize(np.append(refresh.series(old), refresh.series(rows)))[0], [len(old)])
    numeric = [name for name in refresh.columns if is_numeric_dtype(old[name]) and is_numeric_dtype(rows[name])]
    numeric = [name for name in numeric if name == study.outcome or not holds_codes(old[name])]
    found = by_column(lambda name: extremes(as_numbers(old[name]), as_numbers(rows[name]), *series), numeric, len(old))
    # Odd values are what an anomaly study is there to find, until they are the rule.
    fewest = max(len(rows) / 2, FEWEST_ANOMALIES) if kinds()[study.kind].expects_outliers else 0
    return {
        name: Extremes(positions[far.rows], far.worst, far.low, far.high)
        for name, far in found.items()
        if far and len(far.rows) > fewest and name not in study.label_columns() and is_measure(name, old, study)
    }


def extreme_values(refresh: Refresh) -> Iterator[Finding]:
    """Name the first such column. Steps add theirs after it, and carry its values into them."""
    if found := far_values(refresh, refresh.changed):
        (column, far), *others = found.items()
        said = alert(
            "far-values",
            "{column} is far outside its history in {rows}: it reaches {worst}, where it had been from {low} to "
            "{high}.",
            column=column,
            rows=which_rows(refresh.new.table.take(far.rows), refresh.study),
            worst=far.worst,
            low=far.low,
            high=far.high,
        )
        also = text("{finding} So are: {columns}.", finding=said.text, columns=[name for name, _ in others])
        yield Finding(said.code, also, "alert") if others else said


def champion_fails(refresh: Refresh, positions: np.ndarray, *, revised: bool = False) -> Text | None:
    """Say so if the champion's error on these rows is many times its usual, or enough to spoil a model of them."""
    rows, record = refresh.scorable(positions), refresh.record
    if record is None or (losses := refresh.losses(refresh.champion.in_use, rows)) is None:
        return None
    count, mean, usual = len(rows), float(losses.model.mean()), record.plain
    many = MANY_TIMES if losses.squared else MANY_TIMES_IF_BOUNDED
    beyond = BEYOND_THE_WORST if losses.squared else BEYOND_THE_WORST_IF_BOUNDED
    # A model that learns rows by heart repeats their errors on as large a share of new rows.
    weighty = len(positions) / len(refresh.new.table) * (mean / usual.mean - 1) > HARM
    # Later rows may rightly be harder, but not so that a naive rule does far better.
    if weighty and (revised or not refresh.study.time or mean > 1.5 * losses.baseline.mean()):
        many, beyond = 1.5, 1.0
    if mean < max(many * usual.mean, beyond * usual.worst(count), usual.mean + SURE * usual.chance(count)):
        return None
    if not losses.squared and (mean - usual.mean) * count < FEWEST_MISSES:
        return None
    if record.logarithmic:
        relative = log_losses(refresh.study, losses, rows, record.offset).mean()
        if relative < max(many * record.logarithmic.mean / 2, beyond * record.logarithmic.worst(count)):
            return None
    # Where a few rows make nearly all of the error, those are the ones to look at.
    worst = losses.model >= mean
    blamed = worst if worst.mean() < 0.25 and losses.model[worst].sum() > 0.9 * count * mean else np.ones(count, bool)
    return error_in_words(losses, losses.model[blamed].mean(), which_rows(rows[blamed], refresh.study), usual.mean)


def error_in_words(losses: Losses, mean: float, rows: Text, usual: float) -> Text:
    return text(
        "its {measure} is {now} on {rows}, where {usual} is usual",
        measure=losses.name,
        now=losses.shown(mean),
        rows=rows,
        usual=losses.shown(usual),
    )


def champion_errors(refresh: Refresh, latest: np.ndarray) -> Iterator[Finding]:
    """`latest` are the rows that came since the last run, which the champion's own may precede by several."""
    since_champion = () if np.array_equal(latest, refresh.arrived) else (refresh.arrived,)
    if how := next(filter(None, (champion_fails(refresh, rows) for rows in (latest, *since_champion))), None):
        yield alert("champion-errs", "The champion fails on the new rows: {how}.", how=how)
    if how := champion_fails(refresh, refresh.revised, revised=True) or _skill_is_lost(refresh):
        yield alert("champion-errs-on-revised", "The champion fails on the revised rows: {how}.", how=how)


def _skill_is_lost(refresh: Refresh) -> Text | None:
    """Say so if revising much of the table leaves the champion behind a naive rule that it beat on the same rows.

    Scrambling hardly raises the loss of a weak model, such as one of tomorrow's rain, yet leaves nothing to learn.
    """
    old, partner = refresh.champion, refresh.match.partner
    positions = sample(refresh.revised[(old.train | old.test)[partner[refresh.revised]]], MOST_ROWS)
    rows = refresh.scorable(positions)
    if refresh.record is None or len(refresh.revised) < MUCH_OF_A_TABLE * len(old.table):
        return None
    before = old.table.take(partner[refresh.new.table.index.get_indexer(rows.index)])
    then, now = losses_on(refresh.study, old.in_use, old.reads(before), old.table), refresh.losses(old.in_use, rows)
    if not (then and now and then.model.mean() < then.baseline.mean() and now.model.mean() > now.baseline.mean()):
        return None
    if not (_surely_positive(now.model - then.model) and now.model.mean() > refresh.record.plain.mean):
        return None
    return error_in_words(now, now.model.mean(), which_rows(rows, refresh.study), refresh.record.plain.mean)


def _surely_positive(differences: np.ndarray) -> bool:
    return bool(differences.mean() > SURE * differences.std() / len(differences) ** 0.5)


@dataclass(frozen=True)
class PairedLosses:
    """The two models in use, or about to be, on the same rows of the champion's table."""

    rows: pd.DataFrame
    champion: Losses
    new: Losses
    alike: bool
    """Whether the two models had the same knowledge of these rows."""
    weight: float = 1.0
    """For a small part of the table, its share: a loss there counts by what it adds to the whole."""


def trials(refresh: Refresh) -> list[PairedLosses]:
    """Score both on the unchanged rows that both learnt from, on those that neither did, and on rows lost in bulk."""
    old, new, partner = refresh.champion, refresh.new, refresh.match.partner
    same = np.delete(np.arange(len(partner)), refresh.changed)
    same = same[(new.train | new.test)[same] & (old.train | old.test)[partner[same]]]
    before, now = old.learnt[partner[same]], new.learnt[same]
    sets = [(partner[same[before & now]], True, 1.0), (partner[same[~before & ~now]], True, 1.0)]
    gone = np.setdiff1d(np.flatnonzero(old.train | old.test), partner[same], assume_unique=True)
    removed = np.intersect1d(gone, refresh.match.removed, assume_unique=True)
    # A file that keeps only the latest periods owes nothing to the earlier ones.
    if not (refresh.study.time and len(removed) > len(refresh.revised) and len(new.table) >= len(old.table)):
        if len(gone) >= MUCH_OF_A_TABLE * len(old.table):
            sets.append((gone, False, 1.0))
        elif len(removed) >= PART_OF_A_TABLE * len(old.table):
            sets.append((removed, False, len(removed) / len(old.table)))
    tried = []
    for positions, alike, weight in sets:
        rows = old.table.take(sample(positions, judged_rows(old.in_use, MOST_ROWS)))
        theirs, ours = (losses_on(refresh.study, each.in_use, each.reads(rows), old.table) for each in (old, new))
        if theirs and ours:
            tried.append(PairedLosses(rows, theirs, ours, alike, weight))
    return tried


def much_worse(refresh: Refresh, tried: list[PairedLosses]) -> Iterator[Finding]:
    """Some models repeat their training rows better than others, so another type is allowed the usual loss on them."""
    for trial in tried if refresh.record else ():
        assert refresh.record
        theirs, ours = float(trial.champion.model.mean()), float(trial.new.model.mean())
        usual, differences = max(theirs, refresh.record.plain.mean), trial.new.model - trial.champion.model
        alike = trial.alike and refresh.new.model_name == refresh.champion.model_name != BLEND
        if not trial.new.squared and differences.sum() < FEWEST_MISSES:
            continue
        if ours > (theirs if alike else usual) + HARM * usual / trial.weight and (
            _surely_positive(differences) or ours > MANY_TIMES * usual
        ):
            causes = refresh.new.table.take(refresh.changed)
            causes = causes if len(causes) and trial.weight == 1 else refresh.champion.table.take(refresh.match.removed)
            yield alert(
                "much-worse",
                "The new model is much worse than the champion on {n:row|rows} that the champion had: its {measure} "
                "is {ours} against {theirs}. What changed is {rows}.",
                n=len(trial.rows),
                measure=trial.new.name,
                ours=trial.new.shown(ours),
                theirs=trial.new.shown(theirs),
                rows=which_rows(causes, refresh.study),
            )
            return
