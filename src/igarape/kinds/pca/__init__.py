"""Principal component analysis: a few combinations of the columns that keep most of their variation."""

from igarape.core.kind import Kind
from igarape.core.text import text
from igarape.kinds.pca.settings import PcaStudy

KIND = Kind(
    name="pca",
    title=text("Principal component analysis"),
    study=PcaStudy,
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
