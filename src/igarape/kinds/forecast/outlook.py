"""The opening of a report: the forecast in sentences, fan charts and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.chart import Chart
from igarape.core.contract import Outlook, Predictions, Table
from igarape.core.spellings import label
from igarape.core.text import Label, Text, quantity, text
from igarape.kinds.forecast.charts import fan, summed
from igarape.kinds.forecast.coming import above
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.totals import has_total, total_of
from igarape.kinds.forecast.wording import exact, forecast_value, group_words, series_name
from igarape.ml.plain_words import column_words

MOST_PERIODS_SHOWN, MOST_SERIES_DRAWN, MOST_SERIES_LISTED = 62, 4, 10


def outlook_of(
    history: History, made: Predictions, interval: float, thresholds: Sequence[float], total: bool, together: float
) -> Outlook:
    """`total` is whether one is wanted, and `together` the correlation of the series' errors."""
    layout, horizon, forecast = history.problem.layout, history.problem.horizon, made.table
    by_series = forecast["prediction"].to_numpy().reshape(-1, horizon)
    largest = np.argsort(-np.abs(by_series).mean(axis=1), kind="stable")
    files = {"forecast": forecast}
    charts: list[Chart] = []
    for rank, place in enumerate(largest[:MOST_SERIES_DRAWN], 1):
        series, rows = history.active[place], forecast[place * horizon : (place + 1) * horizon]
        name = _name(history, place)
        title = text("Forecast of {name}", name=name)
        charts.append(fan(f"forecast-{rank}", title, history, history.values[series], rows, interval, thresholds))
    lead, values = forecast[largest[0] * horizon :][:horizon], history.values[history.active[largest[0]]]
    name = _name(history, largest[0])
    summable, of_total = has_total(history) if total else (False, [])
    if summable:
        lead, of_total = total_of(history, forecast, history.active.repeat(horizon), interval, together)
        files["forecast-total"] = lead
        values, name = summed(history), text("{target} over all {n} series", target=layout.target, n=len(largest))
        charts = [
            fan("forecast-total", text("Forecast of {name}", name=name), history, values, lead, interval),
            *charts,
        ]
        charts = charts[: MOST_SERIES_DRAWN + (len(largest) == MOST_SERIES_DRAWN)]
    charts[1:] = [
        replace(chart, caption=text("{title}, drawn in the same way.", title=chart.title)) for chart in charts[1:]
    ]
    answer = [*_sentences(history, name, values, lead, interval), *_chances(history, forecast, thresholds)]
    tables = [_coming_periods(history, name, lead, interval, thresholds)]
    if len(largest) > 1:
        tables += _series_tables(history, forecast, largest, thresholds)
    return Outlook(answer, charts, tables, files, [*made.findings, *of_total])


def _name(history: History, place: int) -> Label:
    target, panel = history.problem.layout.target, history.panel
    return (
        text("{target} in {name}", target=target, name=series_name(panel, history.active[place]))
        if panel.keys
        else target
    )


def _said(history: History, rows: pd.DataFrame, at: int) -> object:
    layout = history.problem.layout
    return layout.periods.said(int(layout.numbers(rows.iloc[[at]])[0]))


def _sentences(
    history: History, name: Label, values: np.ndarray, rows: pd.DataFrame, interval: float
) -> Iterator[Text]:
    seen, medians = np.flatnonzero(np.isfinite(values))[-1], rows["prediction"].to_numpy()
    bands = list(zip(rows["lower"], rows["upper"], strict=True))

    def shown(column: str, at: int) -> Text:
        return forecast_value(history, rows[column].iloc[at], bands[at])

    high, low = int(medians.argmax()), int(medians.argmin())
    yield text(
        "For {when}, the forecast of {name} is {value}, with a {share:.0%} chance of lying between {lower} and "
        "{upper}. The latest value is {latest}, of {then}.",
        when=_said(history, rows, -1),
        name=name,
        value=shown("prediction", -1),
        share=interval,
        lower=shown("lower", -1),
        upper=shown("upper", -1),
        latest=exact(values[seen], history.problem.layout.target, 4),
        then=history.problem.layout.periods.said(history.panel.start + seen),
    )
    if shown("prediction", high).say() != shown("prediction", low).say() and not {low, high} <= {0, len(medians) - 1}:
        yield text(
            "Until then, the forecast is highest for {high_when}, at {high}, and lowest for {low_when}, at {low}.",
            high_when=_said(history, rows, high),
            high=shown("prediction", high),
            low_when=_said(history, rows, low),
            low=shown("prediction", low),
        )


def _chances(history: History, forecast: pd.DataFrame, thresholds: Sequence[float]) -> Iterator[Text]:
    horizon, end = history.problem.horizon, _said(history, forecast, -1)
    for threshold in thresholds:
        chances = forecast[f"{above(threshold)}_by_then"].to_numpy()[horizon - 1 :: horizon]
        chance, mark = chances.max(), exact(threshold, history.problem.layout.target)
        words = text("under 1%") if chance < 0.01 else text("over 99%") if chance > 0.99 else text("{p:.0%}", p=chance)
        yield text(
            "The chance that {name} is above {threshold} at some time up to {end} is {chance}.",
            name=_name(history, int(chances.argmax())),
            threshold=mark,
            end=end,
            chance=words,
        )
        if len(chances) > 1:
            yield text(
                "No other series has a higher chance, and {n} of the {all} are more likely than not to pass "
                "{threshold}.",
                threshold=mark,
                n=(chances > 0.5).sum(),
                all=len(chances),
            )


def _coming_periods(
    history: History, name: Label, rows: pd.DataFrame, interval: float, thresholds: Sequence[float]
) -> Table:
    headers = {"prediction": text("Forecast"), "lower": text("From"), "upper": text("To")}
    chances = {above(each): _chance_header(history, each) for each in thresholds if above(each) in rows}
    bands = list(zip(rows["lower"], rows["upper"], strict=True))
    numbers = {
        column: [quantity(value, within=band) for value, band in zip(rows[column], bands, strict=True)]
        for column in headers
    }
    layout = history.problem.layout
    times = {layout.time: list(map(layout.periods.said, layout.numbers(rows)))}
    frame = pd.DataFrame(times, rows.index).assign(**numbers).join((100 * rows[list(chances)]).round())
    caption = text("{share:.0%} of outcomes should lie within the range.", share=interval)
    title = text("The coming periods of {name}", name=name)
    return Table("coming-periods", frame, title, caption, headers | chances, shown=MOST_PERIODS_SHOWN)


def _chance_header(history: History, threshold: float) -> Text:
    return text("Chance above {value} (%)", value=exact(threshold, history.problem.layout.target))


def _series_tables(
    history: History, forecast: pd.DataFrame, largest: np.ndarray, thresholds: Sequence[float]
) -> list[Table]:
    horizon, rows = history.problem.horizon, history.active[:, None]
    back = (history.latest[rows, -1] - np.arange(horizon)).clip(0)
    before, ahead = (
        history.filled[rows, back].mean(axis=1),
        forecast["prediction"].to_numpy().reshape(-1, horizon).mean(axis=1),
    )
    last = forecast[horizon - 1 :: horizon].reset_index(drop=True)
    headers = {"mean_before": text("Lately"), "mean_ahead": text("Forecast"), "mean_change": text("Change")}
    chances = {f"{above(each)}_by_then": _chance_header(history, each) for each in thresholds}
    frame = (
        history.panel.labels(history.active)
        .map(label)
        .assign(mean_before=before, mean_ahead=ahead, mean_change=ahead - before)
    )
    frame = frame.join((100 * last[list(chances)]).round())
    caption = text("The mean of the last {n:period|periods}, and that of as many to come.", n=horizon)
    # Neither the largest series nor the smallest, whose every move is a large share, should fill the list.
    moves = np.abs(ahead - before) / (np.abs(before) + np.abs(before).mean() + 1e-300)
    lists = {"largest": (largest, text("The largest series"), caption)}
    if len(largest) > MOST_SERIES_LISTED:
        by_change = text("The same means, where the change is largest beside the series' size.")
        lists["changing-most"] = np.argsort(-moves, kind="stable"), text("The series that change most"), by_change
    headers, words = headers | chances | column_words(history.panel.keys), group_words(history.panel)
    return [
        Table(name, frame.take(order[:MOST_SERIES_LISTED]), title, said, headers, words)
        for name, (order, title, said) in lists.items()
    ]
