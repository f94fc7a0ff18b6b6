"""The keys that studies share. Each kind adds its own in a subclass."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from igarape.checks.settings import Check
from igarape.errors import listed
from igarape.features.settings import AnyTreatment, FeatureList, Treatment
from igarape.names import fold
from igarape.prepare.settings import Forecast, Roles, Step, forecast_of, joined_sources, looking_ahead, with_roles
from igarape.prepare.steps.dates import is_utc
from igarape.settings import Column, Columns, ReadBy, Settings, Stage, only, since
from igarape.sources.settings import Source
from igarape.splitting.settings import AnySplit, SplitMethod, SplitSettings
from igarape.store.digests import digest_of_value
from igarape.study.schedule import NotifyOrText, ScheduleOrText
from igarape.text import Language

MAIN = "source"


class Study(Settings):
    """What every study has."""

    name: Annotated[str, only("log"), Field(pattern=r"^\w[\w .-]*$", max_length=100)]
    """Names the study's folder, its MLflow experiment and its model."""
    kind: Annotated[str, since("validate")]
    """The kind of question that the study answers."""
    description: Annotated[str | None, only("log")] = None
    """A sentence or two for the top of the report."""
    language: Annotated[Language, since("evaluate")] = "en"
    """The report's language."""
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

    @classmethod
    def keys_of(cls, stage: Stage) -> set[str]:
        """Return the keys that `stage` may read."""
        marks = {
            name: next((mark for mark in field.metadata if isinstance(mark, ReadBy)), since("train"))
            for name, field in cls.model_fields.items()
        }
        return {name for name, mark in marks.items() if stage in mark.stages}

    def seen_by(self, stage: Stage) -> Self:
        """Return a copy that lacks the other keys, so that a stage cannot depend on what was not hashed."""
        view = self.model_copy()
        for name in type(self).model_fields.keys() - self.keys_of(stage):
            del view.__dict__[name]
        return view

    def side_sources(self) -> dict[str, Source]:
        """Return the tables to ingest besides `source`, by a name that is safe in a file's name."""
        return {}

    def sources(self) -> dict[str, Source]:
        """Return every table to ingest, by the stem of the file that it becomes."""
        return {f"side-{name}": source for name, source in self.side_sources().items()}

    def resolved(self, stage: Stage) -> dict[str, Any]:
        """Return the keys that a stage may read, with their defaults, as JSON values."""
        return self.model_dump(mode="json", include=self.keys_of(stage))

    def published(self) -> dict[str, Any]:
        """Return the whole study as JSON values that validate again, without its webhooks, which may be secret."""
        return self.model_dump(mode="json", exclude={"notify"})

    def definition(self, code: Mapping[str, str]) -> str:
        """Return a digest of what the user chose for the model, which a new wording or timetable leaves as it is."""
        wording: dict[str, Any] = dict.fromkeys(["description", "language", "schedule", "notify"], True)
        wording["source"] = {"citation", "licence"}
        return digest_of_value([self.model_dump(mode="json", exclude=wording, exclude_defaults=True), dict(code)])


class DataStudy(Study):
    """A study of rows from a source: a table, or a list of interactions."""

    default_split: ClassVar[SplitMethod] = "stable"

    source: Annotated[Source, only("ingest")]
    """Where the data comes from, and how it is read."""
    checks: Annotated[list[Check], only("validate", "prepare")] = []
    """The study's own checks of the data."""
    prepare: Annotated[list[Step], since("validate")] = []
    """Steps applied in order, to the source and to the files given to `predict`."""
    time: Annotated[Column | None, since("validate")] = None
    """The column that orders the rows in time. It is not a feature."""
    group: Annotated[Column | None, since("validate")] = None
    """The column whose rows belong together, such as a patient or a station. It is not a feature."""
    key: Annotated[Columns, since("validate")] = []
    """The column or columns that identify a row. They are not features."""
    keep_spellings: Annotated[bool | Columns, since("prepare")] = False
    """The columns, or `true` for all, in which labels that differ only by case, accents or spacing stay apart."""
    split: Annotated[AnySplit, since("split")] = SplitSettings()
    """Which rows are held out to score the model."""

    @model_validator(mode="after")
    def _tell_steps_the_roles(self) -> Self:
        self.__dict__["prepare"] = with_roles(self.prepare, Roles(self.time, self.group, self.outcome))
        return self

    def side_sources(self) -> dict[str, Source]:
        return joined_sources(self.prepare)

    @property
    def forecast(self) -> Forecast | None:
        return forecast_of(self.prepare, self.outcome)

    @property
    def split_method(self) -> SplitMethod:
        return self.split.method or ("time" if self.time and self.default_split != "none" else self.default_split)

    def sources(self) -> dict[str, Source]:
        sources = {MAIN: self.source} | super().sources()
        # A step that converts from UTC must be given UTC.
        if any(is_utc(getattr(step.action, "from_zone", None)) for step in self.prepare):
            return {name: source.model_copy(update={"utc": True}) for name, source in sources.items()}
        return sources

    def identity_columns(self) -> list[str]:
        """Return the columns that tell a row from the others across refreshes; none when only its content does."""
        return self.key or ([name for name in (self.time, self.group) if name] if self.time else [])

    def role_columns(self) -> list[str]:
        """Return the outcome, the time, the group and the key, as far as the study names them."""
        return [name for name in (self.outcome, self.time, self.group, *self.key) if name]

    def named_columns(self) -> list[str]:
        """Return the columns that the prepared table must have."""
        return self.role_columns()

    def label_columns(self) -> list[str]:
        """Return the named columns whose values are only told apart, such as a user's id, and never computed with."""
        return [name for name in self.named_columns() if name not in (self.outcome, self.time, self.group, *self.key)]


class TableStudy(DataStudy):
    """A study in which each row is one observation."""

    features: Annotated[FeatureList | None, since("validate")] = None
    """The columns to learn from, as a list or with a treatment each. Left out: every usable column."""
    exclude: Annotated[Columns, since("validate")] = []
    """Columns to leave out of the features."""
    treatment: Annotated[AnyTreatment, since("features")] = Treatment()
    """The treatment of every feature that it suits, where the feature's own says nothing."""

    @model_validator(mode="after")
    def _future_is_no_feature_by_default(self) -> Self:
        """A forecast hides such columns by itself. Where the target is not seen to come from them, nothing does."""
        unhidden = [name for name in looking_ahead(self.prepare) if fold(name) not in map(fold, self.exclude)]
        if unhidden and self.outcome and not self.forecast and self.features is None:
            raise ValueError(
                f"the future in {listed(unhidden)} would be a feature, as no `future` or `derive` step makes the "
                f"target '{self.outcome}' from it. Make it the target, name it under `exclude`, or list the `features`."
            )
        return self

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *(self.features or ()), *self.exclude]

    def label_columns(self) -> list[str]:
        return [name for name, how in (self.features or {}).items() if how.order or how.encode in ("onehot", "ordinal")]
