"""What the user thought of similar items."""

from igarape.kinds.recommendation.models import Recipe
from igarape.kinds.recommendation.neighbours import fit_neighbours, is_quick

RECIPE = Recipe(
    fit=lambda parameters, data, seed: fit_neighbours(parameters, data, of_users=False),
    suits=lambda data: is_quick(data.per_item, data.per_user),
)
