"""What similar users thought of the item."""

from igarape.kinds.recommendation.models import Recipe
from igarape.kinds.recommendation.neighbours import fit_neighbours, is_quick

RECIPE = Recipe(
    fit=lambda parameters, data, seed: fit_neighbours(parameters, data, of_users=True),
    suits=lambda data: is_quick(data.per_user, data.per_item),
)
