"""The keys of a PCA study."""

import re
from typing import Annotated

from pydantic import PlainValidator, PositiveFloat

from igarape.core.text import text
from igarape.kinds.pca.models import ComponentsModel
from igarape.ml.registry import AUTO, models_key
from igarape.ml.unsupervised.settings import DescriptiveStudy


def _count_or_share(written: object) -> int | float:
    amount = 1.0 if written == "all" else written
    if isinstance(written, str) and (percent := re.fullmatch(r"(\d+(?:\.\d+)?) ?%", written)):
        amount = float(percent[1]) / 100
    if type(amount) is int and amount >= 1:
        return amount
    if type(amount) is float and 0 < amount <= 1:
        return amount
    raise ValueError(
        text(
            "expected a count such as 3, a share of the variance such as 0.95, or all, but found {written}.",
            written=repr(written),
        )
    )


class PcaStudy(DescriptiveStudy):
    """Summarises many columns by a few principal components."""

    components: Annotated[int | float, PlainValidator(_count_or_share, json_schema_input_type=PositiveFloat | str)] = (
        0.95
    )
    """How many components to keep (`3`, `all`), or the share of the variance that they must reach (`0.95`, `95%`)."""
    models: Annotated[list[ComponentsModel], models_key("pca", "igarape.kinds.pca.models")] = AUTO
    """How the components are found. Of several, the one that keeps the most variation wins."""
