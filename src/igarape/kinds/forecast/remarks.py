"""What must be said of the series that a forecast starts from."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from igarape.core.findings import Finding, note, warning
from igarape.core.language import Language
from igarape.core.text import LIST_LENGTH, Text, text
from igarape.kinds.forecast.history import History
from igarape.kinds.forecast.windows import Windows
from igarape.kinds.forecast.wording import exact, series_name
from igarape.ml.limits import kept_to

FEW_VALUES, FAR_START = 8, 5


def periods_found(history: History) -> Finding:
    problem, periods = history.problem, history.problem.layout.periods
    names = periods.cycles()
    seasons = [
        text("{name} ({n} periods)", name=names[length], n=length) if length in names else text("{n} periods", n=length)
        for length in problem.seasons
    ]
    return note(
        "periods",
        "A period is {period}, and the forecast covers {n:period|periods}. Seasons: {seasons}.",
        period=periods.in_words(),
        n=problem.horizon,
        seasons=seasons or text("none was found"),
    )


def about_the_values(history: History) -> Iterator[Finding]:
    panel, target = history.panel, history.problem.layout.target
    if count := int(history.impossible.sum()):
        yield warning(
            "impossible-readings",
            "Taken as impossible, {n:reading|readings} of {target}: {examples}. Each lies outside the range that the "
            "checks allow, or leaps far from those beside it, and a forecast leaves it out.",
            n=count,
            target=target,
            examples=[
                text("{value} on {when}", value=exact(panel.values[cell], target, 6), when=_when(history, *cell))
                for cell in _first_cells(history.impossible)
            ]
            + ["…"] * (count > LIST_LENGTH - 1),
        )
    sums = np.nansum(np.abs(history.values), axis=0)
    if len(sums) > FEW_VALUES and sums[0] > FAR_START * sums[1:].max() > 0:
        yield warning(
            "first-period-apart",
            "In {first}, {target} is {times:.0f} times what it is in any later period. If that one sums up all that "
            "came before, leave it out with a `filter` step: it distorts the scores and the bands.",
            first=history.problem.layout.periods.said(panel.start),
            target=target,
            times=sums[0] / sums[1:].max(),
        )
    given = np.isfinite(panel.values)
    gaps = ~given & (history.latest >= 0) & (np.arange(panel.length) < history.latest[:, -1:])
    if not gaps.any():
        return
    facts = {"n": gaps.sum(), "example": _when(history, *_first_cells(gaps)[-1]), "target": target}
    if history.whole and np.nanmin(panel.values) == 1 and gaps.sum() > 0.02 * given.sum():
        yield warning(
            "gaps-or-zeros",
            "{target} is never 0, and has no value in {n:period|periods}, such as {example}. These were taken as "
            "unknown. If they mean zero, add a `resample` step that sums with `min_coverage: 0`, after a `filter` "
            "that drops any blank rows.",
            **facts,
        )
    else:
        yield note("gaps", "{target} has no value in {n:period|periods}, such as {example}.", **facts)


def _first_cells(flags: np.ndarray) -> list[tuple[int, int]]:
    """The latest come first, since they bear most on the forecast."""
    columns, series = np.nonzero(flags.T)
    return list(zip(series[::-1][: LIST_LENGTH - 1].tolist(), columns[::-1].tolist(), strict=False))


def _when(history: History, series: int, column: int) -> Text:
    panel = history.panel
    when = history.problem.layout.periods.said(panel.start + column)
    if not panel.keys:
        return text("{date}", date=when)
    return text("{rows}, in {groups}", rows=when, groups=series_name(panel, series))


def row_remarks(
    windows: Windows, medians: np.ndarray, late: int, language: Language
) -> tuple[np.ndarray, list[Finding]]:
    """Return a note for each step of each window, and the findings. The `late` last periods were left out."""
    history, findings = windows.history, []
    panel, layout = history.panel, history.problem.layout
    notes = np.full(windows.steps.shape, "", object)

    def remark(rows: np.ndarray | bool, said: np.ndarray | Text) -> None:
        words = said.say(language) if isinstance(said, Text) else said
        notes[:] = np.where(rows, notes + np.where(notes == "", "", "; ") + words, notes)

    if len(stopped := np.delete(np.arange(len(panel.values)), history.active)):
        findings.append(
            warning(
                "series-stopped",
                "No forecast for {n:series|series} with no value in the last {periods} periods: {names}.",
                n=len(stopped),
                periods=history.problem.patience + late + 1,
                names=panel.names(stopped),
            )
        )
    if late:
        remark(True, text("leaves out the latest {n:period|periods}, likely to be revised upwards", n=late))
    ends, places = np.unique(windows.ends, return_inverse=True)
    written = layout.periods.written(panel.start + ends).astype(str)
    times = [each.replace("T", " ")[:16].removesuffix(" 00:00") for each in written]
    since = np.array([text("no usable value since {time}", time=each).say(language) for each in times], object)
    remark((windows.ends < panel.length - 1 - late)[:, None], since[places, None])
    if (short := history.seen.sum(axis=1)[windows.series] < FEW_VALUES).any():
        remark(short[:, None], text("its series has fewer than {n} values", n=FEW_VALUES))
    if layout.known and (lacking := _lacks_known(windows)).any():
        remark(lacking, text("a known column has no value for this period, so its last one is kept"))
        findings.append(
            warning(
                "known-absent",
                "For {n:forecast|forecasts}, there is no value ahead for some of {columns}, so the last one was kept. "
                "The backtest had those values, and so flatters this forecast. Add rows that give them with the "
                "target blank, or list the columns under `past`.",
                n=lacking.sum(),
                columns=list(layout.known),
            )
        )
    for name, unseen in _unseen_known(windows):
        remark(unseen, text("'{column}' has a value that its history lacks", column=name))
        findings.append(
            warning(
                "known-unseen",
                "For {n:forecast|forecasts}, {column} has a category that its history lacks. Its effect is unknown, "
                "and the range does not allow for that.",
                n=unseen.sum(),
                column=name,
            )
        )
    greatest = history.limits[1]
    # For a series that has never been there, a bound that was only guessed would pass for certainty.
    unreached = ~(history.values[windows.series] >= greatest).any(axis=1, keepdims=True)
    if (capped := (medians.reshape(notes.shape) >= greatest) & unreached).any():
        said, found = kept_to(greatest, layout.target, capped.sum())
        remark(capped, said)
        findings.append(found if greatest == history.problem.checked_range[1] else replace(found, level="warning"))
    return notes, findings


def _unseen_known(windows: Windows) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each column of categories with the steps whose category no period with a value has had."""
    history, at = windows.history, 0
    known = history.panel.known
    for name, categories in history.problem.layout.known.items():
        flags, at = known[..., at : at + len(categories or [name])], at + len(categories or [name])
        if categories:
            codes = np.where(np.isnan(flags[..., 0]), -1, (flags == 1) @ np.arange(1, len(categories) + 1))
            met = np.unique(codes[:, : history.panel.length][history.seen[:, : codes.shape[1]]])
            coming = codes[windows.series[:, None], windows.targets.clip(max=known.shape[1] - 1)]
            if (unseen := (coming >= 0) & ~np.isin(coming, met)).any():
                yield name, unseen


def _lacks_known(windows: Windows) -> np.ndarray:
    known, targets = windows.history.panel.known, windows.targets
    blank = np.isnan(known[windows.series[:, None], targets.clip(max=known.shape[1] - 1)]).any(axis=-1)
    return blank | (targets >= known.shape[1])
