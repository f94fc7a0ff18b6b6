"""Joining the rows given to `predict` with the history that a forecaster holds."""

import numpy as np
import pandas as pd

from igarape.core.durations import Duration
from igarape.core.errors import DataError
from igarape.core.text import text
from igarape.data.prepare.spacing import Spacing
from igarape.kinds.forecast.panel import Layout, Panel, series_of
from igarape.kinds.forecast.periods import moments_of


def continued(layout: Layout, own: Panel, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows, with all else that their series held up to then. With no target, they only set `known` ones."""
    keys, measures = [*layout.groups, layout.time], [layout.target, *layout.past]
    rows = rows[layout.is_placed(rows)].filter(items=[*keys, *measures, *layout.known])
    if rows.empty:
        raise DataError(
            text(
                "No row has a value in '{time}' and in each `group` column, in a period that is forecast.",
                time=layout.time,
            )
        )
    _require_spacing(layout, rows)
    numbers = layout.numbers(rows)
    layout.refuse_repeats(rows, series_of(rows, layout.groups), numbers)
    given, earlier = rows.assign(**{layout.time: layout.periods.written(numbers)}), layout.rows(own)
    if layout.target in rows and (seen := rows[layout.target].notna().to_numpy()).any():
        earlier = earlier[np.isin(layout.cells(own, earlier)[0], layout.cells(own, rows)[0])]
        earlier.loc[layout.numbers(earlier) > numbers[seen].max(), measures] = np.nan
        earlier = earlier.dropna(subset=[*measures, *layout.known], how="all")
    elif not layout.known:
        raise DataError(
            text(
                "The rows have no value of '{target}'. To forecast from the study's data, give no file.",
                target=layout.target,
            )
        )
    return pd.concat([given, earlier]).groupby(keys, as_index=False).first() if len(earlier) else given


def _require_spacing(layout: Layout, rows: pd.DataFrame) -> None:
    moments, series = moments_of(rows[layout.time], layout.periods.form), series_of(rows, layout.groups)
    order = np.lexsort((moments, series))
    spacing = Spacing.of(moments[order], series[order], business_days=False)
    if (
        spacing.even
        and spacing.minutes
        and len(np.unique(moments)) > 3
        and spacing.minutes > 1.5 * layout.periods.minutes
    ):
        raise DataError(
            text(
                "The rows are {gap} apart, but the model's periods are {step}. Give rows like those that it was "
                "trained on.",
                gap=Duration.near(spacing.minutes).in_words(),
                step=layout.periods.step.in_words(),
            )
        )
