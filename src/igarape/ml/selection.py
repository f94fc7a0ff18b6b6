"""Model selection, for every kind: validating candidates on the training data alone, and ranking them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Self

from igarape.core.contract import CandidateScores
from igarape.core.errors import StudyError
from igarape.core.text import text
from igarape.ml.metrics import Metric
from igarape.ml.registry import Model


class CannotFit(StudyError):
    """One candidate cannot be fitted on these rows. Others may be."""


@dataclass(frozen=True)
class Candidate:
    """A model with one value for each parameter. `varied` names those that tell it from the other candidates."""

    model: Any
    params: dict[str, Any]
    varied: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(model, model.model_dump(mode="json"))

    @property
    def name(self) -> str:
        values = ", ".join(f"{name}={self.params[name]}" for name in self.varied)
        return f"{self.model.name} ({values})" if values else self.model.name


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate's validation scores, and whatever else its kind keeps of the validation."""

    candidate: Candidate
    scores: dict[str, float]
    result: Any = None

    @property
    def summary(self) -> CandidateScores:
        return CandidateScores(self.candidate.name, self.candidate.params, self.scores)


@dataclass
class Selection:
    """The candidates tried so far. They are ranked by the first of `metrics` that their validation defines."""

    validate: Callable[[Sequence[Candidate]], Iterable[Trial | CannotFit]]
    metrics: Sequence[Metric]
    progress: Callable[[str], None]
    trials: list[Trial] = field(default_factory=list)
    failures: list[CannotFit] = field(default_factory=list)
    attempted: list[Candidate] = field(default_factory=list)
    """All of them, whether they could be fitted or not."""

    def attempt(self, candidates: Sequence[Candidate]) -> list[float]:
        """Validate candidates together, and return each one's `shortfall`: infinite if it cannot be fitted."""
        names = ", ".join(dict.fromkeys(candidate.model.name for candidate in candidates))
        self.progress(str(text("trying {models}", models=names)))
        self.attempted += candidates
        results = list(self.validate(candidates))
        self.trials += [result for result in results if isinstance(result, Trial)]
        self.failures += [result for result in results if isinstance(result, CannotFit)]
        return [self.shortfall(result.scores) if isinstance(result, Trial) else inf for result in results]

    def shortfall(self, scores: dict[str, float]) -> float:
        """Return an error as it is, and any other score as 1 less it, so that lower is better."""
        metric = next((metric for metric in self.metrics if metric.name in scores), None)
        return inf if metric is None else 1 - scores[metric.name] if metric.sign > 0 else scores[metric.name]

    def best(self, among: Sequence[Trial] | None = None, tie: float = 0.0) -> Trial:
        """Return the first trial whose shortfall is within the share `tie` of the least."""
        trials = [trial for trial in self.trials if among is None or trial in among]
        if not trials:
            raise CannotFit(text("models: {failure}", failure=self.failures[0]))
        least = min(self.shortfall(trial.scores) for trial in trials)
        return next(trial for trial in trials if self.shortfall(trial.scores) <= max(least, least * (1 + tie)))

    @property
    def summaries(self) -> list[CandidateScores]:
        return [trial.summary for trial in self.trials]


def select(
    models: Sequence[Model], validate: Callable[[Candidate], Trial], metric: Metric, progress: Callable[[str], None]
) -> Selection:
    """Validate models one after another, with the parameters that they have."""
    selection = Selection(lambda candidates: map(validate, candidates), [metric], progress)
    for model in models:
        selection.attempt([Candidate.of(model)])
    return selection
