"""The same answer for every user."""

from igarape.kinds.recommendation.averages import averages_of
from igarape.kinds.recommendation.models import Recipe

RECIPE = Recipe(fit=lambda parameters, data, seed: averages_of(data))
