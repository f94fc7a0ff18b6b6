"""A study's `environment`."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    JsonValue,
    field_validator,
    model_serializer,
    model_validator,
)

from igarape.core.errors import listed
from igarape.core.settings import Settings
from igarape.core.text import text

START, GOAL, WALL, OPEN = "SG#."
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
MOST_CELLS = 10_000
Cell = tuple[int, int]


def _as_rows(drawing: Any) -> Any:
    rows = [row for row in drawing.splitlines() if row.strip()] if isinstance(drawing, str) else drawing
    if not isinstance(rows, list):
        return rows
    if None in rows:
        raise ValueError(
            text("a row is empty. YAML takes '#' for a comment: put the rows in quotes, or under 'grid: |'.")
        )
    return ["".join(row.upper().split()) if isinstance(row, str) else row for row in rows]


class Maze(Settings):
    """A grid with four moves. A move into a wall or off the edge stays put."""

    grid: Annotated[list[str], BeforeValidator(_as_rows, json_schema_input_type=list[str] | str)]
    """The rows, drawn with `S` for the start, `G` for a goal, `#` for a wall and `.` for an open cell."""
    step_reward: FiniteFloat = -1
    """The reward for each step."""
    goal_reward: FiniteFloat = 10
    """The reward for the step onto a goal, in place of `step_reward`."""

    @field_validator("grid")
    @classmethod
    def _can_be_solved(cls, grid: list[str]) -> list[str]:
        cells = "".join(grid)
        if strange := sorted(set(cells) - {START, GOAL, WALL, OPEN}):
            raise ValueError(
                text("a maze is drawn with S, G, # and '.', but this one has {strange}.", strange=listed(strange))
            )
        if uneven := [number for number, row in enumerate(grid, 1) if len(row) != len(grid[0])]:
            raise ValueError(
                text(
                    "row {row} is not {n} cells long, as the first is. Make them equal.",
                    row=uneven[0],
                    n=len(grid[0]),
                )
            )
        if len(cells) > MOST_CELLS:
            raise ValueError(
                text(
                    "a maze has at most {most} cells, but this one has {n:,}.",
                    most=MOST_CELLS,
                    n=len(cells),
                )
            )
        if cells.count(START) != 1 or GOAL not in cells:
            raise ValueError(
                text(
                    "a maze needs one start (S) and at least one goal (G), but this one has {starts} S and {goals} G.",
                    starts=cells.count(START),
                    goals=cells.count(GOAL),
                )
            )
        if fewest_steps(grid) is None:
            raise ValueError(text("no path leads from S to G. Open a wall."))
        return grid


def start_of(grid: list[str]) -> Cell:
    return divmod("".join(grid).index(START), len(grid[0]))


def moved(grid: list[str], cell: Cell, move: Cell) -> Cell:
    row, column = cell[0] + move[0], cell[1] + move[1]
    inside = 0 <= row < len(grid) and 0 <= column < len(grid[0])
    return (row, column) if inside and grid[row][column] != WALL else cell


def fewest_steps(grid: list[str]) -> int | None:
    """Return the length of the shortest path to a goal, if there is one."""
    steps, frontier, visited = 0, {start_of(grid)}, set()
    while frontier:
        if any(grid[row][column] == GOAL for row, column in frontier):
            return steps
        visited |= frontier
        frontier = {moved(grid, cell, move) for cell in frontier for move in MOVES.values()} - visited
        steps += 1
    return None


class Payoffs(Settings):
    """A player's points for one round."""

    both_cooperate: FiniteFloat = 3
    """When both cooperate."""
    both_defect: FiniteFloat = 1
    """When both defect."""
    lone_defector: FiniteFloat = 5
    """For defecting while the other cooperates."""
    lone_cooperator: FiniteFloat = 0
    """For cooperating while the other defects."""


def _with_underscores(name: Any) -> Any:
    return re.sub(r"[ -]", "_", name.casefold()) if isinstance(name, str) else name


Opponent = Literal["random", "always_cooperate", "always_defect", "tit_for_tat", "grudger"]


class Dilemma(Settings):
    """The iterated prisoner's dilemma. The agent sees both players' last moves, and not how many rounds are left."""

    opponent: Annotated[Opponent, BeforeValidator(_with_underscores)] = "random"
    """`tit_for_tat` repeats the agent's last move; `grudger` cooperates until it is first betrayed."""
    payoffs: Payoffs = Payoffs()
    """The points for each outcome of a round."""


class Gymnasium(Settings):
    """One of the environments that Gymnasium ships, with a finite set of actions."""

    id: str
    """Its name, such as `FrozenLake-v1`."""
    options: dict[str, JsonValue] = Field(default={}, examples=[{"is_slippery": False}])
    """The environment's own parameters."""

    @field_validator("id")
    @classmethod
    def _imports_nothing(cls, name: str) -> str:
        if not re.fullmatch(r"[\w./-]+", name):
            raise ValueError(
                text(
                    "'{name}' is not a plain name such as FrozenLake-v1. A study cannot import a module to find its "
                    "environment.",
                    name=name,
                )
            )
        return name

    @field_validator("options")
    @classmethod
    def _only_for_the_environment(cls, options: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if refused := options.keys() & {"id", "render_mode", "max_episode_steps", "disable_env_checker"}:
            raise ValueError(
                text(
                    "{refused} cannot be set here. An episode's length is 'max_steps'.", refused=listed(sorted(refused))
                )
            )
        return options


def _under(key: str, model: type[Settings], shorthand: Any) -> BeforeValidator:
    """Let a block be written as just the value of its main key."""
    return BeforeValidator(
        lambda written: {key: written} if isinstance(written, str | list) else written,
        json_schema_input_type=model | shorthand | None,
    )


class Environment(Settings):
    """The simulation. Any other bare name is taken for one of Gymnasium's."""

    model_config = ConfigDict(json_schema_extra={"type": ["object", "string"], "maxProperties": 1})

    maze: Annotated[Maze | None, _under("grid", Maze, list[str] | str)] = None
    """A maze, drawn in the study."""
    prisoners_dilemma: Annotated[Dilemma | None, _under("opponent", Dilemma, Opponent)] = None
    """The iterated prisoner's dilemma against a fixed opponent."""
    gymnasium: Annotated[Gymnasium | None, _under("id", Gymnasium, str)] = None
    """An environment of Gymnasium's."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, written: Any) -> Any:
        if isinstance(written, str):
            written = {own: None} if (own := _with_underscores(written)) in cls.model_fields else {"gymnasium": written}
        return (
            {name: {} if keys is None else keys for name, keys in written.items()}
            if isinstance(written, dict)
            else written
        )

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError(text("name exactly one of {keys} here.", keys=", ".join(type(self).model_fields)))
        return self

    @model_serializer(mode="wrap")
    def _only_the_chosen(self, dump: Any) -> dict[str, Any]:
        return {self.name: dump(self)[self.name]}

    @property
    def name(self) -> str:
        return next(iter(self.model_fields_set))

    @property
    def parameters(self) -> Any:
        return getattr(self, self.name)
