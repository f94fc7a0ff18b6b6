"""The keys that every study has. `data.study` adds those of a source, and each kind its own."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from igarape.core.digests import digest_of_value
from igarape.core.labels import AnyLabel, Wording, glossary_of, worded
from igarape.core.language import Language, user_language
from igarape.core.schedule import NotifyOrText, ScheduleOrText
from igarape.core.settings import Column, ReadBy, Settings, Stage, only, since
from igarape.core.text import Glossary, Text


class Study(Settings):
    """What every study has."""

    name: Annotated[str, only("log"), Field(pattern=r"^\w[\w .-]*$", max_length=100)]
    """Names the study's folder, its MLflow experiment and its model."""
    kind: Annotated[str, since("validate")]
    """The kind of question that the study answers."""
    description: Annotated[Wording | None, only("log")] = None
    """A sentence or two for the top of the report."""
    language: Annotated[Language, since("evaluate")] = Field(default_factory=user_language)
    """The report's language. Left out: that of `IGARAPE_LANGUAGE`, or the computer's."""
    labels: Annotated[dict[Column, AnyLabel], since("evaluate")] = {}
    """What columns are called in reports, with their units: `load: Mean load (MW)`."""
    seed: Annotated[int, since("features"), Field(ge=0, lt=2**32)] = 42
    """Fixes every random choice in training and evaluation."""
    schedule: Annotated[ScheduleOrText | None, only()] = None
    """When `igarape up` reruns the study."""
    notify: Annotated[NotifyOrText | None, only()] = None
    """Webhooks to call on a failure or a promotion."""

    @property
    def outcome(self) -> str | None:
        """The column that predictions are scored against, where the kind has one."""
        return None

    @property
    def packages(self) -> list[str]:
        """What its model needs in order to predict that other models do not, by the names on the package index."""
        return []

    @property
    def described(self) -> str | None:
        """The description in the report's language."""
        return worded(self.description, self.language) if self.description else None

    def generated_names(self) -> dict[str, Text]:
        """Return what to show for the columns whose names we made up, such as `load_6_days_ago`."""
        return {}

    def glossary(self, language: Language | None = None) -> Glossary:
        """Return the names to show for its columns, by default in the report's language."""
        return glossary_of(self.labels, self.generated_names(), language or self.language)

    @classmethod
    def keys_of(cls, stage: Stage) -> set[str]:
        """Return the keys that `stage` may read."""
        marks = {
            name: next((mark for mark in field.metadata if isinstance(mark, ReadBy)), since("train"))
            for name, field in cls.model_fields.items()
        }
        return {name for name, mark in marks.items() if stage in mark.stages}

    def sources(self) -> dict[str, Any]:
        """Return the `Source` of every table to ingest, by the stem of the file that it becomes."""
        return {}

    def resolved(self, stage: Stage) -> dict[str, Any]:
        """Return the keys that a stage may read, with their defaults, as JSON values."""
        return self.model_dump(mode="json", include=self.keys_of(stage))

    def published(self) -> dict[str, Any]:
        """Return the whole study as JSON values that validate again, without its webhooks, which may be secret."""
        return self.model_dump(mode="json", exclude={"notify"})

    def definition(self, code: Mapping[str, str]) -> str:
        """Return a digest of what the user chose for the model, which a new wording or timetable leaves as it is."""
        wording: dict[str, Any] = dict.fromkeys(
            ["description", "language", "labels", "schedule", "notify", "map"], True
        )
        wording["source"] = {"citation", "licence"}
        return digest_of_value([self.model_dump(mode="json", exclude=wording, exclude_defaults=True), dict(code)])
