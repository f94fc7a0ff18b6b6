"""The keys of a clustering study."""

from typing import Annotated, Literal, get_args

from pydantic import Field, PlainValidator, PositiveInt

from igarape.core.errors import nearest
from igarape.core.text import text
from igarape.kinds.clustering.models import CentresModel
from igarape.ml.registry import AUTO, models_key
from igarape.ml.unsupervised.settings import DescriptiveStudy

Criterion = Literal["auto", "elbow", "distortion", "silhouette", "gap", "aic", "bic"]
MOST_CLUSTERS = 1000


def _count_or_criterion(written: object) -> object:
    if type(written) is int and 1 <= written <= MOST_CLUSTERS:
        return written
    if str(written).casefold() in get_args(Criterion):
        return str(written).casefold()
    raise ValueError(
        text(
            "expected a whole number from 1 to {most} or a way to choose one, but found {written}. {hint}",
            most=MOST_CLUSTERS,
            written=repr(written),
            hint=nearest(str(written), get_args(Criterion)),
        )
    )


class ClusteringStudy(DescriptiveStudy):
    """Groups similar rows with k-means."""

    k: Annotated[
        int | Criterion, PlainValidator(_count_or_criterion, json_schema_input_type=PositiveInt | Criterion)
    ] = "auto"
    """The number of clusters, or the criterion that chooses it. `auto` lets the criteria vote."""
    models: Annotated[list[CentresModel], models_key("clustering", "igarape.kinds.clustering.models")] = AUTO
    """How the centres are found. Of several, the best silhouette wins."""
    max_k: Annotated[int, Field(ge=2, le=100)] = 10
    """The criteria compare from 1 to this many clusters."""
    restarts: Annotated[int, Field(ge=1, le=1000)] = 10
    """How many times k-means starts afresh. The tightest result is kept."""
