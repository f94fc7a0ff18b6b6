"""The readings that a period or a window needs, as a study spells them."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator

from igarape.core.text import text


@dataclass(frozen=True)
class Minimum:
    """The readings that a period needs: a number of them, or a percentage of those that it should have."""

    amount: float
    percent: bool = False

    def spelt(self) -> int | str:
        return f"{self.amount:g}%" if self.percent else int(self.amount)


def _minimum(value: object) -> Minimum:
    if isinstance(value, Minimum):
        return value
    if isinstance(value, float) and 0 < value <= 1:
        value = f"{value * 100:g}%"
    match = re.fullmatch(r"(\d+)|(\d+(?:\.\d+)?)\s*%", str(value).strip())
    if match and match[1]:
        return Minimum(int(match[1]))
    if match and 0 < float(match[2]) <= 100:
        return Minimum(float(f"{float(match[2]):g}"), percent=True)
    raise ValueError(
        text(
            "'{value}' is neither a number of readings, such as 22, nor a share of them, such as 90%.", value=str(value)
        )
    )


Coverage = Annotated[
    Minimum, PlainValidator(_minimum, json_schema_input_type=float | str), PlainSerializer(Minimum.spelt, int | str)
]
