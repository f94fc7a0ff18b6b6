"""A run's results by municipality or state, as maps."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress, pairwise
from typing import Any

import numpy as np
import pandas as pd

from igarape.core.chart import Areas, Chart
from igarape.core.contract import Predictor
from igarape.core.errors import DataError
from igarape.core.findings import Finding, warning
from igarape.core.names import require_column
from igarape.core.row_hashes import hash_rows
from igarape.core.spellings import label
from igarape.core.text import Label, Text, cell, text
from igarape.data.columns.values import as_numbers
from igarape.data.places.boundaries import place_code
from igarape.data.places.settings import MapSettings
from igarape.data.study import DataStudy
from igarape.kinds import kinds

PER_STATE = 10_000
"""A municipality's six digits, divided by this, are its state's two."""
CUTS = (0.25, 0.5, 0.75, 0.9, 0.97)
"""The shares of the places under each edge between classes. The highest places matter most."""
MOST_CATEGORIES = 7


def located(rows: pd.DataFrame, settings: MapSettings) -> pd.DataFrame:
    """Return each row's `place`, as `place_code` gives it, and its `population` if the map names one."""
    cells = rows[require_column(settings.column, rows.columns, "map.column")]
    places = cells.map({each: place_code(each) for each in cells.dropna().unique()}).astype("float64")
    # Nine municipalities have a state's name, so one value that fits does not make a column of states.
    unplaced = cells[places.isna()].dropna()
    if places.isna().all() or 2 * unplaced.nunique() > cells.nunique():
        raise DataError(
            text(
                "map.column: '{name}' holds '{value}', which is neither a municipality's code nor a state. A "
                "`municipality` step under `prepare` turns names into codes.",
                name=cells.name,
                value=str((unplaced if len(unplaced) else cells).iloc[0]),
            )
        )
    if not settings.population:
        return places.to_frame("place")
    people = as_numbers(rows[require_column(settings.population, rows.columns, "map.population")])
    return pd.DataFrame({"place": places, "population": np.where(people > 0, people, np.nan)})


@dataclass
class Atlas:
    """Makes the maps of one study. `boundaries` is as `read_boundaries` gives it."""

    settings: MapSettings
    boundaries: pd.DataFrame
    findings: list[Finding] = field(default_factory=list)

    def amounts(
        self, name: str, title: Text, caption: Text, where: pd.DataFrame, values: pd.Series, *, signed: bool = False
    ) -> Chart:
        """Map the mean of each place's values or, with populations, their rate. `where` is from `located`."""
        rows = where.assign(value=values.to_numpy(float)).dropna().groupby("place")
        by_place = rows["value"].mean()
        if "population" in where:
            by_place = self.settings.per * rows["value"].sum() / rows["population"].sum()
            title = text("{title}, per {n} inhabitants", title=title, n=self.settings.per)
        classes, names = _classes(by_place, signed)
        return self._chart(name, title, caption, classes, names, "diverging" if signed else "sequential")

    def categories(
        self, name: str, title: Text, caption: Text, where: pd.DataFrame, values: pd.Series, of: str
    ) -> Chart:
        """Map each place's commonest value, which is one of the column `of`."""
        counts = pd.DataFrame({"place": where["place"], "value": values.array}).value_counts().reset_index()
        commonest = counts.drop_duplicates("place").set_index("place")["value"]
        shown = commonest.value_counts().index
        shown = sorted(shown if len(shown) <= MOST_CATEGORIES else shown[: MOST_CATEGORIES - 1])
        classes = commonest.map({value: at for at, value in enumerate(shown)}).fillna(len(shown)).astype(int)
        names: list[Label] = [
            *(cell(of, label(each)) for each in shown),
            *[text("Others")] * bool((classes == len(shown)).any()),
        ]
        return self._chart(name, title, caption, classes, names, "categories")

    def _chart(
        self, name: str, title: Text, caption: Text, classes: pd.Series, names: list[Label], scale: Any
    ) -> Chart:
        """Only the states with data are drawn. One with no outline of its own is drawn by its municipalities."""
        rings = self.boundaries.drop_duplicates("ring")
        own, places = rings["place"].to_numpy(), classes.index.to_numpy(int)
        states = np.where(own >= PER_STATE, own // PER_STATE, own)
        if (places < PER_STATE).all() and not (own < PER_STATE).any():
            own = states
        if len(absent := np.setdiff1d(places, own)):
            said = warning(
                "map-incomplete",
                "The boundaries lack {n:place|places}, which the map leaves out: {codes}.",
                n=len(absent),
                codes=list(map(str, absent)),
            )
            self.findings = self.findings or [said]
        drawn = np.isin(states, np.where(places >= PER_STATE, places // PER_STATE, places))
        outlines = np.split(self.boundaries[["x", "y"]].to_numpy(), rings.index[1:])
        drawn = drawn if drawn.any() else ~drawn
        layer = Areas(
            list(compress(outlines, drawn)), classes.reindex(own[drawn], fill_value=-1).to_numpy(), names, scale
        )
        return Chart(name, title, caption, [layer])


def _classes(values: pd.Series, signed: bool) -> tuple[pd.Series, list[Label]]:
    """Cut values at round numbers near their quantiles. Signed ones are cut alike on both sides of zero."""
    if values.empty or (not signed and values.nunique() == 1):
        return pd.Series(0, values.index), [text("{value}", value=value) for value in values[:1]]
    cuts = values.abs().quantile([0.4, 0.75, 0.93]) if signed else values.quantile(CUTS)
    edges = np.unique([float(f"{cut:.{_digits(values)}g}") for cut in cuts])
    edges = np.unique(np.append(edges, -edges) + 0.0) if signed else edges[edges < values.max()]
    edges = edges if len(edges) else np.array([values.min()])
    names: list[Label] = [text("{low} to {high}", low=low, high=high) for low, high in pairwise(edges)]
    first = text("{value}", value=edges[0]) if edges[0] == values.min() else text("Up to {value}", value=edges[0])
    names = [first, *names, text("Over {value}", value=edges[-1])]
    return pd.Series(np.searchsorted(edges, values), values.index), names


def _digits(values: pd.Series) -> int:
    """Two significant digits, or more for values that differ little beside their size."""
    return 2 + max(int(np.log10(values.abs().max() / (np.ptp(values) or 1) + 1e-300)), 0)


def forecast_maps(
    atlas: Atlas, study: DataStudy, table: pd.DataFrame, forecast: pd.DataFrame, backtest: pd.DataFrame
) -> Iterator[Chart]:
    """A series' place and population are its latest. Its amounts add up over the horizon for a rate."""
    known = table.dropna(subset=[study.outcome]).sort_values(study.time)
    if atlas.settings.population:  # The last year's is often not published yet.
        people = require_column(atlas.settings.population, known.columns, "map.population")
        known = known.assign(**{people: known[people].groupby(_series(known, study)).ffill()})
    latest = known[~pd.Index(_series(known, study)).duplicated(keep="last")]
    where = located(latest, atlas.settings).set_axis(_series(latest, study))
    horizon, rate = int(forecast["horizon"].max()), "population" in where
    ahead = forecast["prediction"].groupby(_series(forecast, study)).agg("sum" if rate else "mean")
    caption = (
        text("The sum of the median forecasts for the next {n:period|periods}.", n=horizon)
        if rate
        else text("The mean of the median forecasts for the next {n:period|periods}.", n=horizon)
    )
    yield atlas.amounts(
        "map-forecast", text("Forecast of {name}", name=study.outcome), caption, where, ahead.reindex(where.index)
    )
    errors = (backtest["prediction"] - backtest["actual"]).groupby(_series(backtest, study)).mean()
    yield _error_map(atlas, where, errors.reindex(where.index))


def _series(rows: pd.DataFrame, study: DataStudy) -> np.ndarray:
    return hash_rows(rows, study.groups)


def _error_map(atlas: Atlas, where: pd.DataFrame, errors: pd.Series) -> Chart:
    caption = text(
        "The prediction less the outcome, on average, in what was tested. Red was too low, and blue too high."
    )
    return atlas.amounts("map-errors", text("The mean error"), caption, where, errors, signed=True)


def row_maps(
    atlas: Atlas, study: DataStudy, predictor: Predictor, table: pd.DataFrame, tested: pd.DataFrame
) -> Iterator[Chart]:
    """Map what the model says of the table's rows, or of each place's latest; and its errors on the `tested` ones."""
    where, caption = located(table, atlas.settings), text("For all the rows of each place.")
    if study.time:
        newest = table[study.time] == table[study.time].groupby(where["place"]).transform("max")
        table, where, caption = table[newest], where[newest], text("For the latest rows of each place.")
    said = predictor.predict(table).table["prediction"]
    said = said[~said.index.duplicated()].reindex(table.index)
    kind, title = (
        kinds()[study.kind],
        text("Predicted {target}", target=study.outcome) if study.outcome else kinds()[study.kind].title,
    )
    if kind.expects_outliers:
        yield atlas.amounts(
            "map-predictions", text("Share of rows flagged"), caption, where[["place"]], said == "anomaly"
        )
    elif said.dtype.kind == "f" and study.kind != "classification" and not kind.assigns_status:
        yield atlas.amounts("map-predictions", title, caption, where, said)
    else:
        yield atlas.categories("map-predictions", title, caption, where, said, study.outcome or "prediction")
    if study.outcome and study.outcome in tested and not kind.expects_outliers:
        where = located(tested, atlas.settings)
        if study.kind == "classification":
            wrong = tested["prediction"].map(label) != tested[study.outcome].map(label)
            yield atlas.amounts(
                "map-errors",
                text("Share of wrong predictions"),
                text("Among the rows that were tested."),
                where[["place"]],
                wrong,
            )
        else:
            yield _error_map(atlas, where, tested["prediction"] - tested[study.outcome])
