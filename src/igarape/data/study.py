"""The keys of the studies that read a source. Each kind adds its own in a subclass."""

from typing import Annotated, ClassVar, Self

from pydantic import model_validator

from igarape.core.errors import listed
from igarape.core.settings import Column, Columns, only, since
from igarape.core.spellings import fold
from igarape.core.study import Study
from igarape.core.text import Text, text
from igarape.data.checks.settings import Check
from igarape.data.places.settings import BOUNDARIES, AnyMap
from igarape.data.prepare.action import Forecast, Roles, generated_names
from igarape.data.prepare.settings import Step, forecast_of, joined_sources, looking_ahead, with_roles
from igarape.data.prepare.steps.dates import is_utc
from igarape.data.prepare.steps.outliers import learning_steps
from igarape.data.sources.settings import Source
from igarape.data.split_settings import AnySplit, SplitMethod, SplitSettings
from igarape.data.treatments import AnyTreatment, FeatureList, Treatment

MAIN = "source"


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
    map: Annotated[AnyMap | None, only("ingest", "log")] = None
    """Draws the results on a map of municipalities or states."""

    @model_validator(mode="after")
    def _tell_steps_the_roles(self) -> Self:
        self.__dict__["prepare"] = with_roles(self.prepare, Roles(self.time, self.groups, self.outcome))
        return self

    @model_validator(mode="after")
    def _hold_out_if_asked(self) -> Self:
        """A stored study gives every key, so only a typed one can leave `method` out."""
        given = self.split.model_fields_set
        if self.default_split == "none" and "method" not in given and given - {"seed"}:
            self.__dict__["split"] = self.split.model_copy(update={"method": "time" if self.time else "stable"})
        return self

    @model_validator(mode="after")
    def _rules_can_be_learnt(self) -> Self:
        """The rules `iqr` and `zscore` wait for the split, and never change what a score is measured against."""
        if not (learning := learning_steps(self.prepare)):
            return self
        if self.kind == "forecast":
            raise ValueError(
                text(
                    "a forecast cannot use `iqr` or `zscore`: its history is also what the backtest is scored on, and "
                    "a trend soon passes bounds learnt from the past. State the bounds, as `[min, max]`."
                )
            )
        if later := [number for number in range(min(learning), len(self.prepare) + 1) if number not in learning]:
            raise ValueError(
                text(
                    "step {number} of `prepare` has `iqr` or `zscore`, which wait for the split to learn from the "
                    "training rows, so it must come after step {later} ({key}). Move it to the end.",
                    number=min(learning),
                    later=later[-1],
                    key=self.prepare[later[-1] - 1].action.key,
                )
            )
        classes = [self.outcome] if self.kind in ("classification", "anomaly") else []
        labels = {fold(name) for name in (self.time, *self.groups, *self.key, *classes) if name}
        now = self.forecast.now if self.forecast else None
        ruled: set[str] = set()
        for step in learning.values():
            if late := [name for name, bounds in step.root.items() if bounds.states and fold(name) in ruled]:
                raise ValueError(
                    text(
                        "the stated bounds of '{column}' come after its rule. Put them in an earlier step.",
                        column=late[0],
                    )
                )
            ruled.update(map(fold, step.rules))
            for name in step.rules:
                if fold(name) in labels or (now and fold(name) == fold(now) and not step.drops):
                    raise ValueError(
                        text(
                            "`iqr` and `zscore` cannot apply to '{column}': it is the study's time, group, key or "
                            "class, or the present value that the baseline repeats. State its bounds, as `[min, max]`.",
                            column=name,
                        )
                    )
        return self

    def generated_names(self) -> dict[str, Text]:
        return generated_names(step.action for step in self.prepare)

    def side_sources(self) -> dict[str, Source]:
        """Return the lookup tables to ingest besides `source`, by a name that is safe in a file's name."""
        return joined_sources(self.prepare)

    @property
    def groups(self) -> list[str]:
        """The columns of `group`, which in a forecast may be several."""
        return [self.group] if self.group else []

    @property
    def forecast(self) -> Forecast | None:
        return forecast_of(self.prepare, self.outcome)

    @property
    def split_method(self) -> SplitMethod:
        return self.split.method or ("time" if self.time and self.default_split != "none" else self.default_split)

    def sources(self) -> dict[str, Source]:
        sources = {MAIN: self.source} | {f"side-{name}": source for name, source in self.side_sources().items()}
        sources |= {BOUNDARIES: self.map.source} if self.map else {}
        # A step that converts from UTC must be given UTC.
        if any(is_utc(getattr(step.action, "from_zone", None)) for step in self.prepare):
            return {name: source.model_copy(update={"utc": True}) for name, source in sources.items()}
        return sources

    def identity_columns(self) -> list[str]:
        """Return the columns that tell a row from the others across refreshes; none when only its content does."""
        return self.key or ([self.time, *self.groups] if self.time else [])

    def role_columns(self) -> list[str]:
        """Return the outcome, the time, the group and the key, as far as the study names them."""
        return [name for name in (self.outcome, self.time, *self.groups, *self.key) if name]

    def named_columns(self) -> list[str]:
        """Return the columns that the prepared table must have."""
        return self.role_columns()

    def label_columns(self) -> list[str]:
        """Return the named columns whose values are only told apart, such as a user's id, and never computed with."""
        return [name for name in self.named_columns() if name not in (self.outcome, self.time, *self.groups, *self.key)]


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
                text(
                    "the future in {unhidden} would be a feature, as no `future` or `derive` step makes the target "
                    "'{outcome}' from it. Make it the target, name it under `exclude`, or list the `features`.",
                    unhidden=listed(unhidden),
                    outcome=self.outcome,
                )
            )
        return self

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *(self.features or ()), *self.exclude]

    def label_columns(self) -> list[str]:
        return [name for name, how in (self.features or {}).items() if how.order or how.encode in ("onehot", "ordinal")]
