"""What the studies that predict a number share."""

from math import inf
from typing import Any, Self

from pydantic import model_validator

from igarape.core.settings import Stage
from igarape.core.spellings import fold
from igarape.data.checks.settings import Check
from igarape.data.study import DataStudy


class BoundedStudy(DataStudy):
    """A study whose predictions keep to the range that its checks allow the target."""

    _checked_range: tuple[float, float] = (-inf, inf)

    @model_validator(mode="after")
    def _find_checked_range(self) -> Self:
        """Only this range is hashed for training, so that editing another check retrains nothing."""
        meant = {fold(name) for name in (self.outcome, self.forecast and self.forecast.now) if name}
        checks = [check for check in self.checks if meant & {fold(name) for name in self._names_of(check)}]
        lows, highs = (
            [bound for check in checks if isinstance(bound := getattr(check, end), int | float)]
            for end in ("min", "max")
        )
        self._checked_range = (float(max(lows, default=-inf)), float(min(highs, default=inf)))
        return self

    def _names_of(self, check: Check) -> list[str]:
        """Return a check's columns as it names them, and as the steps have renamed them."""
        names = list(check.subjects)
        for step in self.prepare:
            names = [after for name in names if (after := step.action.name_after(name))]
        return [*check.subjects, *names]

    @property
    def checked_range(self) -> tuple[float, float]:
        """The least and the greatest value that the checks allow the target."""
        return self._checked_range

    def resolved(self, stage: Stage) -> dict[str, Any]:
        checked = {"checked_range": str(self._checked_range)} if stage == "train" else {}
        return super().resolved(stage) | checked
