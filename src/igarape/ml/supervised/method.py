"""The work that regression and classification share. Each kind supplies its target, predictor and figures."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from igarape.core.brief import Brief
from igarape.core.contract import Evaluation, Features, Fit, Losses, Method, Training
from igarape.core.findings import Finding, note, warning
from igarape.core.text import Text, text
from igarape.core.threads import idle_cores
from igarape.ml.leaks.columns import leaks, overlaps
from igarape.ml.leaks.hidden_groups import hidden_groups
from igarape.ml.outcomes import brier_scale
from igarape.ml.parallel import quietly, run_all
from igarape.ml.preprocessing.blanks import marking_blanks
from igarape.ml.preprocessing.fit import fit_features
from igarape.ml.registry import REGISTRY
from igarape.ml.selection import Candidate, CannotFit
from igarape.ml.supervised.choosing import Choice, choose
from igarape.ml.supervised.earlier_outcomes import earlier_outcomes
from igarape.ml.supervised.estimators.gradient_descent import Diverged
from igarape.ml.supervised.explaining import explain
from igarape.ml.supervised.fitting import Labelled, Setup, fit
from igarape.ml.supervised.marginals import marginals_of
from igarape.ml.supervised.naive import Naive, learn_baselines
from igarape.ml.supervised.names import model_in_words
from igarape.ml.supervised.pipeline import Blend
from igarape.ml.supervised.predictor import SupervisedPredictor
from igarape.ml.supervised.scoring import Scored, score_rows, subject
from igarape.ml.supervised.settings import SupervisedStudy
from igarape.ml.supervised.target import Target
from igarape.ml.supervised.training_rows import TrainingRows

S = TypeVar("S", bound=SupervisedStudy)
MOST_CURVES = 8


class SupervisedMethod(Method[S]):
    @abstractmethod
    def target(self, study: S, rows: pd.DataFrame) -> Target:
        """Learn the target from the training rows, refusing one that cannot be predicted."""

    @abstractmethod
    def calibrate(
        self, study: S, predictor: SupervisedPredictor, choice: Choice, rows: pd.DataFrame
    ) -> tuple[Any, list[Finding]]:
        """Return the kind's predictor, with what it learns from the winner's estimates of the validation rows."""

    @abstractmethod
    def headline(self, study: S, target: Target) -> list[str]:
        """Return metrics in order of preference. The first that the test rows define is the headline."""

    @abstractmethod
    def describe(self, study: S, scored: Scored, train: pd.DataFrame) -> Evaluation:
        """Add the kind's own sentences, figures, tables and findings to `scored.evaluation`."""

    @abstractmethod
    def big_number(self, study: S, scored: Scored) -> tuple[Text, Text]:
        """Return the number that leads the report's first page, and what it means."""

    def recalibrate(self, study: S, refitted: Any, fit: Fit, rows: pd.DataFrame) -> Any:
        """Return the refitted predictor, with what it learns from the validation and test rows among `rows`."""
        return refitted

    def class_weights(self, study: S, rows: pd.DataFrame, target: Target) -> np.ndarray | None:
        return None

    def features(self, study: S, train: pd.DataFrame, test: pd.DataFrame) -> Features:
        return fit_features(study, train, test, adjust=partial(marking_blanks, study, train))

    def train(self, study: S, training: Training) -> Fit:
        rows, encoder = training.rows, training.transformer
        target = self.target(study, rows)
        baselines = _baselines(study, rows, target)
        setup, labelled = self._setup(study, rows, target, encoder), Labelled(rows, target.actual(rows))
        with quietly():
            choice = choose(study, training, target, setup)
            training.progress(str(text("fitting {model}", model=choice.name)))
            blend = _fit_blend(choice.winners, choice.weights, setup, labelled)
            blend = replace(blend, fold_fits=choice.fold_fits, powers=choice.powers, limits=target.limits)
            curves = _cost_curves(choice, blend, setup, labelled)
            plain = SupervisedPredictor(
                target, encoder, blend, baselines, _training_rows(study, rows, encoder), marginals_of(rows, encoder)
            )
            predictor, findings = self.calibrate(study, plain, choice, rows)
        findings += leaks(rows, encoder.columns, target.column, bool(target.labels), study=study)
        findings += overlaps(encoder.columns, study)
        findings += hidden_groups(rows, encoder.columns, labelled.actual, bool(target.labels), study)
        return Fit(
            choice.name,
            predictor,
            params=choice.winners[0].params if len(choice.winners) == 1 else choice.candidates[0].params,
            candidates=choice.candidates,
            curves=curves,
            details={
                "winners": [[candidate.model.name, candidate.params] for candidate in choice.winners],
                "fitted_on": len(rows),
                "validated": choice.rows.index.to_numpy(np.int64),
                "estimates": choice.estimates,
                "roc": choice.roc,
                "tried": [[each.model.name, each.params, list(each.varied)] for each in choice.tried],
            },
            findings=[*findings, *choice.findings, *_fit_findings(choice.winners, blend)],
        )

    def refit(self, study: S, fit: Fit, training: Training) -> SupervisedPredictor | None:
        if not study.refits:
            return None
        rows, first = training.rows, fit.predictor
        if first.target.threshold is not None and getattr(study, "threshold", None):  # It needs two classes.
            rows = rows[first.target.codes(rows[study.target]) < len(first.target.labels)]
        target, wider = first.target, self.target(study, rows)
        target = wider if wider.labels != target.labels else replace(target, limits=wider.limits)
        encoder = clone(first.encoder).fit(rows)
        setup, labelled = self._setup(study, rows, target, encoder), Labelled(rows, target.actual(rows))
        with quietly():
            blend = _fit_blend(winners_of(study, fit), first.blend.weights, setup, labelled)
        refitted = replace(
            first,
            target=target,
            encoder=encoder,
            blend=replace(blend, limits=target.limits, powers=first.blend.powers),
            baselines=_baselines(study, rows, target),
            trained_on=_training_rows(study, rows, encoder),
            marginals=marginals_of(rows, encoder),
        )
        with quietly():
            return self.recalibrate(study, refitted, fit, rows)

    def evaluate(self, study: S, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        predictor = fit.predictor
        before = pd.concat([train, fit.gap]) if len(fit.gap) else train
        scored = score_rows(study, predictor, before, test, self.headline(study, predictor.target))
        with quietly():
            evaluation = self.describe(study, scored, train)
            setup = self._setup(study, train, predictor.target, predictor.encoder)
            winners = winners_of(study, fit)
            drivers, parts = explain(study, fit, winners, setup, scored, train)
        name, account = model_in_words(winners, predictor.blend.weights)
        brief = Brief(*self.big_number(study, scored), name, [account, *drivers])
        return evaluation.extended([subject(predictor)], brief, *parts)

    def score(self, study: S, predictor: Any, rows: pd.DataFrame) -> dict[str, float]:
        rows, target = _labelled(study, rows), replace(predictor.target, column=study.target)
        return target.scores(target.actual(rows), predictor.blend.estimate(rows))

    def losses(self, study: S, predictor: Any, rows: pd.DataFrame) -> Losses:
        """The baseline is whichever of the predictor's own does best on these rows.

        The Brier score of two classes is halved. Here the rows decide that, since two models may know different ones.
        """
        target = replace(predictor.target, column=study.target)
        actual = target.actual(rows)
        scale = brier_scale(rows[study.target].nunique()) / brier_scale(len(target.labels)) if target.labels else 1
        estimate = predictor.blend.estimate(rows)
        name = text("Brier score") if target.labels else text("typical error (RMSE) in {target}", target=study.target)

        def naive() -> np.ndarray:
            guesses = (baseline.estimate(rows, target) for baseline in predictor.baselines)
            return scale * min((target.losses(actual, guess) for guess in guesses), key=np.sum)

        return Losses(scale * target.losses(actual, estimate), naive, name, not target.labels, estimate)

    def _setup(self, study: S, rows: pd.DataFrame, target: Target, encoder: Any) -> Setup:
        weights = self.class_weights(study, rows, target)
        return Setup(encoder, len(target.labels), study.seed, study.select, study.pca, weights, screens=study.blends)


def _baselines(study: SupervisedStudy, rows: pd.DataFrame, target: Target) -> list[Naive]:
    mean, *others = learn_baselines(study, rows, target)
    return [mean, *earlier_outcomes(study, rows, mean.overall), *others]


def _training_rows(study: SupervisedStudy, rows: pd.DataFrame, encoder: Any) -> TrainingRows:
    return TrainingRows.of(rows, encoder.columns, study.identity_columns(), study.target)


def winners_of(study: SupervisedStudy, fit: Fit) -> list[Candidate]:
    return [Candidate(REGISTRY[study.kind][name](), params) for name, params in fit.details["winners"]]


def _labelled(study: SupervisedStudy, rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows[study.target].notna()] if rows[study.target].hasnans else rows


def _fit_blend(winners: list[Candidate], weights: list[float], setup: Setup, labelled: Labelled) -> Blend:
    try:
        if len(winners) == 1:
            with idle_cores(len(labelled.rows) * len(setup.encoder.columns)):
                return Blend([fit(winners[0], setup, labelled, encoded=True)], weights)
        return Blend(run_all(lambda candidate: fit(candidate, setup, labelled, encoded=True), winners), weights)
    except CannotFit as failure:
        raise CannotFit(text("models: {failure}", failure=failure)) from failure


def _cost_curves(choice: Choice, blend: Blend, setup: Setup, labelled: Labelled) -> dict[str, list[float]]:
    """Return the cost per epoch, on all the training rows, of the winner and of the first rivals that keep one.

    A descent that diverges has its costs up to where it was stopped.
    """
    fitted = {candidate.name: member for candidate, member in zip(choice.winners, blend.members, strict=True)}
    descents = [candidate for candidate in choice.tried if candidate.model.has_costs]
    curves = {}
    for position, candidate in enumerate(descents):
        if position >= MOST_CURVES and candidate.name not in fitted:
            continue
        try:
            costs = (fitted.get(candidate.name) or fit(candidate, setup, labelled, encoded=True)).estimator.costs_
        except CannotFit as failure:
            if not isinstance(failure.__cause__, Diverged):
                continue
            costs = failure.__cause__.costs
        name = " ".join(["cost", *(f"{key} {candidate.params[key]}" for key in candidate.varied)])
        if finite := costs[np.isfinite(costs)].tolist():
            curves[name] = finite
    return curves


def _fit_findings(winners: list[Candidate], blend: Blend) -> Iterator[Finding]:
    for candidate, member in zip(winners, blend.members, strict=True):
        if candidate.model.unfinished(member.estimator):
            yield warning(
                "not-converged",
                "{model} stopped before it converged, so it may do better with more iterations or scaled features.",
                model=candidate.model.label(),
            )
    first = blend.members[0]
    if first.kept is not None and len(first.kept) < len(first.encoder.origins()):
        names = first.of_kept(list(first.encoder.labels().values()))
        yield note(
            "selected",
            "The model uses {kept} of {all} encoded features: {names}.",
            kept=len(names),
            all=len(first.encoder.origins()),
            names=names,
        )
    if first.pca is not None:
        yield note(
            "components",
            "The features were replaced by {n:principal component|principal components}, with {share:.0%} of their "
            "variance.",
            n=first.pca.n_components_,
            share=first.pca.explained_variance_ratio_.sum(),
        )
