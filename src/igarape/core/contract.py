"""What a kind does, as values in and values out. Nothing here opens a file or knows Prefect or MLflow.

Frames hold `float64`, `int64`, `bool`, `str` and `datetime64` columns. Their index is unique and names the row: keep
it on whatever is returned row by row.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

import numpy as np
import pandas as pd

from igarape.core.brief import Brief
from igarape.core.chart import Chart
from igarape.core.findings import Finding
from igarape.core.language import Language
from igarape.core.study import Study
from igarape.core.text import Label, Text
from igarape.core.threads import ParallelMap

S = TypeVar("S", bound=Study)


class Fold(NamedTuple):
    """The positions of the rows to fit on and of those to score on, in the order in which they are used."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Split:
    """Folds of the prepared table. The model that is kept is the last one's. With no split, its sides are the same."""

    folds: list[Fold]
    pending: np.ndarray
    """The positions of the rows whose outcome is not known yet."""
    findings: list[Finding] = field(default_factory=list)

    @property
    def train(self) -> np.ndarray:
        return self.folds[-1].train

    @property
    def test(self) -> np.ndarray:
        return self.folds[-1].test


@dataclass(frozen=True)
class Features:
    """A transformer fitted on the training rows."""

    transformer: Any
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Predictions:
    """`table` has `prediction`, the kind's other columns, then `note`. Its index is the input's, and may repeat."""

    table: pd.DataFrame
    findings: list[Finding] = field(default_factory=list)


def with_note(predictions: pd.DataFrame, remark: np.ndarray | str) -> pd.DataFrame:
    """Put a remark, one for all the rows or one each, before what `note` already says."""
    first = np.broadcast_to(np.asarray(remark, dtype=object), len(predictions))
    rest = predictions["note"].fillna("").to_numpy(dtype=object)
    return predictions.assign(note=pd.array(first + np.where((first != "") & (rest != ""), "; ", "") + rest, "str"))


class Predictor(Protocol):
    """A fitted model that takes prepared rows.

    Later releases must open it, so it holds only built-in values, arrays, scikit-learn's objects and classes that are
    marked with `storage.codec.stored`.
    """

    @property
    def inputs(self) -> dict[str, bool]:
        """The columns that it reads, each with whether it must be present."""

    def predict(self, rows: pd.DataFrame, top: int | None = None) -> Predictions:
        """`top` is the length of a ranked list, for the kinds that give one."""


@dataclass(frozen=True)
class CandidateScores:
    """One model that was tried, with its scores on the training rows' folds. It becomes a child run in MLflow."""

    name: str
    params: dict[str, Any]
    scores: dict[str, float]


@dataclass(frozen=True)
class Fit:
    """`predictor` has not seen the test rows. `details` is for the kind's `evaluate`, and is stored like a model."""

    name: str
    predictor: Any
    """The kind's own `Predictor`."""
    params: dict[str, Any] = field(default_factory=dict)
    candidates: list[CandidateScores] = field(default_factory=list)
    curves: dict[str, list[float]] = field(default_factory=dict)
    """Series by step, such as the cost per epoch. Each becomes a curve in MLflow."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    gap: pd.DataFrame = field(default_factory=pd.DataFrame)
    """For `evaluate` alone: the rows between training and test, whose outcomes a baseline may later look back on."""


@dataclass(frozen=True)
class Table:
    """Stored whole as `name`.parquet. The report shows its first rows, unless it has no `title`."""

    name: str
    frame: pd.DataFrame
    title: Text | None = None
    caption: Text | None = None
    headers: Mapping[str, Text] = field(default_factory=dict)
    """Headings for the columns that we named. Others are the user's, and are shown as they are."""
    words: Mapping[str, Text] = field(default_factory=dict)
    """What to show for the cells of those columns: our own words, a column's name or a class. Others stay."""
    shown: int = 20
    """The most rows that the report shows."""


@dataclass(frozen=True)
class Outlook:
    """A forecast as a report opens with it. Each of `files` is written beside the report as CSV."""

    answer: list[Text]
    charts: list[Chart]
    tables: list[Table]
    files: dict[str, pd.DataFrame]
    findings: list[Finding]


@runtime_checkable
class Explains(Protocol):
    """A predictor that can say why a row got its prediction."""

    def effects(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return columns named `effect_…` for each row, and then a `note`."""


@runtime_checkable
class Forecasts(Predictor, Protocol):
    """A predictor that holds its series' history. It answers with rows for the periods ahead, not for those given."""

    @property
    def judged_rows(self) -> int:
        """The most rows on which `Method.losses` is quick."""

    def with_history(self, rows: pd.DataFrame, late: int = 0) -> Self:
        """Return it with these prepared rows for its history. The `late` last periods are not yet fully reported."""

    def following(self, newer: Self) -> Self:
        """Return it with another's history."""

    def forecast(self) -> Predictions:
        """Return the periods after its history."""

    def outlook(self, language: Language = "en") -> Outlook: ...


def beside_table(predictor: Predictor, table: pd.DataFrame) -> Predictor:
    """Return the predictor that `Method.losses` needs for rows of this table: a forecaster looks back in it."""
    return predictor.with_history(table) if isinstance(predictor, Forecasts) else predictor


def judged_rows(predictor: Predictor, most: int) -> int:
    """Return how many rows a comparison may score this predictor on, up to `most`."""
    return min(predictor.judged_rows, most) if isinstance(predictor, Forecasts) else most


@dataclass(frozen=True)
class BaselineScores:
    name: Label
    metrics: dict[str, float]


@dataclass(frozen=True)
class Evaluation:
    """Metrics are finite: one that cannot be computed is left out, with a finding."""

    answer: list[Text]
    """The report's opening sentences: what was predicted, how well, against what and how surely."""
    headline: str
    metrics: dict[str, float]
    baselines: list[BaselineScores]
    """The strongest first."""
    beats_baseline: bool
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """95% intervals by metric, and under `gain` for the gain over the strongest baseline that the verdict rests on."""
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    brief: Brief | None = None
    statistics: list[Text] = field(default_factory=list)
    """The sentences of `answer` that are too technical for the first page, and stand with the scores instead."""
    caveats: Any = None
    """What the test rows showed that predictions should say. It is stored, and given to `with_caveats`."""

    def extended(self, account: Sequence[Text], *parts: Chart | Table | Finding | Brief) -> "Evaluation":
        """Add the kind's `account` of the result, and its figures, tables and findings.

        The account opens the answer, unless the verdict that is there already is a doubt, and so a finding too.
        """
        doubts = [finding.text for finding in self.findings if finding.text in self.answer]
        return replace(
            self,
            answer=[*doubts, *account, *(sentence for sentence in self.answer if sentence not in doubts)],
            brief=next((part for part in parts if isinstance(part, Brief)), self.brief),
            charts=[*self.charts, *(part for part in parts if isinstance(part, Chart))],
            tables=[*self.tables, *(part for part in parts if isinstance(part, Table))],
            findings=[*self.findings, *(part for part in parts if isinstance(part, Finding))],
        )


@dataclass(frozen=True)
class Losses:
    """One loss per row or episode, lower being better, for a model and for its own naive baseline."""

    model: np.ndarray
    naive: Callable[[], np.ndarray]
    """Computes `baseline`, which most comparisons do not need."""
    name: Text
    """What their mean is called or, if `squared`, its root."""
    squared: bool = False
    """Whether they are squared errors, so that the root of their mean is in the outcome's units."""
    estimate: np.ndarray | None = None
    """What was predicted for each row: a number, or a row of probabilities."""

    @cached_property
    def baseline(self) -> np.ndarray:
        return self.naive()

    def shown(self, mean: float) -> float:
        return float(mean**0.5 if self.squared else mean)


@dataclass(frozen=True)
class Training:
    """What `train` is given. A simulation has no rows, and a kind with no `features` stage no transformer."""

    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    transformer: Any = None
    lookup_tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The tables of `Study.side_sources`."""
    previous: Callable[[], Predictor | None] = lambda: None
    """Loads the champion, only to name things as it did, such as clusters. It must not change what is learnt."""
    parallel_map: ParallelMap | None = None
    """Maps picklable work over a cluster's workers, keeping the order. `None` on one machine."""
    progress: Callable[[str], None] = lambda message: None


class Method(ABC, Generic[S]):
    """A kind's work. Each step may read only the study's keys that are marked for its stage: see `ReadBy`."""

    def split(self, study: S, table: pd.DataFrame) -> Split:
        """Needed by the kinds that have the `split` stage."""
        raise NotImplementedError

    def features(self, study: S, train: pd.DataFrame, test: pd.DataFrame) -> Features:
        """Needed by the kinds that have the `features` stage. Nothing is learnt from `test`."""
        raise NotImplementedError

    @abstractmethod
    def train(self, study: S, training: Training) -> Fit:
        """Choose and fit a model. The test rows are out of reach."""

    def refit(self, study: S, fit: Fit, training: Training) -> Predictor | None:
        """Fit the winner again on all labelled rows, for `predict`; `None` when the study does not ask for it."""
        return None

    @abstractmethod
    def evaluate(self, study: S, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        """Score `fit.predictor` beside a baseline."""

    def with_caveats(self, predictor: Any, caveats: Any) -> Predictor:
        """Return the predictor to register, given the evaluation's `caveats`. Only its notes and bands may change."""
        return predictor

    @abstractmethod
    def score(self, study: S, predictor: Any, rows: pd.DataFrame) -> dict[str, float]:
        """Return the metrics of any model of this kind, such as an older one, on these rows."""

    @abstractmethod
    def losses(self, study: S, predictor: Any, rows: pd.DataFrame) -> Losses | None:
        """Return paired losses for comparing two models; `None` where models of this kind cannot be ranked so."""
