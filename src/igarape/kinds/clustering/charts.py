"""A clustering's figures and tables."""

import numpy as np
import pandas as pd

from igarape.core.arrays import sample
from igarape.core.chart import Chart, Grid, Histogram, Layer, Line, Points, Rule
from igarape.core.contract import Table
from igarape.core.text import Text, joined, text
from igarape.kinds.clustering.kmeans import means_by
from igarape.kinds.clustering.predictor import Clusters, nearest_centre
from igarape.ml.unsupervised.display import Plane, beside, principal_plane
from igarape.ml.unsupervised.space import Space

MOST_COLUMNS_SHOWN = 14
TRAIT = 0.5
"""Standard deviations from the overall mean, past which a column sets a cluster apart."""


def cluster_charts(clusters: Clusters, x: np.ndarray, members: np.ndarray) -> list[Chart]:
    space, names = clusters.space, _names(clusters.numbers)
    title, caption = text("The clusters"), text("Separate groups show as clouds of rows with gaps between them.")
    if x.shape[1] == 1:
        values = space.in_units(x)[:, 0]
        bars = [Histogram(values[members == at], name) for at, name in enumerate(names)]
        caption = text("Separate groups show as heaps of rows with gaps between them.")
        return [Chart("clusters", title, caption, bars, space.names[0], text("Rows"), leading=True)]
    flat = _plane(space, x)
    departures = _departures(x, members, len(names)).T
    telling = np.sort(np.argsort(-np.abs(np.nan_to_num(departures)).max(axis=1), kind="stable")[:MOST_COLUMNS_SHOWN])
    grid = Grid(
        departures[telling].clip(-3, 3),
        rows=[space.names[at] for at in telling],
        columns=[str(number) for number in clusters.numbers],
        diverging=True,
    )
    return [
        Chart(
            "clusters", title, caption, _scatter(flat, x, clusters.centres, names[members]), *flat.labels, leading=True
        ),
        Chart(
            "cluster_traits",
            text("What sets each cluster apart"),
            text("Blue is above the mean of all rows and orange is below it, in standard deviations, up to 3."),
            [grid],
            x_label=text("Cluster"),
            leading=True,
        ),
    ]


def other_k_chart(space: Space, x: np.ndarray, centres: np.ndarray, scores: dict[str, float]) -> Chart:
    """Show the rows as another number of clusters would divide them. `scores` are those of that division."""
    k, flat, members = len(centres), _plane(space, x), nearest_centre(x, centres)[0]
    return Chart(
        f"clusters_k{k}",
        text("The same rows in {k:cluster|clusters}", k=k),
        text(
            "With k = {k}, the inertia is {inertia} and the silhouette {silhouette:.2f}.",
            k=k,
            inertia=scores["inertia"],
            silhouette=scores.get("silhouette", np.nan),
        ),
        _scatter(flat, x, centres, _names(np.arange(1, k + 1))[members]),
        *flat.labels,
    )


def separating_columns(clusters: Clusters, x: np.ndarray, members: np.ndarray) -> list[str]:
    """Return up to three of the data's columns, by the share of their variance that lies between the clusters."""
    k = len(clusters.numbers)
    between = np.bincount(members, minlength=k) @ np.nan_to_num(_departures(x, members, k)) ** 2 / len(x)
    shares = pd.Series(between).groupby(clusters.space.origins, sort=False).max()
    return list(shares[(shares >= shares.max() / 2) & (shares > 1e-9)].nlargest(3).index)


def choice_charts(criteria: pd.DataFrame, k: int) -> list[Chart]:
    def curve(column: str) -> Line:
        return Line(criteria["k"], criteria[column], markers=True)

    def layers(*lines: Line) -> list[Layer]:
        return [*lines, Rule("x", k, text("Chosen"))]

    gap, error, axis = criteria["gap"], criteria["gap_error"], text("Number of clusters")
    return [
        Chart(
            "elbow",
            text("Inertia by number of clusters"),
            text("Inertia is the variation left within clusters. Past the elbow, one more cluster gains little."),
            layers(curve("inertia")),
            axis,
            text("Inertia"),
        ),
        Chart(
            "silhouette",
            text("Silhouette by number of clusters"),
            text("Near 1, rows are much closer to their own cluster than to the next. Near 0, clusters overlap."),
            layers(curve("silhouette")),
            axis,
            text("Silhouette"),
        ),
        Chart(
            "gap",
            text("Gap statistic by number of clusters"),
            text("Higher means tighter clusters than evenly spread data gives. The band is one standard error."),
            layers(Line(criteria["k"], gap, markers=True, band=(gap - error, gap + error))),
            axis,
            text("Gap statistic"),
        ),
    ]


def profiles(clusters: Clusters, rows: pd.DataFrame, x: np.ndarray, members: np.ndarray) -> Table:
    k = len(clusters.numbers)
    sizes = np.bincount(members, minlength=k)
    traits = [_traits(departures, clusters.space) for departures in _departures(x, members, k)]
    ours = pd.DataFrame(
        {
            "cluster": clusters.numbers,
            "rows": sizes,
            "percent": (100 * sizes / len(rows)).round(1),
            "traits": [each.say() for each in traits],
        }
    )
    typical = pd.DataFrame({name: _typical(rows[name], members) for name in clusters.inputs}).reindex(range(k))
    return Table(
        "profiles",
        beside(ours, typical),
        text("Cluster profiles"),
        text("Each cluster's mean in the data's units, or its most common value. Arrows mark what is high or low."),
        {
            "cluster": text("Cluster"),
            "rows": text("Rows"),
            "percent": text("% of rows"),
            "traits": text("Stands out by"),
        },
        {each.say(): each for each in traits},
    )


def choice_tables(criteria: pd.DataFrame, favoured: dict[str, int]) -> list[Table]:
    names = {
        "elbow": text("Elbow of inertia"),
        "distortion": text("Elbow of distortion"),
        "silhouette": text("Silhouette"),
        "gap": text("Gap statistic"),
        "aic": text("AIC"),
        "bic": text("BIC"),
    }
    return [
        Table(
            "choice_of_k",
            pd.DataFrame({"criterion": list(favoured), "clusters": list(favoured.values())}),
            text("How many clusters each criterion favours"),
            text("A criterion that names the most clusters tried has found no best number within the range."),
            {"criterion": text("Criterion"), "clusters": text("Clusters")},
            names,
        ),
        Table(
            "criteria",
            criteria.drop(columns="gap_error"),
            text("The criteria by number of clusters"),
            text("A higher silhouette or gap is better, and a lower AIC or BIC."),
            names | {"k": text("Clusters"), "inertia": text("Inertia"), "distortion": text("Distortion")},
        ),
    ]


def assignments(clusters: Clusters, rows: pd.DataFrame, members: np.ndarray, distances: np.ndarray) -> Table:
    ours = pd.DataFrame({"cluster": clusters.numbers[members], "distance": distances}, rows.index)
    return Table("assignments", beside(ours, rows))


def _names(numbers: np.ndarray) -> np.ndarray:
    return np.array([text("Cluster {n}", n=n) for n in numbers])


def _scatter(flat: Plane, x: np.ndarray, centres: np.ndarray, names: np.ndarray) -> list[Points]:
    """`names` has each row's cluster."""
    shown = sample(np.arange(len(x)), 2500, 0)
    return [
        Points(*flat.place(x[shown]), groups=names[shown].tolist()),
        Points(*flat.place(centres), label=text("Centres"), emphasis=True),
    ]


def _plane(space: Space, x: np.ndarray) -> Plane:
    """Two columns are shown in the data's units, and more through their first two principal components."""
    if x.shape[1] > 2:
        return principal_plane(x)
    return Plane(-space.offset / space.scale, np.diag(space.scale), (space.names[0], space.names[1]))


def _departures(x: np.ndarray, members: np.ndarray, k: int) -> np.ndarray:
    """Return how many standard deviations each cluster's mean is from the overall one; NaN for an empty cluster."""
    means, held, spread = np.full((k, x.shape[1]), np.nan), np.unique(members), x.std(axis=0)
    means[held] = means_by(members, x)[held]
    return (means - x.mean(axis=0)) / np.where(spread > 1e-12 * np.abs(x[0]), spread, np.inf)


def _traits(departures: np.ndarray, space: Space) -> Text:
    """A cluster is known by the categories that it has, not by the many that it lacks."""
    names, treatments = space.names, space.encoder.treatments
    category = np.array([treatments[origin]["encode"] == "onehot" for origin in space.origins])
    departures = np.where(category & (departures < 0), 0, departures)
    strongest = [at for at in np.argsort(-np.abs(departures), kind="stable")[:3] if abs(departures[at]) >= TRAIT]
    return joined(*(joined("↑" if departures[at] > 0 else "↓", names[at]) for at in strongest), by="; ")


def _typical(column: pd.Series, members: np.ndarray) -> pd.Series:
    if column.dtype.kind in "fiubM":
        return column.groupby(members).mean()
    shares = column.fillna("—").groupby(members).value_counts(normalize=True).groupby(level=0).head(1)
    return pd.Series({member: f"{value} ({share:.0%})" for (member, value), share in shares.items()}, dtype="str")
