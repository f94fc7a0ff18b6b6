"""A PCA's figures and tables."""

import numpy as np
import pandas as pd

from igarape.core.chart import Chart, Grid, Histogram, Line, Points, Rule
from igarape.core.contract import Table
from igarape.core.text import text
from igarape.kinds.pca.predictor import Components
from igarape.ml.plain_words import column_words
from igarape.ml.unsupervised.display import beside, component_label

MOST_COLUMNS_SHOWN = 20
MOST_COMPONENTS_SHOWN = 10
MOST_COVARIANCE_COLUMNS = 500
"""Past this the matrix, which grows with the square of the columns, is not stored."""


def charts(components: Components, coordinates: np.ndarray, errors: np.ndarray, chance: np.ndarray) -> list[Chart]:
    count, shares = len(components.axes), components.shares
    shown = slice(max(2 * count, 20))
    numbers, percent, few = np.arange(1, len(shares) + 1)[shown], 100 * shares[shown], max(2 * count, 20) <= 40
    kept = Rule("x", count, text("Last one kept"))
    figures = [
        Chart(
            "scree",
            text("Variation held by each component"),
            text("Components above the dashed curve hold more than they would if the columns were unrelated."),
            [
                Line(numbers, percent, text("This data"), markers=few),
                Line(numbers, 100 * chance[shown], text("Unrelated columns"), guide=True),
                kept,
            ],
            text("Component"),
            text("% of the variation"),
        ),
        Chart(
            "cumulative_variance",
            text("Variation kept by the first components together"),
            text("What is missing from 100% is lost when the rows are rebuilt from that many components."),
            [Line(numbers, np.cumsum(percent), markers=few), kept],
            text("Components"),
            text("% of the variation"),
            leading=True,
        ),
        _loadings(components),
        _projection(coordinates, shares),
    ]
    if count < len(components.mean):
        figures.append(
            Chart(
                "reconstruction_error",
                text("How well each row is rebuilt"),
                text("Rows far to the right do not follow the pattern of the others."),
                [Histogram(errors)],
                text("Reconstruction error"),
                text("Rows"),
            )
        )
    return figures


def _loadings(components: Components) -> Chart:
    weights = components.axes[:MOST_COMPONENTS_SHOWN].T
    importance = weights**2 @ components.shares[: weights.shape[1]]
    shown = np.sort(np.argsort(-importance, kind="stable")[:MOST_COLUMNS_SHOWN])
    names, numbers = [components.space.names[at] for at in shown], [str(n + 1) for n in range(weights.shape[1])]
    return Chart(
        "loadings",
        text("What each component is made of"),
        text("Blue columns raise a component and orange ones lower it. Pale ones hardly count."),
        [Grid(weights[shown], names, numbers, diverging=True)],
        text("Component"),
    )


def _projection(coordinates: np.ndarray, shares: np.ndarray) -> Chart:
    title, caption = text("The rows along the first components"), text("Rows that are alike lie close together.")
    first = component_label(1, shares[0])
    if coordinates.shape[1] == 1:
        caption = text("Each bar counts the rows at that place along the only component.")
        return Chart("projection", title, caption, [Histogram(coordinates[:, 0])], first, text("Rows"), leading=True)
    return Chart(
        "projection",
        title,
        caption,
        [Points(*coordinates[:, :2].T)],
        first,
        component_label(2, shares[1]),
        leading=True,
    )


def tables(
    components: Components, seen: np.ndarray, rows: pd.DataFrame, coordinates: np.ndarray, errors: np.ndarray
) -> list[Table]:
    names, percent = components.space.names, 100 * components.shares
    headers = {name: text("Component {n}", n=n) for n, name in enumerate(components.names, 1)}
    columns = pd.DataFrame({"column": names})
    eigenvalues = {
        "component": np.arange(1, len(percent) + 1),
        "eigenvalue": components.eigenvalues,
        "percent": percent,
        "cumulative_percent": np.cumsum(percent),
    }
    projection = pd.DataFrame(coordinates, rows.index, components.names).assign(reconstruction_error=errors)
    found = [
        Table(
            "eigenvalues",
            pd.DataFrame(eigenvalues),
            text("Eigenvalues"),
            text("An eigenvalue is the variance along its component."),
            {
                "component": text("Component"),
                "eigenvalue": text("Eigenvalue"),
                "percent": text("% of the variation"),
                "cumulative_percent": text("Cumulative %"),
            },
        ),
        Table(
            "loadings",
            beside(columns, pd.DataFrame(components.axes.T, columns=components.names)),
            text("Loadings"),
            text(
                "A component is the sum of the scaled, centred columns times these weights, whose squares add up to 1."
            ),
            {"column": text("Column"), **headers},
            column_words(names),
        ),
        Table("projection", beside(projection, rows)),
    ]
    if len(names) <= MOST_COVARIANCE_COLUMNS:
        found.append(
            Table(
                "covariance",
                beside(columns, pd.DataFrame(np.atleast_2d(np.cov(seen, rowvar=False)), columns=names)),
                text("Covariance matrix") if len(names) <= MOST_COLUMNS_SHOWN else None,
                text("Of the scaled columns. The components are its eigenvectors."),
                {"column": text("Column")},
                column_words(names),
            )
        )
    return found
