"""The types of a model's parameters. Each holds a list, and a list of several values is searched."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from igarape.core.text import text

STEPS, MOST_STEPS = 10, 1000


def steps(low: float, high: float, count: int = STEPS) -> list[float]:
    """Spread values over a range: by equal factors where it spans a factor of 20 or more, else by equal steps.

    >>> steps(0.01, 100, 5), steps(0, 1, 3)
    ([0.01, 0.1, 1.0, 10.0, 100.0], [0.0, 0.5, 1.0])
    """
    shares = [step / (count - 1) for step in range(count)]
    if low > 0 and high >= 20 * low:
        return [float(f"{low * (high / low) ** share:.4g}") for share in shares]
    return [float(f"{low + (high - low) * share:.4g}") for share in shares]


def _as_list(written: Any) -> list[Any]:
    if not isinstance(written, dict):
        return written if isinstance(written, list) else [written]
    low, high, count = written.get("from"), written.get("to"), written.get("steps", STEPS)
    if written.keys() - {"from", "to", "steps"} or not (isinstance(low, int | float) and isinstance(high, int | float)):
        raise ValueError(
            text("a range has the numbers 'from' and 'to', and may have 'steps': {{from: 0.01, to: 100}}.")
        )
    if low >= high or not isinstance(count, int) or not 2 <= count <= MOST_STEPS:
        raise ValueError(
            text(
                "a range goes from a lower number to a higher one, in 2 to {most_steps:,} steps.", most_steps=MOST_STEPS
            )
        )
    return steps(low, high, count)


def _as_whole_list(written: Any) -> list[Any]:
    values = _as_list(written)
    return sorted({round(value) for value in values}) if isinstance(written, dict) else values


def options(value: Any, *, whole: bool = False) -> Any:
    """Return the type of a parameter that is written as one `value`, a list of them or a range."""
    reader = BeforeValidator(
        _as_whole_list if whole else _as_list, json_schema_input_type=value | list[value] | dict[str, float]
    )
    return Annotated[list[value], Field(min_length=1), reader]


_Count = Annotated[int, Field(ge=1)]
_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Share = Annotated[float, Field(gt=0, le=1)]

Counts: Any = options(_Count, whole=True)
Degrees: Any = options(Annotated[int, Field(ge=1, le=12)], whole=True)
OptionalCounts: Any = options(_Count | None, whole=True)
Positives: Any = options(_Positive)
OptionalPositives: Any = options(_Positive | None)
Penalties: Any = options(Annotated[float, Field(ge=0, allow_inf_nan=False)])
Fractions: Any = options(Annotated[float, Field(ge=0, le=1)])
OptionalShares: Any = options(_Share | None)
Shares: Any = options(_Share)
