"""Choosing, fitting and scoring k-means."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from igarape.errors import DataError
from igarape.findings import Finding, note, warning
from igarape.kinds.clustering import choosing, kmeans, views
from igarape.kinds.clustering.numbering import numbered
from igarape.kinds.clustering.predictor import Clusters, nearest_centre
from igarape.kinds.clustering.settings import ClusteringStudy
from igarape.kinds.contract import Baseline, Candidate, Evaluation, Fit, Predictor, Training
from igarape.text import Text, text
from igarape.unlabelled.method import DescriptiveMethod, finite, training_matrix
from igarape.unlabelled.space import Space

STABLE = 0.75
"""An adjusted Rand index under which resampling has rearranged the clusters, not just their borders."""
TINY_SHARE = 0.005


class Clustering(DescriptiveMethod[ClusteringStudy]):
    def train(self, study: ClusteringStudy, training: Training) -> Fit:
        space, x = training_matrix(training)
        training.progress("Comparing numbers of clusters")
        judged = choosing.deciding(x) if study.k == "auto" else x
        # On samples this small, threads spend longer waiting for each other than working.
        with threadpool_limits(1):
            criteria = choosing.criteria(judged, study.max_k, study.restarts, study.seed)
        favoured = choosing.favourites(criteria)
        k = _chosen(study, judged, criteria, favoured)
        training.progress(f"Fitting {k} clusters")
        clusters, renamed = numbered(space, _centres(x, k, study), x, training.previous())
        scores = criteria.drop(columns=["k", "gap_error"])
        return Fit(
            "kmeans",
            clusters,
            params={"k": k, "chosen_by": "study" if isinstance(study.k, int) else study.k, "restarts": study.restarts},
            candidates=[
                Candidate(f"k={n}", {"k": n}, finite(row)) for n, row in enumerate(scores.to_dict("records"), 1)
            ],
            details={"criteria": criteria.to_dict("list"), "favoured": favoured},
            findings=[*_at_the_limit(study, k), *_by_quantities(judged is not x), *renamed],
        )

    def evaluate(self, study: ClusteringStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        clusters = fit.predictor
        assert isinstance(clusters, Clusters)
        space, k = clusters.space, len(clusters.centres)
        x = space.matrix(test)
        seen = x if study.split_method == "none" else space.matrix(train)
        members, distances = nearest_centre(x, clusters.centres)
        metrics = _metrics(x, clusters, distances, study.seed)
        whole = nearest_centre(x, seen.mean(axis=0, keepdims=True))[1]
        baselines = [
            Baseline(text("One cluster"), {"inertia": float(whole @ whole), "distortion": float(whole.mean())})
        ]
        separated = False
        if "silhouette" in metrics:
            with threadpool_limits(1):
                chance = kmeans.chance_silhouettes(x, space.origins, k, study.seed)
                metrics["stability"] = kmeans.stability(seen, clusters.centres, study.seed)
            if np.isfinite(chance).all():
                baselines.insert(0, Baseline(text("Evenly spread data"), {"silhouette": float(chance.mean())}))
                separated = bool(metrics["silhouette"] > chance.mean() + max(2 * chance.std(ddof=1), 0.02))
        criteria, favoured = pd.DataFrame(fit.details["criteria"]), fit.details["favoured"]
        return Evaluation(
            answer=_answer(study, metrics, baselines, separated, favoured, len(test), space),
            headline="silhouette" if "silhouette" in baselines[0].metrics else "inertia",
            metrics=metrics,
            baselines=baselines,
            beats_baseline=separated,
            charts=[*views.cluster_charts(clusters, x, members), *views.choice_charts(criteria, k)],
            tables=[
                views.profiles(clusters, test, x, members),
                *views.choice_tables(criteria, favoured),
                views.assignments(clusters, test, members, distances),
            ],
            findings=_doubts(clusters, seen, metrics),
        )

    def score(self, study: ClusteringStudy, predictor: Predictor, rows: pd.DataFrame) -> dict[str, float]:
        assert isinstance(predictor, Clusters)
        x = predictor.space.matrix(rows)
        return _metrics(x, predictor, nearest_centre(x, predictor.centres)[1], study.seed)


def _chosen(study: ClusteringStudy, x: np.ndarray, criteria: pd.DataFrame, favoured: dict[str, int]) -> int:
    if isinstance(study.k, int):
        return study.k
    if study.k != "auto":
        return favoured[study.k]
    if kmeans.indicators(x).any():
        return choosing.first_peak(criteria, favoured["elbow"])
    return choosing.elected(criteria, favoured)


def _centres(x: np.ndarray, k: int, study: ClusteringStudy) -> np.ndarray:
    if k <= len(x) and len(centres := kmeans.fit_centres(x, k, study.restarts, study.seed)) == k:
        return centres
    distinct = len(np.unique(x, axis=0))
    raise DataError(f"k: {k} clusters cannot be made of {distinct:,} distinct rows. Lower 'k', or set 'k: auto'.")


def _at_the_limit(study: ClusteringStudy, k: int) -> list[Finding]:
    if isinstance(study.k, int) or k < study.max_k:
        return []
    return [
        warning("k-at-limit", "The choice fell on {k}, the most clusters tried. Raise 'max_k' to look further.", k=k)
    ]


def _by_quantities(narrowed: bool) -> list[Finding]:
    said = note("k-by-quantities", "The criteria for k looked at the numeric columns alone. The clusters use them all.")
    return [said] if narrowed else []


def _metrics(x: np.ndarray, clusters: Clusters, distances: np.ndarray, seed: int) -> dict[str, float]:
    return finite(
        {
            "k": len(clusters.centres),
            "silhouette": kmeans.sampled_silhouette(x, clusters.centres, seed),
            "inertia": distances @ distances,
            "distortion": distances.mean(),
        }
    )


def _answer(
    study: ClusteringStudy,
    metrics: dict[str, float],
    baselines: list[Baseline],
    separated: bool,
    favoured: dict[str, int],
    rows: int,
    space: Space,
) -> list[Text]:
    k, total = int(metrics["k"]), baselines[-1].metrics["inertia"]
    answer = [
        text(
            "By {columns}, {rows:row|rows} fall into {k:cluster|clusters}, explaining {share:.0%} of the variation.",
            columns=list(space.inputs),
            rows=rows,
            k=k,
            share=1 - metrics["inertia"] / total if total else 0.0,
        )
    ]
    if "silhouette" in baselines[0].metrics:
        both = {"ours": metrics["silhouette"], "chance": baselines[0].metrics["silhouette"]}
        if separated:
            answer.append(
                text(
                    "The silhouette is {ours:.2f} out of 1, better than the {chance:.2f} of data with no groups.",
                    **both,
                )
            )
        else:
            answer.insert(
                0,
                text(
                    "These clusters may be mere slices of one cloud: the silhouette is {ours:.2f} out of 1, "
                    "and data with no groups gives {chance:.2f}.",
                    **both,
                ),
            )
    agreeing = {"agree": list(favoured.values()).count(k), "criteria": len(favoured), "k": k}
    if isinstance(study.k, int):
        answer.append(text("The study sets k = {k}, the choice of {agree} of the {criteria} criteria.", **agreeing))
    else:
        answer.append(text("k = {k} is the choice of {agree} of the {criteria} criteria.", **agreeing))
    return answer


def _doubts(clusters: Clusters, seen: np.ndarray, metrics: dict[str, float]) -> list[Finding]:
    findings = []
    if "silhouette" not in metrics:
        findings.append(
            note("no-silhouette", "There is no silhouette: the scored rows are in one cluster, or each in its own.")
        )
    if metrics.get("stability", 1) < STABLE:
        findings.append(
            warning(
                "clusters-unstable",
                "The clusters change when the rows are resampled (stability {stability:.2f} out of 1). Read little "
                "into their borders.",
                stability=metrics["stability"],
            )
        )
    sizes = np.bincount(nearest_centre(seen, clusters.centres)[0], minlength=len(clusters.centres))
    if (tiny := (sizes == 1) | (sizes < min(TINY_SHARE, 0.1 / len(sizes)) * len(seen))).any():
        findings.append(
            warning(
                "clusters-tiny",
                "Some clusters hold very few rows, and may be outliers rather than groups: {numbers}. Look at those "
                "rows, and take the logarithm of skewed columns.",
                numbers=clusters.numbers[tiny],
            )
        )
    return findings


METHOD = Clustering()
