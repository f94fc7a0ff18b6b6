"""The fitted forecaster, which holds the history that it forecasts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from igarape.core.contract import Outlook, Predictions, with_note
from igarape.core.errors import DataError
from igarape.core.findings import note, warning
from igarape.core.language import Language, user_language
from igarape.core.text import text
from igarape.kinds.forecast import autoregression, boosting  # noqa: F401 (a blend may hold their classes)
from igarape.kinds.forecast.blend import Blend
from igarape.kinds.forecast.coming import coming_windows, forecast_columns, forecast_table
from igarape.kinds.forecast.history import History, Problem
from igarape.kinds.forecast.merging import continued
from igarape.kinds.forecast.outlook import outlook_of
from igarape.kinds.forecast.panel import Panel
from igarape.kinds.forecast.remarks import about_the_values, row_remarks
from igarape.storage.codec import stored

JUDGED_CELLS = 600_000
"""How many values the windows behind one comparison of models may hold in all."""


@stored("forecaster")
@dataclass(frozen=True)
class Forecaster:
    """`baselines` are the naive rules, calibrated as the blend is."""

    problem: Problem
    blend: Blend
    baselines: Sequence[Blend]
    panel: Panel
    interval: float
    thresholds: list[float]
    total: bool
    incomplete: int = 0
    """How many of the latest periods the study calls incomplete. The forecast starts with them."""
    late: int = 0
    """How many of them refreshes have shown to be. The forecast starts after them."""

    @property
    def inputs(self) -> dict[str, bool]:
        """Rows with no target give `known` values for the periods after the history."""
        layout = self.problem.layout
        needed = dict.fromkeys([*layout.groups, layout.time, *layout.known, *layout.past], True)
        return needed | dict.fromkeys([layout.target, *layout.past], not layout.known)

    @property
    def judged_rows(self) -> int:
        return JUDGED_CELLS // min(self.problem.context, self.panel.length)

    @cached_property
    def history(self) -> History:
        return History(self.problem, self.panel)

    def with_history(self, rows: pd.DataFrame, late: int = 0) -> Self:
        return replace(self, panel=self.problem.layout.panel(rows), late=late)

    def following(self, newer: Self) -> Self:
        return self.with_history(newer.problem.layout.rows(newer.panel), newer.late)

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        """Forecast from the last period of `rows`, which continue its own history or replace the end of it."""
        layout = self.problem.layout
        layout.refuse_stray_end(panel := layout.panel(continued(layout, self.panel, rows)), rows)
        made = self._from(panel, user_language())[1]
        if layout.target in rows and rows[layout.target].notna().any():
            if (gap := int(layout.numbers(rows[layout.is_placed(rows)]).min()) - self.panel.origin - 1) <= 0:
                return made
            skipped = warning(
                "periods-skipped",
                "The model's history ends {n:period|periods} short of these rows. Give the rows between too.",
                n=gap,
            )
            said = text("made without the {n:period|periods} before the rows given", n=gap)
            return Predictions(with_note(made.table, str(said)), [skipped, *made.findings])
        own = note(
            "own-history",
            "The rows have no value of {target}, so the forecast starts from the study's latest data.",
            target=layout.target,
        )
        return replace(made, findings=[own, *made.findings])

    def forecast(self) -> Predictions:
        return self._from(self.panel, user_language())[1]

    def outlook(self, language: Language = "en") -> Outlook:
        """`language` is that of the notes in its files."""
        history, made = self._from(self.panel, language)
        return outlook_of(history, made, self.interval, self.thresholds, self.total, self.blend.calibration.together)

    def _from(self, panel: Panel, language: Language) -> tuple[History, Predictions]:
        """Periods that are older than its own latest ones have been filled in by now."""
        newest, layout = max(panel, self.panel, key=lambda each: each.origin), self.problem.layout
        panel = panel.until(min(panel.origin, layout.before_last(newest, self.incomplete)))
        late = max(panel.origin - layout.before_last(newest, self.late), 0)
        history = History(self.problem, panel.without_last(late) if late else panel)
        if not (panel.length and np.isfinite(history.panel.values).any() and history.seen.any()):
            raise DataError(
                text(
                    "No complete period has a usable value of '{target}' to forecast from.",
                    target=self.problem.layout.target,
                )
            )
        windows = coming_windows(history)
        (columns,) = forecast_columns([self.blend], windows, self.interval, self.thresholds)
        notes, findings = row_remarks(windows, columns["prediction"], late, language)
        table = forecast_table(windows, columns).assign(note=pd.array(notes.ravel(), "str"))
        doubts = [finding for finding in about_the_values(history) if finding.level != "note"]
        return history, Predictions(table, [*doubts, *findings])
