"""Recommending items to users, from ratings or from plain events such as purchases."""

from igarape.core.kind import Kind
from igarape.core.text import text
from igarape.kinds.recommendation.settings import RecommendationStudy

KIND = Kind(
    name="recommendation",
    title=text("Recommendation"),
    study=RecommendationStudy,
    judged_by=text(
        "Models are compared on the pairs that neither trained on: by squared error for ratings, and for lists by how "
        "high each held-out item ranks among other items."
    ),
    limits=(
        text("People choose what they rate or use, so the scores say little about items they would never pick."),
        text("An item that a user has not met counts as a miss in the lists, even if they would have liked it."),
        text("A new user or item gets a general answer until the model is trained on their history."),
    ),
    stages=("ingest", "validate", "prepare", "split", "train", "evaluate", "log"),
    row_wise=False,
)
