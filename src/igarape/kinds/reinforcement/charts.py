"""The figures and tables that every reinforcement report can have."""

import numpy as np
import pandas as pd

from igarape.core.chart import Chart, Grid, Histogram, Line, Rule
from igarape.core.contract import Table
from igarape.core.text import joined, text
from igarape.kinds.reinforcement.names import move_name
from igarape.kinds.reinforcement.predictor import Agent
from igarape.ml.plain_words import column_words, model_name

_MOST_POINTS = 60
_MOST_STATES_SHOWN = 18


def learning_chart(returns: dict[str, np.ndarray], greedy: float, baseline: float) -> Chart:
    """`returns` holds each learner's training episodes."""
    lines = []
    for label, each in returns.items():
        model, _, place = label.partition(" ")
        name = joined(model_name("reinforcement", model), place)
        runs = np.array_split(np.arange(len(each)), min(max(len(each) // 3, 1), _MOST_POINTS))
        lines.append(Line([run[-1] + 1 for run in runs], [np.take(each, run).mean() for run in runs], name))
    return Chart(
        name="learning_curve",
        title=text("Learning curve"),
        caption=text(
            "The mean return of successive training episodes. It includes exploratory moves, which thin out as "
            "training goes on, so it usually ends a little under the test's."
        ),
        layers=[*lines, Rule("y", greedy, text("In the test")), Rule("y", baseline, text("Random actions"))],
        x_label=text("Training episode"),
        y_label=text("Return per episode"),
        leading=True,
    )


def convergence_chart(changes: list[float]) -> Chart:
    return Chart(
        name="convergence",
        title=text("Convergence of value iteration"),
        caption=text(
            "The largest change of any state's value in each sweep. The policy is settled once it nears zero."
        ),
        layers=[Line(np.arange(len(changes)) + 1, changes)],
        x_label=text("Sweep"),
        y_label=text("Largest change"),
    )


def returns_chart(returns: np.ndarray, baseline: np.ndarray) -> Chart:
    return Chart(
        name="returns",
        title=text("Returns of the test episodes"),
        caption=text("The further the agent's heap lies to the right of the random one, the more it has learnt."),
        layers=[Histogram(returns, text("Agent")), Histogram(baseline, text("Random actions"))],
        x_label=text("Return per episode"),
        y_label=text("Episodes"),
    )


def values_table(agent: Agent) -> Table:
    """List every countable state that the agent knows, with its action and the value of each action."""
    states = agent.space.every()
    values = agent.action_values(states)
    known = ~np.isnan(values[:, 0])
    frame = agent.space.write(states[known])
    frame["action"], frame["value"] = np.array(agent.actions)[values[known].argmax(axis=1)], values[known].max(axis=1)
    frame[[f"q_{action}" for action in agent.actions]] = values[known]
    by_action = {f"q_{action}": text("Q: {action}", action=move_name(action)) for action in agent.actions}
    labels = [label for part in agent.space.parts for label in part.labels or ()]
    return Table(
        "policy",
        frame,
        title=text("The agent's policy"),
        caption=text("The action taken in each state, the state's value (V) and each action's value (Q)."),
        headers={"action": text("Action"), "value": text("Value"), **column_words(agent.inputs), **by_action},
        words={word: move_name(word) for word in [*agent.actions, *labels]},
    )


def action_values_chart(agent: Agent, visited: np.ndarray) -> Chart:
    """Show the states of the test episodes, those met first on top, and then the others as far as there is room."""
    states = pd.DataFrame(np.vstack([visited, agent.space.every()])).drop_duplicates().to_numpy()
    values = agent.action_values(states)
    shown = np.flatnonzero(~np.isnan(values[:, 0]))[:_MOST_STATES_SHOWN]
    written = agent.space.write(states[shown]).astype(str).itertuples(index=False)
    names = [joined(*map(move_name, state), by=", ") for state in written]
    return Chart(
        name="action_values",
        title=text("The value of each action (Q)"),
        caption=text(
            "The discounted reward that the agent expects after each action; it takes the highest in the row. The "
            "states of the test episodes come first."
        ),
        layers=[Grid(values[shown], names, list(map(move_name, agent.actions)), values[shown].round(2).tolist())],
        x_label=text("Action"),
        y_label=joined(*agent.inputs, by=", "),
    )
