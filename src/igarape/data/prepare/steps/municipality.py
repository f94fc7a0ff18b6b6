"""The step that gives each row its municipality's code."""

from collections.abc import Callable
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from igarape.core.errors import DataError
from igarape.core.findings import warning
from igarape.core.settings import Column, Settings
from igarape.core.spellings import loose_key
from igarape.core.text import LIST_LENGTH, Text, joined, text
from igarape.data.places.states import ABBREVIATIONS, REGIONS, state_code
from igarape.data.prepare.action import Action
from igarape.data.sources.settings import Source

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.places.municipalities import Found, Municipalities
    from igarape.data.prepare.context import StepContext

IBGE_LIST = {"url": "https://servicodados.ibge.gov.br/api/v1/localidades/municipios", "mirror": "ibge/*DTB*MUNICIPIO*"}


class Municipality(Action, Settings):
    """Adds IBGE's code, name, state and region of a municipality that is given by its name or by a code."""

    key = "municipality"
    row_wise = True
    shorthand: ClassVar[tuple[str, Any] | None] = ("column", Column)

    column: Column
    """Holds names, codes of six or seven digits, or both, as in `130260 Manaus`."""
    state: Column | None = None
    """The state of every row, such as `MG`, or the column that holds each row's."""
    spellings: dict[Column, Column] = {}
    """Other spellings, each with IBGE's name or code."""
    unmatched: Literal["keep", "drop", "stop"] = "keep"
    """What becomes of a row whose municipality is not found. Kept, it has the new columns missing."""
    into: Column = "municipality"
    """The new columns' names start with this, and end in `_code`, `_name`, `_state` and `_region`."""
    source: Source | None = None
    """The list of municipalities, such as a saved copy of IBGE's territorial table. Left out: IBGE's service."""

    def side_source(self) -> Source:
        return self.source or Source.model_validate(IBGE_LIST)

    def makes(self) -> dict[str, list[str]]:
        read = [self.column, *([self.state] if self.state and not state_code(self.state) else [])]
        return {f"{self.into}_{part}": read for part in ("code", "name", "state", "region")}

    def generated_names(self) -> dict[str, Text]:
        words = (
            text("IBGE code of {column}", column=self.column),
            text("IBGE name of {column}", column=self.column),
            text("state of {column}", column=self.column),
            text("region of {column}", column=self.column),
        )
        return dict(zip(self.makes(), words, strict=True))

    def apply(self, work: "StepContext") -> None:
        import numpy as np
        import pandas as pd

        from igarape.data.places.municipalities import PER_STATE, Municipalities
        from igarape.data.prepare.cells import as_text, pick

        assert work.place.side is not None
        try:
            known = Municipalities(work.place.side)
        except DataError as error:
            raise work.error(error.text) from None
        cells = pd.DataFrame(
            {"place": as_text(work.table[work.column(self.column)]), "state": self._states(work)}
        ).fillna("")
        rows, distinct = cells.groupby(list(cells), sort=False).ngroup().to_numpy(), cells.drop_duplicates()
        spellings = {loose_key(written): meant for written, meant in self.spellings.items()}

        def find(place: str, state: str) -> "Found":
            return known.find(spellings.get(loose_key(place), place), state_code(state))

        found = [find(place, state) for place, state in distinct.to_numpy()]
        matched = np.array([len(each.codes) == 1 for each in found])
        codes = pd.Series([each.codes[0] for each in found if len(each.codes) == 1], dtype="int64")
        states, places = codes // PER_STATE, np.where(matched, matched.cumsum() - 1, -1)[rows]
        parts = (codes, codes.map(known.names), states.map(ABBREVIATIONS), (states // 10).map(REGIONS))
        for name, values in zip(self.makes(), parts, strict=True):
            made = pick(values if values is codes else values.astype("str"), places, work.table.index)
            work.add(name, made, text("Choose other names with `into`."))
        missed = cells[places < 0].value_counts(sort=False)
        work.tally("unmatched", missed, partial(self._account, known, find))
        if self.unmatched != "drop":
            work.mark(places < 0, text("no municipality was found, or its name needs a state"))
            return
        work.drop(places < 0, text("no municipality was found"))
        if not (codes := work.table[f"{self.into}_code"]).hasnans:
            work.put(f"{self.into}_code", codes.astype("int64"))

    def _states(self, work: "StepContext") -> Any:
        """A column of that name outranks the state that its name may spell, such as `SE`."""
        from igarape.core.names import find_column
        from igarape.data.prepare.cells import as_text

        if self.state is None or (state_code(self.state) and find_column(self.state, work.table.columns) is None):
            return self.state or ""
        states = as_text(work.table[work.column(self.state, text("A state is given by its letters, such as MG."))])
        if len(states.dropna()) and not any(map(state_code, states.dropna().unique())):
            raise work.error(
                text(
                    "'{name}' holds '{example}', which is no state's letters, name or code.",
                    name=states.name,
                    example=states.dropna().iloc[0],
                )
            )
        return states

    def _account(
        self,
        known: "Municipalities",
        find: "Callable[[str, str], Found]",
        work: "StepContext",
        cases: "pd.Series",
        rows: int,
    ) -> None:
        """`cases` counts the rows of each place and state that was not found."""
        if not (missed := {place: find(place, state) for place, state in cases.index}):
            return
        if not work.predicting and (shared := [(place, each) for place, each in missed.items() if each.codes]):
            place, each = shared[0]
            raise work.error(
                text(
                    "'{place}' may be {places}, and {n:,} names in all are so shared. Give the step `state`: a "
                    "column, or the letters of the one state.",
                    place=place,
                    places=reduce(_either, (joined(known.in_full(code)) for code in each.codes)),
                    n=len(shared),
                )
            )
        examples = [
            text("'{name}' (perhaps {close})", name=place, close=close)
            if (close := known.nearest(each))
            else f"'{place}'"
            for place, each in list(missed.items())[: LIST_LENGTH - 1]
        ]
        unfound = warning(
            "municipality-unmatched",
            "No municipality was found for {n:name|names} in {rows:row|rows}: {examples}. Where one is meant, say "
            "which under the step's `spellings`.",
            n=len(missed),
            rows=cases.sum(),
            examples=[*examples, *["…"] * (len(missed) > len(examples))],
        )
        if self.unmatched == "stop" or (cases.sum() == rows and not work.predicting):
            raise work.error(unfound.text)
        work.findings.append(unfound)


def _either(one: Text, other: Text) -> Text:
    return text("{one} or {other}", one=one, other=other)
