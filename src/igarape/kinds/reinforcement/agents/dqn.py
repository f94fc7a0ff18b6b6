"""A deep Q-network on scikit-learn's MLP, with replay and a target network."""

from copy import deepcopy

import numpy as np
import sklearn
from sklearn.neural_network import MLPRegressor

from igarape.kinds.reinforcement.parameters import DqnParameters
from igarape.kinds.reinforcement.practice import Lesson, Practice, Step, Trained
from igarape.kinds.reinforcement.predictor import Agent, QNetwork
from igarape.kinds.reinforcement.states import States
from igarape.kinds.reinforcement.world import State, returns_of, seeds_for

_STEPS_PER_VALUE = 100
_USUAL_STEPS = (2000, 30_000)
_WARM_UP = 0.05
"""The share of the training that is played before any update, to fill the memory and show the scale of things."""
_TARGET_REFRESHES = 100
_STEADYING = 0.03
_CHECKPOINTS = 10
_CHECKPOINT_EPISODES = 10


def train(settings: DqnParameters, lesson: Lesson) -> Trained:
    """A Q-network can unlearn what it knew, so checkpoints are kept, and the latest of those that play best wins."""
    world = lesson.world
    choices = world.space.count * len(world.actions)
    usual_steps = int(np.clip(_STEPS_PER_VALUE * choices, *_USUAL_STEPS)) if choices else _USUAL_STEPS[1]
    practice, learner = Practice(settings, lesson, usual_steps), _Learner(settings, lesson)
    checkpoints: list[QNetwork] = []
    refreshes = 0
    # Checks of each tiny batch cost more than the arithmetic does.
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for count, step in enumerate(practice.steps(learner.best_action), 1):
            learner.memory.add(step)
            if practice.progress < _WARM_UP or count % settings.train_every:
                continue
            steady = learner.update()
            due = (
                count // settings.target_every if settings.target_every else int(practice.progress * _TARGET_REFRESHES)
            )
            if due > refreshes:
                refreshes, learner.target = due, deepcopy(learner.network)
            if int(practice.progress * _CHECKPOINTS) > len(checkpoints):
                checkpoints.append(deepcopy(steady))
        checkpoints.append(learner.update())
    agents = [
        Agent(world.space, world.actions, each, learner.memory.met, learner.memory.bounds) for each in checkpoints
    ]
    seeds = seeds_for("checkpoints", lesson.seed, _CHECKPOINT_EPISODES)
    return Trained(
        max(reversed(agents), key=lambda agent: returns_of(world.play(agent, seeds)).mean()), practice.episodes
    )


class _Memory:
    """The latest steps, and the extent of all the states ever acted in."""

    def __init__(self, size: int, space: States) -> None:
        self.space, self.added = space, 0
        shape = (len(space.parts),)
        fields = [("state", float, shape), ("action", int), ("reward", float), ("next", float, shape), ("ended", bool)]
        self.steps = np.zeros(size, fields)
        self.met = np.zeros(space.count, bool) if space.count else None
        self.bounds = None if space.count else np.outer([np.inf, -np.inf], np.ones(shape))

    def add(self, step: Step) -> None:
        self.steps[self.added % len(self.steps)] = step
        self.added += 1
        if self.met is not None:
            self.met[self.space.numbers(np.array([step[0]]))] = True
        if self.bounds is not None:
            self.bounds[:] = np.minimum(self.bounds[0], step[0]), np.maximum(self.bounds[1], step[0])

    @property
    def kept(self) -> np.ndarray:
        return self.steps[: self.added]


class _Learner:
    """`network` shares its weights with the MLP, and applies them without scikit-learn's checks."""

    def __init__(self, settings: DqnParameters, lesson: Lesson) -> None:
        self.batch, self.discount, self.world = settings.batch, lesson.discount, lesson.world
        self.memory = _Memory(settings.memory, self.world.space)
        self.random = np.random.default_rng(lesson.seed)
        self.mlp = MLPRegressor(
            hidden_layer_sizes=settings.layers,
            learning_rate_init=settings.learning_rate,
            batch_size=settings.batch,
            alpha=0,
            shuffle=False,
            random_state=np.random.RandomState(lesson.seed),
        )
        self.network: QNetwork | None = None
        self.target: QNetwork | None = None
        self.steady: QNetwork | None = None

    def best_action(self, state: State) -> int:
        if self.network is None:
            return int(self.random.integers(len(self.world.actions)))
        return int(self.network.of(self.world.space, np.array([state])).argmax())

    def update(self) -> QNetwork:
        """Replay a batch, and return a running mean of the weights, which is free of the last batches' jitter.

        The network picks each next action and the target network values it, as in double DQN.
        """
        network, space = self.network or self._start(), self.world.space
        steps, rows = self.random.choice(self.memory.kept, self.batch), np.arange(self.batch)
        inputs, following = (space.inputs(steps[key]) / network.input_scale for key in ("state", "next"))
        future = (self.target or network).forward(following)[rows, network.forward(following).argmax(axis=1)]
        # The other actions' targets are their present values, so that they pull on nothing.
        targets = network.forward(inputs)
        targets[rows, steps["action"]] = (
            steps["reward"] / network.value_scale + self.discount * future * ~steps["ended"]
        )
        self.mlp.partial_fit(inputs, targets)
        self.steady = self.steady or deepcopy(network)
        for mean, latest in zip(
            self.steady.weights + self.steady.biases, network.weights + network.biases, strict=True
        ):
            mean += _STEADYING * (latest - mean)
        return self.steady

    def _start(self) -> QNetwork:
        """Scale the inputs and the values to about one, which is what Adam's step size presumes."""
        steps, space = self.memory.kept, self.world.space
        inputs = space.inputs(steps["state"])
        spread = np.ones(inputs.shape[1]) if space.count else 2 * inputs.std(axis=0)
        horizon = 1 / max(1 - self.discount, 1 / self.world.max_steps)
        value_scale = float(np.abs(steps["reward"]).max() * np.sqrt(horizon)) or 1.0
        # An MLP has no weights until it has seen a batch.
        self.mlp.partial_fit(np.zeros((self.batch, inputs.shape[1])), np.zeros((self.batch, len(self.world.actions))))
        self.network = QNetwork(self.mlp.coefs_, self.mlp.intercepts_, np.where(spread > 0, spread, 1), value_scale)
        return self.network
