"""The keys of an anomaly study."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from igarape.core.settings import Column, as_list, since
from igarape.core.text import text
from igarape.data.split_settings import SplitMethod
from igarape.data.treatments import Category
from igarape.kinds.anomaly.models import DetectorModel
from igarape.ml.registry import AUTO, listed_models, models_key
from igarape.ml.unsupervised.settings import DescriptiveStudy

DEFAULT_SHARE = 0.01


class AnomalyStudy(DescriptiveStudy):
    """Flags the rows that are unlike the others."""

    target: Annotated[Column | None, since("validate")] = None
    """A column that says which rows are known anomalies. Models are then fitted on the others, and scored."""
    positive: Annotated[
        list[Category], BeforeValidator(as_list, json_schema_input_type=list[Category] | Category), since("split")
    ] = []
    """The value or values of `target` that mark an anomaly. Left out: the rarer of its two values."""
    models: Annotated[list[DetectorModel], models_key("anomaly", "igarape.kinds.anomaly.models")] = AUTO
    """Labels choose among several. Left out: all with labels, else `robust_gaussian`; `gaussian` with `epsilon`."""
    epsilon: Annotated[FiniteFloat, Field(gt=0)] | None = None
    """Flags the rows whose density, in the data's units, is under this."""
    quantile: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Flags this share of the training rows; 0.99 means the same as 0.01. Left out: the best F1, or 0.01 unlabelled."""

    @property
    def outcome(self) -> str | None:
        return self.target

    @property
    def split_method(self) -> SplitMethod:
        if self.target is None:
            return super().split_method
        return self.split.method or ("time" if self.time else "stable")

    @property
    def candidates(self) -> list[DetectorModel]:
        return listed_models("anomaly", self.models, self)

    @property
    def share(self) -> float:
        """Anomalies are the minority, whichever end the quantile is counted from."""
        return DEFAULT_SHARE if self.quantile is None else min(self.quantile, 1 - self.quantile)

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.epsilon is not None and self.quantile is not None:
            raise ValueError(text("'epsilon' and 'quantile' both set the threshold. Keep one of them."))
        if self.epsilon is not None and not all(model.gives_density for model in self.candidates):
            raise ValueError(
                text("'epsilon' is a density, which an isolation forest does not give. Use 'quantile' with it.")
            )
        if self.target is None and self.positive:
            raise ValueError(text("'positive' is a value of the label column. Name that column with 'target'."))
        if self.target is None and len(self.candidates) > 1:
            raise ValueError(text("only labels can choose among several 'models'. Keep one, or name a 'target'."))
        return self
