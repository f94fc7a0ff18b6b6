"""The page that describes a table."""

from base64 import b64encode

from igarape.core.findings import Finding
from igarape.core.language import Language
from igarape.report.charts.draw import draw
from igarape.report.explore.description import Depth, Subject, describe
from igarape.report.pages import fill


def render_exploration(subject: Subject, language: Language) -> tuple[str, list[Finding]]:
    """Return the page, and the findings on it."""
    found = describe(subject, Depth())
    page = fill(
        "explore.html",
        language,
        subject.glossary,
        name=subject.name,
        shape=subject.table.shape,
        description=found,
        pictures={chart.name: b64encode(draw(chart, language, subject.glossary)).decode() for chart in found.charts},
    )
    return page, found.findings
