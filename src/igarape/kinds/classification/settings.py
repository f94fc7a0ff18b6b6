"""A classification study's keys."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator

from igarape.core.spellings import label
from igarape.core.text import text
from igarape.data.treatments import Category
from igarape.ml.metrics import metric_key
from igarape.ml.registry import AUTO, models_key
from igarape.ml.supervised.model import SupervisedModel
from igarape.ml.supervised.settings import MODELS, SupervisedStudy

Tuned = Literal["f1", "accuracy", "balanced"]


def _is_number(written: object) -> bool:
    return isinstance(written, int | float) and not isinstance(written, bool)


def _threshold(written: Any) -> Any:
    if written in ("auto", "tune", "tuned"):
        return "f1"
    if written in (None, "f1", "accuracy", "balanced") or (_is_number(written) and 0 < written < 1):
        return written
    raise ValueError(
        text(
            "expected a probability between 0 and 1, or f1, accuracy or balanced, but found {written}.",
            written=repr(written),
        )
    )


def _class_weight(written: Any) -> Any:
    if written in (None, "balanced"):
        return written
    if isinstance(written, dict) and all(_is_number(weight) and 0 < weight < 1e9 for weight in written.values()):
        return {label(name): float(weight) for name, weight in written.items()}
    raise ValueError(
        text(
            "expected 'balanced', or classes with weights above 0 such as {{rain: 5}}, but found {written}.",
            written=repr(written),
        )
    )


def _one_class(written: Any) -> Any:
    if isinstance(written, list | dict):
        raise ValueError(text("name one class. To join several into one, map their values under `prepare`."))
    return written


class ClassificationStudy(SupervisedStudy):
    """Predicts a class."""

    models: Annotated[list[SupervisedModel], models_key("classification", MODELS)] = AUTO
    """The models to try, each with its parameters. A list of values for a parameter is searched."""

    positive: Annotated[Category | None, BeforeValidator(_one_class)] = None
    """Of two classes, the one looked for. Left out: the one that means yes, else the rarer."""
    metric: Annotated[str | None, metric_key("classification")] = None
    """Chooses the winner and heads the report. Left out: `brier` chooses; `roc_auc` heads, or `accuracy` for many."""
    class_weight: Annotated[
        Any, PlainValidator(_class_weight, json_schema_input_type=Literal["balanced"] | dict[str, float] | None)
    ] = None
    """`balanced` makes every class count the same in training; or give classes their weights, 1 by default."""
    threshold: Annotated[
        Any,
        PlainValidator(
            _threshold, json_schema_input_type=Annotated[float, Field(gt=0, lt=1)] | Literal[Tuned, "auto"] | None
        ),
    ] = None
    """The probability from which `positive` is predicted, or what to tune it for: `f1`, `accuracy` or `balanced`."""

    @property
    def chosen_by(self) -> str:
        # Weights shift the probabilities on purpose, and the Brier score would count that against a model.
        return self.metric or ("roc_auc" if self.class_weight else "brier")

    @property
    def needs_residuals(self) -> bool:
        return isinstance(self.threshold, str)
