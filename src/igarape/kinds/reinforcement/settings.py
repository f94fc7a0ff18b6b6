"""The keys of a reinforcement study."""

from typing import Annotated

from pydantic import Field

from igarape.core.study import Study
from igarape.core.text import Text
from igarape.kinds.reinforcement.environment_settings import Environment
from igarape.kinds.reinforcement.models import AgentModel
from igarape.kinds.reinforcement.names import STATE_PARTS
from igarape.ml.registry import AUTO, models_key


class ReinforcementStudy(Study):
    """A study of a simulation, which needs no data."""

    environment: Environment
    """The simulation to act in."""
    models: Annotated[list[AgentModel], models_key("reinforcement", "igarape.kinds.reinforcement.models")] = AUTO
    """The agents to choose from; the earlier wins a tie. Left out, or `auto`: those that suit the environment."""
    discount: float = Field(default=0.99, ge=0, le=1)
    """What a reward is worth for each step that it lies ahead."""
    max_steps: int | None = Field(default=None, ge=1, le=100_000)
    """The most steps in an episode. Left out: the environment's own limit."""
    test_episodes: int = Field(default=100, ge=2, le=10_000)
    """How many fresh episodes, each with its own seed, score the agent."""

    def generated_names(self) -> dict[str, Text]:
        return dict(STATE_PARTS)
