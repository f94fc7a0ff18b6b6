"""Choosing, fitting and scoring k-means."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from igarape.core.brief import Brief
from igarape.core.contract import CandidateScores, Evaluation, Fit, Training
from igarape.core.errors import DataError
from igarape.core.findings import Finding, note, warning
from igarape.core.text import Text, joined, text
from igarape.data.columns.values import is_ticks
from igarape.kinds.clustering import charts, choosing, kmeans
from igarape.kinds.clustering.models import CentresModel
from igarape.kinds.clustering.numbering import numbered
from igarape.kinds.clustering.predictor import Clusters, nearest_centre
from igarape.kinds.clustering.settings import ClusteringStudy
from igarape.ml.baselines import Baseline, against_baselines
from igarape.ml.metrics import metrics_of
from igarape.ml.outcomes import Outcomes, scores
from igarape.ml.plain_words import how_it_works, model_name, with_statistics
from igarape.ml.preprocessing.fit import Treatments, own_treatment
from igarape.ml.registry import listed_models
from igarape.ml.selection import Candidate, Trial, select
from igarape.ml.unsupervised.method import DescriptiveMethod, training_matrix

STABLE = 0.75
"""An adjusted Rand index under which resampling has rearranged the clusters, not just their borders."""
TINY_SHARE = 0.005
OTHER_KS_SHOWN = 4
"""Of the numbers of clusters that were tried, so many around the chosen one are drawn too."""

RARE = 0.1


class Clustering(DescriptiveMethod[ClusteringStudy]):
    def adjusted(self, study: ClusteringStudy, train: pd.DataFrame, treatments: Treatments) -> Treatments:
        """A rare yes or no stays 0 or 1, as a category does. As a z-score, it would take a cluster for itself."""
        return {
            name: how | {"scale": "none"}
            for name, how in treatments.items()
            if how["encode"] == "number" and is_ticks(train[name]) and abs(train[name].mean() - 0.5) > 0.5 - RARE
            if not (study.treatment.scale or own_treatment(study, name).scale)
        }

    def train(self, study: ClusteringStudy, training: Training) -> Fit:
        space, x = training_matrix(training)
        judged = choosing.deciding(x) if study.k == "auto" else x

        def validate(candidate: Candidate) -> Trial:
            criteria = choosing.criteria(candidate.model, judged, study.max_k, study.restarts, study.seed)
            centres = _centres(candidate.model, x, _chosen(study, judged, criteria), study)
            return Trial(candidate, scores("clustering", _outcomes(x, centres, study.seed)), (centres, criteria))

        models = listed_models("clustering", study.models, x)
        best = select(models, validate, metrics_of("clustering")["silhouette"], training.progress).best()
        centres, criteria = best.result
        clusters, renamed = numbered(space, centres, x, training.previous())
        by_k = criteria.drop(columns="gap_error").set_index("k").to_dict("index")
        return Fit(
            best.candidate.name,
            clusters,
            params={
                "k": len(centres),
                "chosen_by": "study" if isinstance(study.k, int) else study.k,
                "restarts": study.restarts,
            },
            candidates=[CandidateScores(f"k={k}", {"k": k}, row) for k, row in by_k.items()],
            details={
                "criteria": criteria.to_dict("list"),
                "other_centres": _other_centres(best.candidate.model, x, len(centres), len(criteria), study),
            },
            findings=[*_about_k(study, len(centres), narrowed=judged is not x), *renamed],
        )

    def evaluate(self, study: ClusteringStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        clusters: Clusters = fit.predictor
        space, k = clusters.space, len(clusters.centres)
        x = space.matrix(test)
        seen = x if study.split_method == "none" else space.matrix(train)
        members, distances = nearest_centre(x, clusters.centres)
        ours, whole = (
            dict(_outcomes(x, clusters.centres, study.seed).given),
            nearest_centre(x, seen.mean(axis=0)[None])[1],
        )
        baselines = [Baseline(text("One cluster"), [Outcomes(given={"inertia": whole @ whole, "distortion": whole})])]
        if np.isfinite(ours["silhouette"]):
            chance = kmeans.chance_silhouettes(x, space.origins, k, study.seed)
            ours["stability"] = kmeans.stability(seen, clusters.centres, study.seed)
            margin = max(2 * chance.std(ddof=1), 0.02)
            baselines += [
                Baseline(text("Evenly spread data"), [Outcomes(given={"silhouette": chance})], margin)
            ] * bool(np.isfinite(chance).all())
        evaluation, _ = against_baselines(
            "clustering", [Outcomes(given=ours)], baselines, ["silhouette", "inertia"], seed=study.seed, held_out=False
        )
        criteria = pd.DataFrame(fit.details["criteria"])
        favoured, explained = (
            choosing.favourites(criteria),
            1 - ours["inertia"] / (whole @ whole) if whole.any() else 0.0,
        )
        return with_statistics(evaluation, _agreement(study, k, list(favoured.values()))).extended(
            list(_account(evaluation, list(space.inputs), len(test), explained)),
            _brief(fit, x, members),
            *charts.cluster_charts(clusters, x, members),
            *charts.choice_charts(criteria, k),
            *(
                charts.other_k_chart(space, x, centres, scores("clustering", _outcomes(x, centres, study.seed)))
                for centres in fit.details["other_centres"]
            ),
            charts.profiles(clusters, test, x, members),
            *charts.choice_tables(criteria, favoured),
            charts.assignments(clusters, test, members, distances),
            *_doubts(clusters, seen, evaluation.metrics),
        )

    def score(self, study: ClusteringStudy, predictor: Clusters, rows: pd.DataFrame) -> dict[str, float]:
        return scores("clustering", _outcomes(predictor.space.matrix(rows), predictor.centres, study.seed))


def _chosen(study: ClusteringStudy, x: np.ndarray, criteria: pd.DataFrame) -> int:
    favoured = choosing.favourites(criteria)
    if isinstance(study.k, int):
        return study.k
    if study.k != "auto":
        return favoured[study.k]
    if kmeans.indicators(x).any():
        return choosing.first_peak(criteria, favoured["elbow"])
    return choosing.elected(criteria, favoured)


def _centres(model: CentresModel, x: np.ndarray, k: int, study: ClusteringStudy) -> np.ndarray:
    if k <= len(x) and len(centres := model.fit(x, k, study.restarts, study.seed)) == k:
        return centres
    distinct = len(np.unique(x, axis=0))
    raise DataError(
        text(
            "k: {k} clusters cannot be made of {distinct:,} distinct rows. Lower 'k', or set 'k: auto'.",
            k=k,
            distinct=distinct,
        )
    )


def _other_centres(model: CentresModel, x: np.ndarray, k: int, tried: int, study: ClusteringStudy) -> list[np.ndarray]:
    """Return the centres for the numbers of clusters nearest to `k`, from 2 to `tried`. Only small tables get them."""
    if len(x) > kmeans.SILHOUETTE_ROWS or x.shape[1] < 2:
        return []
    others = sorted((other for other in range(2, tried + 1) if other != k), key=lambda other: abs(other - k))
    found = {other: model.fit(x, other, study.restarts, study.seed) for other in sorted(others[:OTHER_KS_SHOWN])}
    return [centres for other, centres in found.items() if len(centres) == other]


def _about_k(study: ClusteringStudy, k: int, *, narrowed: bool) -> Iterator[Finding]:
    if not isinstance(study.k, int) and k >= study.max_k:
        yield warning(
            "k-at-limit", "The choice fell on {k}, the most clusters tried. Raise 'max_k' to look further.", k=k
        )
    if narrowed:
        yield note(
            "k-by-quantities", "The criteria for k looked at the numeric columns alone. The clusters use them all."
        )


def _outcomes(x: np.ndarray, centres: np.ndarray, seed: int) -> Outcomes:
    distances, silhouette = nearest_centre(x, centres)[1], kmeans.sampled_silhouette(x, centres, seed)
    return Outcomes(
        given={"k": len(centres), "silhouette": silhouette, "inertia": distances @ distances, "distortion": distances}
    )


def _account(evaluation: Evaluation, columns: list[str], rows: int, explained: float) -> Iterator[Text]:
    k = int(evaluation.metrics["k"])
    if not evaluation.beats_baseline and k > 1:
        yield text("These clusters may be mere slices of one cloud.")
    yield text(
        "By {columns}, {rows:row|rows} fall into {k:cluster|clusters}, explaining {share:.0%} of the variation.",
        columns=columns,
        rows=rows,
        k=k,
        share=explained,
    )


def _agreement(study: ClusteringStudy, k: int, favoured: list[int]) -> Text:
    agreeing = {"agree": favoured.count(k), "criteria": len(favoured), "k": k}
    if isinstance(study.k, int):
        return text("The study sets k = {k}, the choice of {agree} of the {criteria} criteria.", **agreeing)
    return text("k = {k} is the choice of {agree} of the {criteria} criteria.", **agreeing)


def _brief(fit: Fit, x: np.ndarray, members: np.ndarray) -> Brief:
    clusters, about = fit.predictor, [how_it_works("clustering", fit.name)]
    k = len(clusters.numbers)
    if len(clusters.inputs) > 1 and (columns := charts.separating_columns(clusters, x, members)):
        about.append(text("The clusters differ most in {columns}.", columns=columns))
    if k > 1:
        shares = np.bincount(members, minlength=k) / len(x)
        sizes = {"most": shares.max(), "least": shares.min()}
        about.append(text("The largest holds {most:.0%} of the rows, and the smallest {least:.0%}.", **sizes))
    meaning = text("groups of similar rows") if k > 1 else text("group, which holds all the rows")
    return Brief(joined(k), meaning, model_name("clustering", fit.name), about)


def _doubts(clusters: Clusters, seen: np.ndarray, metrics: dict[str, float]) -> Iterator[Finding]:
    if "silhouette" not in metrics:
        yield note("no-silhouette", "There is no silhouette: the scored rows are in one cluster, or each in its own.")
    if metrics.get("stability", 1) < STABLE:
        yield warning(
            "clusters-unstable",
            "The clusters change when the rows are resampled (stability {stability:.2f} out of 1). Read little "
            "into their borders.",
            stability=metrics["stability"],
        )
    sizes = np.bincount(nearest_centre(seen, clusters.centres)[0], minlength=len(clusters.centres))
    if (tiny := (sizes == 1) | (sizes < min(TINY_SHARE, 0.1 / len(sizes)) * len(seen))).any():
        yield warning(
            "clusters-tiny",
            "Some clusters hold very few rows, and may be outliers rather than groups: {numbers}. Look at those "
            "rows, and take the logarithm of skewed columns.",
            numbers=clusters.numbers[tiny],
        )


METHOD = Clustering()
