"""The simulations. Each module here defines `WORLD`, and has its keys under its name in `Environment`."""

from importlib import import_module

from igarape.kinds.reinforcement.settings import ReinforcementStudy
from igarape.kinds.reinforcement.world import World


def world_of(study: ReinforcementStudy) -> World:
    return import_module(f"{__name__}.{study.environment.name}").WORLD(study.environment.parameters, study.max_steps)
