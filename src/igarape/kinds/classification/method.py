"""What is particular to predicting a class."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from igarape.core.contract import Evaluation, Split
from igarape.core.errors import StudyError, listed
from igarape.core.findings import Finding, note, warning
from igarape.core.spellings import fold
from igarape.core.text import Text, cell, quantity, text
from igarape.data.columns.labels import keeps_spellings
from igarape.data.splitting.split import split_rows
from igarape.kinds.classification.charts import charts
from igarape.kinds.classification.classes import count_classes, find_class, learn_classes
from igarape.kinds.classification.predictor import Classifier
from igarape.kinds.classification.settings import ClassificationStudy
from igarape.kinds.classification.tables import by_class, class_table, confusion, confusion_table
from igarape.ml.supervised.choosing import Choice
from igarape.ml.supervised.method import SupervisedMethod
from igarape.ml.supervised.predictor import SupervisedPredictor
from igarape.ml.supervised.scoring import Scored, tested_rows
from igarape.ml.supervised.target import Target
from igarape.ml.thresholds import best_threshold


class Classification(SupervisedMethod[ClassificationStudy]):
    def split(self, study: ClassificationStudy, table: pd.DataFrame) -> Split:
        count_classes(table[study.target])
        return split_rows(table, study, classes=table[study.target])

    def target(self, study: ClassificationStudy, rows: pd.DataFrame) -> Target:
        target = learn_classes(rows[study.target], study.positive)
        target.exact = keeps_spellings(study.target, study)
        if study.threshold is not None and target.positive is None:
            raise StudyError(
                text(
                    "threshold: it needs two classes, but '{target}' has {names}. Take it out, or use class_weight to "
                    "favour a class.",
                    target=study.target,
                    names=listed(target.names),
                )
            )
        return target if isinstance(study.threshold, str) else replace(target, threshold=study.threshold)

    def class_weights(self, study: ClassificationStudy, rows: pd.DataFrame, target: Target) -> np.ndarray | None:
        if study.class_weight is None:
            return None
        if study.class_weight == "balanced":
            return len(rows) / (len(target.labels) * np.bincount(target.actual(rows)))
        weights = np.ones(len(target.labels))
        for name, weight in study.class_weight.items():
            weights[find_class(name, target.labels, "class_weight")] = weight
        return weights

    def calibrate(
        self, study: ClassificationStudy, predictor: SupervisedPredictor, choice: Choice, rows: pd.DataFrame
    ) -> tuple[Classifier, list[Finding]]:
        classifier, target = Classifier(**vars(predictor)), predictor.target
        findings = list(_about_classes(study, target))
        if not isinstance(study.threshold, str):
            return classifier, findings
        real = choice.actual == target.positive
        if real.all() or not real.any():
            untuned = warning("threshold", "The validation rows lack a class, so the threshold was not tuned.")
            return classifier, [*findings, untuned]
        threshold, _ = best_threshold(real, choice.estimate[:, target.positive], study.threshold, floor=0)
        tuned = note(
            "threshold",
            "{label} is predicted from a probability of {threshold:.3f}, tuned on the training rows' folds.",
            label=target.shown[target.positive or 0],
            threshold=threshold,
        )
        return replace(classifier, target=replace(target, threshold=threshold)), [*findings, tuned]

    def headline(self, study: ClassificationStudy, target: Target) -> list[str]:
        return [study.metric or ("accuracy" if target.positive is None else "roc_auc"), "accuracy"]

    def describe(self, study: ClassificationStudy, scored: Scored, train: pd.DataFrame) -> Evaluation:
        target, evaluation = scored.predictor.target, scored.evaluation
        counts = confusion(scored)
        low, high = evaluation.intervals.get("accuracy", (0, 0))
        within = (100 * low, 100 * high)
        surest = max(evaluation.baselines, key=lambda each: each.metrics["accuracy"])
        result = [
            text(
                "On {rows}, it was right {ours}% of the time; the strongest baseline ({baseline}) was right "
                "{naive}% of the time.",
                baseline=surest.name,
                rows=tested_rows(study, len(scored.rows)),
                ours=quantity(100 * evaluation.metrics["accuracy"], within=within),
                naive=quantity(100 * surest.metrics["accuracy"], within=within),
            ),
            *_about_one_class(target, counts),
        ]
        tables = [confusion_table(counts), class_table(counts, target, train)]
        return evaluation.extended(
            result, *charts(study, scored, counts, train), *tables, *_never_predicted(target, counts)
        )

    def big_number(self, study: ClassificationStudy, scored: Scored) -> tuple[Text, Text]:
        """The balanced accuracy: always answering the commonest class gets no more by it than guessing does."""
        recalls = by_class(confusion(scored))["recall"].dropna()
        share = float(recalls.mean())
        figure = text("{share:.0%}", share=share if share == 1 else min(share, 0.99))  # 100% means no mistake.
        if len(recalls) == 1:
            only = cell(study.target, recalls.index[0])
            return figure, text("right answers, but every test row was “{label}”", label=only)
        chance = 1 / len(recalls)
        return figure, text(
            "right answers, with each class counting the same; guessing gets {chance:.0%}", chance=chance
        )


def _about_classes(study: ClassificationStudy, target: Target) -> Iterator[Finding]:
    if target.positive is not None and study.positive is None:
        yield note(
            "positive-class",
            "Precision, recall and F1 take {label} as the positive class. To change it, set positive.",
            label=target.shown[target.positive],
        )
    elif target.positive is None and study.positive is not None:
        yield warning(
            "positive-class",
            "positive has no effect with {n} classes: precision, recall and F1 are means over all of them.",
            n=len(target.labels),
        )
    if study.class_weight:
        yield note(
            "class-weight", "With class_weight, the probabilities overstate how likely the favoured classes are."
        )
    folded = pd.Series([fold(name) for name in target.names])
    alike = [name for name, twice in zip(target.names, folded.duplicated(keep=False), strict=True) if twice]
    if alike and not target.exact:
        yield warning(
            "classes-alike",
            "These classes differ only in case or spacing, and were kept apart: {classes}. If they are one, map them "
            "under prepare.",
            classes=alike,
        )


def _about_one_class(target: Target, counts: pd.DataFrame) -> Iterator[Text]:
    """Speak of the positive class or, among more than two, of the one whose misses the overall accuracy hides."""
    classes = by_class(counts)
    name = classes["recall"].idxmin() if target.positive is None else target.names[target.positive]
    hits, real, said = classes.loc[name, ["hits", "test", "said"]].astype(int)
    facts = {"target": target.column, "label": cell(target.column, name), "hits": hits, "real": real}
    if target.positive is None and hits < real:
        yield text("It did worst where {target} is “{label}”, finding {hits} of the {real:row|rows}.", **facts)
    elif target.positive is not None and real:
        yield text(
            "It found {hits} of the {real:row|rows} where {target} is “{label}”, and raised {alarms:false alarm|false "
            "alarms}.",
            alarms=said - hits,
            **facts,
        )


def _never_predicted(target: Target, counts: pd.DataFrame) -> Iterator[Finding]:
    if never := [name for name in counts.columns if counts.loc[name].sum() and not counts[name].sum()]:
        yield warning(
            "never-predicted",
            "The model never predicted {classes} in the test rows. For a rare class, try class_weight or, with two "
            "classes, threshold.",
            classes=[cell(target.column, name) for name in never],
        )


METHOD = Classification()
