"""The iterated prisoner's dilemma. A state is the agent's last move and the opponent's."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from igarape.core.chart import Chart, Line
from igarape.core.findings import note
from igarape.core.text import text
from igarape.kinds.reinforcement.environment_settings import Dilemma, Opponent
from igarape.kinds.reinforcement.environments.ruled import Outcome, RuledEnv
from igarape.kinds.reinforcement.names import OPPONENTS
from igarape.kinds.reinforcement.predictor import Agent
from igarape.kinds.reinforcement.states import Part, States
from igarape.kinds.reinforcement.world import Episode, World, WorldReport
from igarape.ml.outcomes import Outcomes

COOPERATE, DEFECT, NO_MOVE_YET = range(3)
MOVES = ["cooperate", "defect"]
ROUNDS = 20

CHANCE_OF_DEFECTING: dict[Opponent, Callable[[int, int], float]] = {
    "random": lambda agent, opponent: 0.5,
    "always_cooperate": lambda agent, opponent: 0,
    "always_defect": lambda agent, opponent: 1,
    "tit_for_tat": lambda agent, opponent: agent == DEFECT,
    # Its own last move remembers any earlier betrayal.
    "grudger": lambda agent, opponent: DEFECT in (agent, opponent),
}


class DilemmaWorld(World):
    def __init__(self, dilemma: Dilemma, max_steps: int | None) -> None:
        self.dilemma, payoffs = dilemma, dilemma.payoffs
        self.points = np.array(
            [[payoffs.both_cooperate, payoffs.lone_cooperator], [payoffs.lone_defector, payoffs.both_defect]], float
        )
        start = (NO_MOVE_YET, NO_MOVE_YET)
        rules = {
            last: {move: self._outcomes(last, move) for move in (COOPERATE, DEFECT)}
            for last in [start, *product((COOPERATE, DEFECT), repeat=2)]
        }
        parts = [Part(name, 3, [*MOVES, "start"], blank=NO_MOVE_YET) for name in ("own_last", "opponent_last")]
        super().__init__(RuledEnv(rules, start, (3, 3)), States(parts), MOVES, max_steps or ROUNDS)

    def outcomes(self, episodes: list[Episode]) -> Outcomes:
        return Outcomes(given={**super().outcomes(episodes).given, "defect_share": self._moves(episodes)[0].mean()})

    def steps_table(self, episodes: list[Episode]) -> pd.DataFrame:
        own, other = self._moves(episodes)
        return (
            super()
            .steps_table(episodes)
            .assign(opponent_action=np.array(MOVES)[other.ravel()], opponent_reward=self.points[other, own].ravel())
        )

    def review(self, agent: Agent, episodes: list[Episode]) -> WorldReport:
        own, other = self._moves(episodes)
        won, conceded = self.points[own, other].mean(axis=0), self.points[other, own].mean(axis=0)
        answer = text(
            "Against {opponent}, it defects in {share:.0%} of the rounds, and scores {won:.2f} a round to "
            "the opponent's {conceded:.2f}.",
            opponent=OPPONENTS[self.dilemma.opponent],
            share=own.mean(),
            won=won.mean(),
            conceded=conceded.mean(),
        )
        rounds = np.arange(len(won)) + 1
        chart = Chart(
            name="running_scores",
            title=text("The players' running scores"),
            caption=text(
                "Points so far, averaged over the test games. Lines that coincide mean that both score alike."
            ),
            layers=[Line(rounds, won.cumsum(), text("Agent")), Line(rounds, conceded.cumsum(), text("Opponent"))],
            x_label=text("Round"),
            y_label=text("Points"),
            leading=True,
        )
        (reward, sucker), (temptation, punishment) = self.points
        if temptation > reward > punishment > sucker:
            return WorldReport([answer], [chart])
        other_game = note(
            "not-a-dilemma",
            "These payoffs make another game: in a prisoner's dilemma, lone_defector > both_cooperate > both_defect > "
            "lone_cooperator.",
        )
        return WorldReport([answer], [chart], [other_game])

    def _outcomes(self, last: tuple[int, ...], move: int) -> list[Outcome]:
        defects = float(CHANCE_OF_DEFECTING[self.dilemma.opponent](*last))
        replies = {COOPERATE: 1 - defects, DEFECT: defects}
        return [
            (chance, (move, reply), float(self.points[move, reply]), False)
            for reply, chance in replies.items()
            if chance
        ]

    @staticmethod
    def _moves(episodes: list[Episode]) -> np.ndarray:
        """Return the agent's moves and the opponent's, each by game and round."""
        return np.moveaxis(np.array([episode.states[1:] for episode in episodes]), -1, 0)


WORLD = DilemmaWorld
