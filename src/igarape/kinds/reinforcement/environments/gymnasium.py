"""One of Gymnasium's own environments, by its id."""

import warnings
from typing import Any

import gymnasium
from gymnasium import spaces

from igarape.core.errors import StudyError, nearest
from igarape.core.text import text
from igarape.kinds.reinforcement.environment_settings import Gymnasium
from igarape.kinds.reinforcement.states import Part, States
from igarape.kinds.reinforcement.world import World

MAX_STEPS = 200
"""For the environments that set no limit of their own."""
MOST_PARTS = 256

# Gymnasium names its actions only in its documentation.
_ACTIONS = {
    "AcrobotEnv": ["negative torque", "no torque", "positive torque"],
    "BlackjackEnv": ["stick", "hit"],
    "CartPoleEnv": ["left", "right"],
    "CliffWalkingEnv": ["up", "right", "down", "left"],
    "FrozenLakeEnv": ["left", "down", "right", "up"],
    "MountainCarEnv": ["left", "coast", "right"],
    "TaxiEnv": ["south", "north", "east", "west", "pick up", "drop off"],
}


class GymnasiumWorld(World):
    def __init__(self, settings: Gymnasium, max_steps: int | None) -> None:
        env = _make(settings, max_steps)
        if not isinstance(env.action_space, spaces.Discrete) or env.action_space.start:
            raise StudyError(
                text(
                    "environment: the actions of {id} are {actions}, and these agents choose among a finite set "
                    "numbered from 0. Try FrozenLake-v1 or CartPole-v1.",
                    id=settings.id,
                    actions=env.action_space,
                )
            )
        sizes = _sizes(env.observation_space, settings.id)
        names = ["state"] if len(sizes) == 1 else [f"state_{position}" for position in range(len(sizes))]
        space = States([Part(name, size) for name, size in zip(names, sizes, strict=True)])
        actions = _ACTIONS.get(type(env.unwrapped).__name__, [str(action) for action in range(env.action_space.n)])
        assert env.spec is not None
        super().__init__(env, space, actions, env.spec.max_episode_steps or MAX_STEPS)


def _make(settings: Gymnasium, max_steps: int | None) -> gymnasium.Env[Any, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            env = gymnasium.make(settings.id, max_steps, disable_env_checker=True, **settings.options)
            env.reset(seed=0)
    except gymnasium.error.UnregisteredEnv:
        known = ["maze", "prisoners_dilemma", *gymnasium.registry]
        raise StudyError(
            text("environment: there is none named '{id}'. {hint}", id=settings.id, hint=nearest(settings.id, known))
        ) from None
    except Exception as error:  # An environment may raise anything at an option that it does not like.
        reason = str(error).partition(" was raised from the environment creator")[0]
        raise StudyError(
            text("environment: Gymnasium could not make {id}: {reason}", id=settings.id, reason=reason)
        ) from error
    return env


def _sizes(space: spaces.Space[Any], name: str) -> list[int | None]:
    """Return how many values each part of an observation takes; `None` for a measurement."""
    if isinstance(space, spaces.Box) and spaces.flatdim(space) <= MOST_PARTS:
        return [None] * spaces.flatdim(space)
    parts = list(space) if isinstance(space, spaces.Tuple) else [space]
    sizes: list[int | None] = [int(part.n) for part in parts if isinstance(part, spaces.Discrete) and not part.start]
    if len(sizes) < len(parts):
        raise StudyError(
            text(
                "environment: the observations of {name} are neither whole numbers from 0 nor a list of at most "
                "{most} measurements, which is what these agents take. Try FrozenLake-v1 or CartPole-v1.",
                name=name,
                most=MOST_PARTS,
            )
        )
    return sizes


WORLD = GymnasiumWorld
