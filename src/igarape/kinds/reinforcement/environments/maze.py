"""A maze drawn in the study. A state is a row and a column, counted from zero at the top left."""

from typing import Any

import numpy as np

from igarape.core.chart import Chart, Grid, Layer, Line, Points, has_room_for_text
from igarape.core.errors import StudyError
from igarape.core.findings import Finding, alert, warning
from igarape.core.text import Text, text
from igarape.kinds.reinforcement.environment_settings import (
    GOAL,
    MOVES,
    OPEN,
    START,
    WALL,
    Cell,
    Maze,
    fewest_steps,
    moved,
    start_of,
)
from igarape.kinds.reinforcement.environments.ruled import Outcome, RuledEnv
from igarape.kinds.reinforcement.predictor import Agent
from igarape.kinds.reinforcement.states import Part, States
from igarape.kinds.reinforcement.world import Episode, World, WorldReport

_ARROWS = "↑↓←→"


class MazeWorld(World):
    def __init__(self, maze: Maze, max_steps: int | None) -> None:
        self.maze, self.shape = maze, (len(maze.grid), len(maze.grid[0]))
        self.fewest_steps = fewest_steps(maze.grid) or 0
        if max_steps is not None and max_steps < self.fewest_steps:
            raise StudyError(
                text(
                    "max_steps: the shortest path takes {fewest} steps, so an episode of {max_steps} cannot "
                    "reach the goal. Raise it, or leave it out.",
                    fewest=self.fewest_steps,
                    max_steps=max_steps,
                )
            )
        cells = [(row, column) for row, column in np.ndindex(self.shape) if maze.grid[row][column] in (START, OPEN)]
        rules = {
            cell: {action: [self._outcome(cell, move)] for action, move in enumerate(MOVES.values())} for cell in cells
        }
        space = States([Part("row", self.shape[0]), Part("column", self.shape[1])])
        env = RuledEnv(rules, start_of(maze.grid), self.shape)
        super().__init__(env, space, list(MOVES), max_steps or 4 * len(cells))

    def review(self, agent: Agent, episodes: list[Episode]) -> WorldReport:
        episode, values = episodes[0], agent.action_values(self.space.every())
        charts = [self._path_chart(episode), *([] if agent.values is None else [self._values_chart(values)])]
        if agent.values is None:
            return WorldReport(charts=charts)
        steps = len(episode.actions)
        answer = text(
            "It reaches the goal in {steps:step|steps}; the shortest path takes {fewest}.",
            steps=steps,
            fewest=self.fewest_steps,
        )
        return WorldReport([answer] if episode.terminated else [], charts, self._findings(episode))

    def _outcome(self, cell: Cell, move: Cell) -> Outcome:
        row, column = moved(self.maze.grid, cell, move)
        arrived = self.maze.grid[row][column] == GOAL
        return 1.0, (row, column), self.maze.goal_reward if arrived else self.maze.step_reward, arrived

    def _findings(self, episode: Episode) -> list[Finding]:
        if not episode.terminated:
            return [
                alert(
                    "goal-missed",
                    "The agent never reaches the goal. Train it for more steps, raise 'discount', or check that "
                    "the rewards favour arriving.",
                )
            ]
        if len(episode.actions) > self.fewest_steps:
            return [warning("path-not-shortest", "The agent's path is not the shortest. Train it for more steps.")]
        return []

    def _path_chart(self, episode: Episode) -> Chart:
        cells = np.array([list(row) for row in self.maze.grid])
        rows, columns = np.array(episode.states).T
        grid = self._grid(np.where(cells == WALL, np.nan, 0.0), np.where(np.isin(cells, [START, GOAL]), cells, ""))
        layers: list[Layer] = [grid, Line(columns, rows)]
        if not has_room_for_text(*self.shape):
            for mark in (START, GOAL):
                y, x = np.nonzero(np.isin(cells, mark))
                layers.append(Points(x, y, mark, emphasis=mark == GOAL))
        if episode.terminated:
            caption = text("From the start, S, to the goal, G. Dark cells are walls.")
        else:
            caption = text(
                "The cells visited from the start, S, in an episode that ended after {steps:step|steps} without "
                "reaching the goal, G. Dark cells are walls.",
                steps=len(episode.actions),
            )
        return self._chart("path", text("The agent's path"), caption, layers)

    def _values_chart(self, values: np.ndarray) -> Chart:
        goals = np.array([list(row) for row in self.maze.grid]) == GOAL
        best, moves = values.max(axis=1).reshape(self.shape), values.argmax(axis=1).reshape(self.shape)
        written = np.where(goals, GOAL, "").astype(object)
        for cell in zip(*np.nonzero(~np.isnan(best) & ~goals), strict=True):
            written[cell] = text("{arrow} {value:.3g}", arrow=_ARROWS[moves[cell]], value=best[cell])
        shades = np.where(goals, np.nanmax(best), best)
        caption = text(
            "The discounted reward that the agent expects from each cell, and the way it goes from there. Dark cells "
            "are walls, or were never reached."
        )
        if not has_room_for_text(*self.shape):
            caption = text(
                "The discounted reward that the agent expects from each cell. Dark cells are walls, or were never "
                "reached."
            )
        return self._chart("state_values", text("The value of each cell (V)"), caption, [self._grid(shades, written)])

    def _grid(self, shades: np.ndarray, cells: Any) -> Grid:
        rows, columns = ([str(position) for position in range(size)] for size in self.shape)
        return Grid(shades, rows, columns, cells)

    @staticmethod
    def _chart(name: str, title: Text, caption: Text, layers: list[Layer]) -> Chart:
        return Chart(name, title, caption, layers, x_label=text("Column"), y_label=text("Row"), leading=name == "path")


WORLD = MazeWorld
