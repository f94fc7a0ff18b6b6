"""A study's `source`."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import BeforeValidator, Field, create_model, model_validator

from igarape.core.discovery import subclasses_in
from igarape.core.errors import listed
from igarape.core.labels import Wording
from igarape.core.settings import Column, Settings, as_list
from igarape.core.text import text
from igarape.data.fetching.addresses import YEAR, Address
from igarape.data.reading.settings import ReadSettings
from igarape.data.sources.inline import Dataset, Simulation, TypedRows
from igarape.data.sources.portals import Portal

PORTALS = subclasses_in("igarape.data.sources.portals", Portal, "key")
DOWNLOADED = ("url", *PORTALS)
ORIGINS = ("path", *DOWNLOADED, "study", "dataset", "generate", "rows")

Year = Annotated[int, Field(ge=1700, le=2200)]

Values = Annotated[
    list[Annotated[Column, Field(pattern=r"^\w[\w .,-]*$")]],
    Field(min_length=1, max_length=6000),
    BeforeValidator(as_list, json_schema_input_type=list[Column] | Column),
]


class Years(Settings):
    """The years that stand for `{year}`."""

    first: Annotated[Year, Field(alias="from")]
    """The first year."""
    last: Annotated[Year | None, Field(alias="to")] = None
    """The last year. Left out: the current one, which need not be published yet."""

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.last is not None and self.last < self.first:
            raise ValueError(
                text("{first:d} comes after {last:d}. Put the earlier year first.", first=self.first, last=self.last)
            )
        return self

    def until(self, this_year: int) -> range:
        return range(self.first, min(self.last or this_year, this_year) + 1)


def _as_years(written: object) -> object:
    if isinstance(written, dict):
        return {key: value for key, value in written.items() if (key, value) != ("to", "now")}
    if isinstance(written, Years):
        return written
    if span := re.fullmatch(r"(\d{4}) *(?:-|–|\.\.|to) *(?:(\d{4})|now)?", str(written)):
        return {"from": span[1], "to": span[2]}
    raise ValueError(
        text("expected a range such as 2013-2020, or 2013-now, but found {written}.", written=repr(written))
    )


if TYPE_CHECKING:
    _WithPortals = ReadSettings
else:
    _keys = {key: (portal | None, Field(None, description=portal.__doc__)) for key, portal in PORTALS.items()}
    _WithPortals = create_model("WithPortals", __base__=ReadSettings, **_keys)


class Source(_WithPortals):
    """Where the data comes from, and how it is read."""

    path: Annotated[str, Field(min_length=1)] | None = None
    """A file, relative to the study. A glob stacks the files that it matches."""
    url: Address | None = None
    """A file to download. It may hold `{year}`, and `${IGARAPE_NAME}` for a secret kept in the environment."""
    years: Annotated[Years, BeforeValidator(_as_years, json_schema_input_type=Years | str)] | None = None
    """The years that stand for `{year}` in `url`, such as `2013-2020` or `2013-now`."""
    each: Annotated[dict[Annotated[str, Field(pattern=r"^\w+$")], Values], Field(max_length=1)] = {}
    """A name with its values. Each stands for `{name}` in `url` or `path` in turn, and fills a column of that name."""
    mirror: Annotated[str, Field(min_length=1)] | None = None
    """Where the download's copies are in the folder given to `--mirror`: a path or a glob, which may hold `{year}`."""
    study: Annotated[str, Field(min_length=1)] | None = None
    """Another study, by its name or its file, which then runs first."""
    table: Literal["prepared", "predictions"] | None = None
    """Which table of that study: `prepared`, the default, or its held-out `predictions`."""
    dataset: Dataset | None = None
    """A table that comes with scikit-learn or statsmodels."""
    generate: Simulation | None = None
    """Simulated data."""
    rows: TypedRows | None = None
    """A small table typed here: a header and then rows, a list of records, or a list of values per column."""
    citation: Wording | None = None
    """Whom to credit; shown in the report."""
    licence: Wording | None = None
    """The data's terms of use; shown in the report."""

    @property
    def portal(self) -> Portal | None:
        return next((portal for key in PORTALS if (portal := getattr(self, key))), None)

    @property
    def downloads(self) -> bool:
        return any(getattr(self, key) is not None for key in DOWNLOADED)

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        given = [key for key in ORIGINS if getattr(self, key) is not None]
        if not given:
            raise ValueError(
                text("say where the data is, with one of {origins}.", origins=listed(ORIGINS, most=len(ORIGINS)))
            )
        if len(given) > 1:
            raise ValueError(
                text(
                    "the data comes from one place, but found {given}. Remove or null the others.", given=listed(given)
                )
            )
        if self.table and not self.study:
            raise ValueError(text("'table' chooses among another study's tables. Name that study under 'study'."))
        if re.match(r"https?://", self.path or ""):
            raise ValueError(text("'path' is for a file on this computer. Give a web address as 'url'."))
        return self

    @model_validator(mode="after")
    def _years_have_a_place(self) -> Self:
        if self.years is None and any(YEAR in (pattern or "") for pattern in (self.url, self.mirror, self.path)):
            raise ValueError(text("{{year}} needs the years that it stands for. Add a key such as 'years: 2013-now'."))
        if self.years is not None and YEAR not in (self.url or self.path or ""):
            raise ValueError(text("'years' needs {{year}} in the 'url' or 'path'. Add it there, or remove 'years'."))
        return self

    @model_validator(mode="after")
    def _values_have_a_place(self) -> Self:
        for name in self.each:
            if f"{{{name}}}" == YEAR:
                raise ValueError(text("years are given under 'years', as in 'years: 2013-now'."))
            if f"{{{name}}}" not in (self.url or self.path or "") or f"{{{name}}}" in urlsplit(self.url or "").netloc:
                raise ValueError(
                    text(
                        "'each' needs {{{name}}} in the 'path', or in the 'url' after its host. Add it there.",
                        name=name,
                    )
                )
        return self

    def one_by_one(self) -> dict[str, Self]:
        """Return a source for each value of `each`, by the folder that its files are named under: `name=value`."""
        return {
            f"{name}={value}": self.model_copy(
                update={
                    key: pattern.replace(f"{{{name}}}", quote(value) if key == "url" else value)
                    for key in ("url", "path", "mirror")
                    if (pattern := getattr(self, key))
                }
            )
            for name, values in self.each.items()
            for value in values
        }

    @model_validator(mode="before")
    @classmethod
    def _explain_a_bare_address(cls, written: Any) -> Any:
        if isinstance(written, str):
            key = "url" if re.match(r"https?://", written) else "path"
            raise ValueError(
                text("expected a block of keys. Put '{key}:' before the address, on a line of its own.", key=key)
            )
        return written
