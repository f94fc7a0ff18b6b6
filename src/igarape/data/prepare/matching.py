"""Finding the row of another table that has each row's key."""

import numpy as np
import pandas as pd

from igarape.core.spellings import loose_key, taken_for
from igarape.core.text import text
from igarape.data.prepare.cells import as_text, describe_row, kind_in_words, kind_of
from igarape.data.prepare.context import StepContext
from igarape.data.prepare.spacing import year_starts


def find_matches(
    ours: pd.DataFrame, theirs: pd.DataFrame, work: StepContext, *, loose: bool, same_time: bool | None
) -> np.ndarray:
    """Return the position in `theirs` of each of our keys, or -1. A missing key matches nothing.

    Unless `same_time` is `None`, the last column is a time, and matches the latest one before it or, if true, at it.
    """
    keys, written = list(range(ours.shape[1])), theirs
    left, right = (_loosely(ours), _loosely(theirs)) if loose else (_spelt_like(ours, theirs, work), theirs)
    left, right = left.set_axis(keys, axis=1), right.set_axis(keys, axis=1)
    known = right.notna().all(axis=1).to_numpy()
    if (repeated := right.duplicated() & known).any():
        raise work.error(
            text(
                "the joined source has more than one row with {example} ({n:,} repeated in all), which would "
                "multiply the rows here. Add to `on` the column that tells them apart.",
                example=describe_row(written[repeated]),
                n=repeated.sum(),
            )
        )
    if left.isna().all().any() or not known.any():
        return np.full(len(ours), -1)
    if same_time is not None:
        left[keys[-1]], right[keys[-1]] = _on_one_clock(ours.iloc[:, -1], theirs.iloc[:, -1], work)
    for key, name, other in zip(keys, ours, theirs, strict=True):
        if kind_of(left[key]) != kind_of(right[key]):
            raise work.error(
                text(
                    "'{name}' holds {left} here, but '{other}' holds {right} in the joined source. Give them one type "
                    "under `types` in either source.",
                    name=name,
                    left=kind_in_words(left[key]),
                    other=other,
                    right=kind_in_words(right[key]),
                )
            )
    lookup = right[known].assign(position=np.flatnonzero(known))
    if same_time is None:
        return left.merge(lookup, how="left", on=keys)["position"].fillna(-1).to_numpy("int64")
    return _latest(left, lookup, same_time)


def _latest(left: pd.DataFrame, lookup: pd.DataFrame, same_time: bool) -> np.ndarray:
    *keys, time = left.columns
    both = pd.concat([left, lookup], ignore_index=True)
    both = pd.DataFrame(
        {"key": both.groupby(keys).ngroup() if keys else 0, "time": both[time], "position": both["position"]}
    )
    rows, others = both[: len(left)].drop(columns="position").dropna(), both[len(left) :]
    rows = rows.reset_index(names="row").sort_values("time")
    found = pd.merge_asof(rows, others.sort_values("time"), on="time", by="key", allow_exact_matches=same_time)
    return found.set_index("row")["position"].reindex(range(len(left))).fillna(-1).to_numpy("int64")


def _on_one_clock(ours: pd.Series, theirs: pd.Series, work: StepContext) -> tuple[pd.Series, pd.Series]:
    """Against their years, our dates count by their year. Against their dates, our year is its first day."""
    forms = [_form(times) for times in (ours, theirs)]
    for times, form, other in zip((ours, theirs), forms, forms[::-1], strict=True):
        unlike = other == "dates" if form == "numbers" else form.startswith("codes") and other not in (form, "numbers")
        if form == "text" or unlike:
            raise work.error(
                text(
                    "`latest` needs dates or years, but '{name}' holds '{example}'. Make dates with a `timestamp` "
                    "step.",
                    name=times.name,
                    example=as_text(times.dropna()).iloc[0],
                )
            )
    if kind_of(theirs) == "numbers":
        return (ours.dt.year if kind_of(ours) == "dates" else ours).astype("float64"), theirs.astype("float64")
    if kind_of(ours) == "numbers":
        ours = pd.Series(year_starts(ours), ours.index)
    return ours.dt.as_unit("us"), theirs.dt.as_unit("us")


def _form(times: pd.Series) -> str:
    """Tell how times are written. Numbers such as 202101 can be compared only with their like."""
    if kind_of(times) != "numbers":
        return kind_of(times)
    known = times[times.notna() & ~times.isin([0, 9999, 99_999, 999_999, 99_999_999])]
    if len(known) and known.between(1000, 2999).all():
        return "years"
    for digits, parts in {1: 4, 2: 53, 4: 1231}.items():
        years, part = divmod(known, 10**digits)
        if len(known) and years.between(1000, 2999).all() and part.between(1, parts).all():
            return f"codes of {4 + digits} digits"
    return "numbers" if len(known) else "years"


def _loosely(keys: pd.DataFrame) -> pd.DataFrame:
    loose = keys.copy(deep=False)
    for position, (_, cells) in enumerate(keys.items()):
        if kind_of(cells) == "text":
            loose.isetitem(
                position, cells.map({each: loose_key(each) or each for each in cells.dropna().unique()}).astype("str")
            )
    return loose


def _spelt_like(ours: pd.DataFrame, theirs: pd.DataFrame, work: StepContext) -> pd.DataFrame:
    """Give the keys whose spellings were merged the one that the other table has."""
    spelt = ours.copy(deep=False)
    for position, ((name, left), (_, right)) in enumerate(zip(ours.items(), theirs.items(), strict=True)):
        if any(work.merged_labels.values()) and kind_of(left) == kind_of(right) == "text":
            alike = taken_for(left.dropna().unique(), right.dropna().unique())
            if known := {label: other for label, other in alike.items() if work.is_merged(label, name)}:
                spelt.isetitem(position, left.map(known).fillna(left))
    return spelt
