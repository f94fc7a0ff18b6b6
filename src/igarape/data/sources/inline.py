"""The keys of the sources that need no file: shipped, simulated and typed tables."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from igarape.core.errors import listed
from igarape.core.settings import Cell, Column, Settings
from igarape.core.text import joined, text

MOST_SIMULATED_VALUES = 200_000_000
DISTRIBUTIONS = ("normal", "uniform", "randint", "poisson", "choice", "constant")

ScikitLearnTable = Literal["breast_cancer", "diabetes", "digits", "iris", "linnerud", "wine"]
StatsmodelsTable = Literal[
    "anes96", "cancer", "ccard", "china_smoking", "co2", "committee", "copper", "cpunish", "danish_data",
    "elec_equip", "elnino", "engel", "fair", "fertility", "grunfeld", "heart", "interest_inflation", "longley",
    "macrodata", "modechoice", "nile", "randhie", "scotland", "spector", "stackloss", "star98", "statecrime",
    "strikes", "sunspots",
]  # fmt: skip
Dataset = Literal[ScikitLearnTable, StatsmodelsTable]


def _refuse_repeats(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(
            text("more than one column is named {repeated}. Give each its own name.", repeated=listed(repeated))
        )


def _under_a_header(table: Any) -> Any:
    """Turn columns or records into lists under a header. Unlike a mapping's, their order survives sorted JSON."""
    if isinstance(table, dict) and table and all(isinstance(values, list) for values in table.values()):
        if len({len(values) for values in table.values()}) > 1:
            counts = (text("'{column}' has {n}", column=name, n=len(values)) for name, values in table.items())
            raise ValueError(
                text(
                    "the columns differ in length: {lengths}. Write null for a missing value.",
                    lengths=joined(*counts, by=", "),
                )
            )
        table = [list(table), *map(list, zip(*table.values(), strict=True))]
    elif isinstance(table, list) and table and all(isinstance(row, dict) for row in table):
        names = list(dict.fromkeys(name for row in table for name in row))
        table = [names, *([row.get(name) for name in names] for row in table)]
    if not (isinstance(table, list) and len(table) > 1 and all(isinstance(row, list) and row for row in table)):
        raise ValueError(text("expected a header and then rows, as in [[rain, yield], [120, 55], [80, 32]]."))
    header = [str(name).strip() for name in table[0]]
    _refuse_repeats(header)
    for number, row in enumerate(table[1:], 1):
        if len(row) != len(header):
            raise ValueError(
                text(
                    "row {row:d} has {n} values, and the header {expected}. Write decimals with a point, and null for "
                    "a missing value.",
                    row=number,
                    n=len(row),
                    expected=len(header),
                )
            )
    return [header, *table[1:]]


TypedRows = Annotated[
    list[list[Cell]],
    BeforeValidator(
        _under_a_header, json_schema_input_type=list[list[Cell]] | list[dict[str, Cell]] | dict[str, list[Cell]]
    ),
]


class Distribution(Settings):
    """How one column is drawn. Give one key."""

    normal: tuple[FiniteFloat, Annotated[FiniteFloat, Field(ge=0)]] | None = None
    """The mean and the standard deviation."""
    uniform: tuple[FiniteFloat, FiniteFloat] | None = None
    """The lowest and the highest value."""
    randint: tuple[Annotated[int, Field(gt=-(10**15))], Annotated[int, Field(lt=10**15)]] | None = None
    """Whole numbers from the first up to, but without, the second."""
    poisson: Annotated[float, Field(ge=0, le=1e15)] | None = None
    """Counts with this mean."""
    choice: Annotated[list[Cell], Field(min_length=1)] | None = None
    """Equally likely values."""
    constant: Cell = None
    """One value for every row. It draws nothing."""

    @property
    def family(self) -> str:
        return next(name for name in DISTRIBUTIONS if getattr(self, name) is not None)

    @model_validator(mode="after")
    def _is_one_distribution(self) -> Self:
        if sum(getattr(self, name) is not None for name in DISTRIBUTIONS) != 1:
            raise ValueError(text("give exactly one of {distributions}.", distributions=listed(DISTRIBUTIONS, most=9)))
        if (bounds := self.uniform or self.randint) and bounds[0] >= bounds[1]:
            raise ValueError(text("expected the lower bound first, but found {bounds}.", bounds=str(list(bounds))))
        return self


class Draw(Distribution):
    """One simulated column."""

    name: Column
    """The column's name."""


def _as_draws(columns: object) -> object:
    """A list keeps the order of the draws, on which every value depends."""
    if not isinstance(columns, dict):
        return columns
    return [{"name": name, **(how if isinstance(how, dict) else {"constant": how})} for name, how in columns.items()]


Draws = Annotated[
    list[Draw],
    Field(min_length=1),
    BeforeValidator(_as_draws, json_schema_input_type=dict[str, Distribution | Cell] | list[Draw]),
]


class Block(Settings):
    """Rows drawn alike."""

    rows: Annotated[int, Field(gt=0)]
    """How many rows to draw."""
    columns: Draws
    """Each column's distribution, or its one value, in the order of drawing."""
    by: Literal["column", "row"] = "column"
    """Draw one whole column after another, or one row after another as NumPy's `randn(50, 2)` does."""

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        _refuse_repeats([draw.name for draw in self.columns])
        families = {draw.family for draw in self.columns} - {"constant"}
        if self.by == "row" and (len(families) != 1 or "choice" in families):
            raise ValueError(
                text("'by: row' needs columns that are all normal, all uniform, all randint or all poisson.")
            )
        return self


class Generate(Settings):
    """Simulated data, from one `numpy.random.RandomState`."""

    seed: Annotated[int, Field(ge=0, lt=2**32)] = 42
    """Fixes every draw."""
    blocks: Annotated[list[Block], Field(min_length=1)]
    """Drawn in order and stacked. The keys of a lone block may stand directly under `generate`."""

    @model_validator(mode="after")
    def _blocks_stack(self) -> Self:
        names = [{draw.name for draw in block.columns} for block in self.blocks]
        if partial := set.union(*names) - set.intersection(*names):
            raise ValueError(
                text(
                    "only some blocks have {partial}. Give every block the same columns.",
                    partial=listed(sorted(partial)),
                )
            )
        if sum(block.rows for block in self.blocks) * len(names[0]) > MOST_SIMULATED_VALUES:
            raise ValueError(
                text("this is over {most:,} values, the limit. Draw fewer rows.", most=MOST_SIMULATED_VALUES)
            )
        return self


class LoneBlock(Block):
    """Simulated data in one block."""

    seed: Annotated[int, Field(ge=0, lt=2**32)] = 42
    """Fixes every draw."""


def _in_blocks(written: object) -> object:
    if not isinstance(written, dict) or "blocks" in written:
        return written
    block = {key: value for key, value in written.items() if key in Block.model_fields}
    return {key: value for key, value in written.items() if key not in block} | {"blocks": [block]}


Simulation = Annotated[Generate, BeforeValidator(_in_blocks, json_schema_input_type=Generate | LoneBlock)]
