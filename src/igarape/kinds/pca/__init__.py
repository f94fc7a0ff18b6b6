"""Principal component analysis: a few combinations of the columns that keep most of their variation."""

from igarape.kinds import Kind, Metric
from igarape.kinds.pca.settings import PcaStudy
from igarape.text import text

KIND = Kind(
    name="pca",
    title=text("Principal component analysis"),
    study=PcaStudy,
    metrics={
        "components": Metric(text("Components"), None),
        "explained_variance": Metric(text("Share of the variation kept"), True),
        "reconstruction_error": Metric(text("Reconstruction error"), False),
    },
    judged_by=text(
        "Components summarise the rows that they were fitted on, so two models are not ranked. The newer one takes "
        "over and keeps the older one's signs."
    ),
    limits=(
        text("Components capture straight-line relations only, and a few extreme rows can turn them."),
        text("Large variation is not importance: a dropped component may hold what matters for another question."),
    ),
    answers_with_table=True,
)
