"""What the predictors of both kinds hold and do."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from igarape.core.contract import Predictions, with_note
from igarape.core.errors import IgarapeError
from igarape.core.findings import Finding, warning
from igarape.core.language import user_language
from igarape.core.text import show, text
from igarape.ml.preprocessing.encoder import Encoder
from igarape.ml.supervised import earlier_outcomes  # noqa: F401  (stored classes, like those below)
from igarape.ml.supervised.effects import shapley
from igarape.ml.supervised.estimators import gradient_descent, kernel_ridge, least_squares, local_kernel, log_linear  # noqa: F401
from igarape.ml.supervised.marginals import Marginal
from igarape.ml.supervised.naive import Naive
from igarape.ml.supervised.pipeline import Blend
from igarape.ml.supervised.target import Target
from igarape.ml.supervised.training_rows import TrainingRows

MOST_NAMED = 3


@dataclass
class SupervisedPredictor:
    """`encoder` writes the notes; each member of the blend encodes for itself."""

    target: Target
    encoder: Encoder
    blend: Blend
    baselines: list[Naive]
    trained_on: TrainingRows | None = None
    marginals: dict[str, Marginal] | None = None

    @property
    def inputs(self) -> dict[str, bool]:
        return dict.fromkeys(self.encoder.columns, True)

    def pipelines(self) -> list[tuple[float, Pipeline]]:
        """Return each member of the blend, with its weight, as a fitted scikit-learn `Pipeline` that takes a frame."""
        return [
            (weight, each.as_pipeline()) for weight, each in zip(self.blend.weights, self.blend.members, strict=True)
        ]

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        notes, findings = self.encoder.notes(rows)
        estimate = self.blend.estimate(rows)
        table = pd.DataFrame({**self.columns(estimate, rows), "note": notes.array}, index=rows.index, copy=False)
        for remarks, finding in self.doubts(estimate, rows):
            table, findings = with_note(table, remarks), [finding, *findings]
        return Predictions(table, findings)

    def effects(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return `effect_base` and each feature's effect, which add up to the prediction or to a class's probability.

        The class is the positive one of two, and otherwise the predicted one. `note` names the largest effects.
        """
        if self.marginals is None:
            raise IgarapeError(text("This model is older than --explain. Run its study again, with --promote."))
        unbounded, target = replace(self.blend, limits=(-np.inf, np.inf)), self.target
        free = unbounded.estimate(rows)
        outputs = np.full(len(rows), target.positive or 0)
        outputs = target.decide(free) if target.labels and target.positive is None else outputs
        found = shapley(lambda frame: unbounded.estimate(frame).reshape(len(frame), -1), self.marginals, rows, outputs)
        base, effects = found.base, found.by_feature
        if not target.labels and (kept := free.clip(*self.blend.limits) != free).any():
            effects[kept] *= ((free.clip(*self.blend.limits) - base) / (free - base))[kept, None]
        names, largest = list(self.marginals), np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :MOST_NAMED]
        language, heading = user_language(), str(text("largest effects"))

        def shown(effect: float) -> str:
            return show(effect, language, "+.0f" if abs(effect) >= 100 else "+.3g")

        notes = [
            f"{heading}: " + ", ".join(f"{names[at]} {shown(own[at])}" for at in places)
            for own, places in zip(effects, largest, strict=True)
        ]
        columns = [f"effect_{name}" + "_" * (name == "base") for name in names]
        return pd.DataFrame(effects, rows.index, columns).assign(effect_base=base, note=notes)

    def columns(self, estimate: np.ndarray, rows: pd.DataFrame) -> dict[str, Any]:
        """Return `prediction` and the kind's other columns."""
        raise NotImplementedError

    def doubts(self, estimate: np.ndarray, rows: pd.DataFrame) -> list[tuple[np.ndarray, Finding]]:
        """Return what else bears on these predictions: each a note or "" per row, with the finding that sums it up."""
        if self.trained_on is None or not (seen := self.trained_on.among(rows)).any():
            return []
        finding = warning(
            "trained-on",
            "The model was trained on {n:row|rows} of these, so their errors are no backtest: expect larger ones on "
            "new rows. The report has the scores on rows that it had not seen.",
            n=seen.sum(),
        )
        return [(np.array(["", str(text("the model was trained on this row"))], object)[seen.astype(int)], finding)]
