"""A source that is too large to hold gives the table and the findings that it would give whole."""

import errno
import pickle
from datetime import date
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from igarape.core.text import text
from igarape.data.blocks import as_arrow, stacked
from igarape.data.checks.settings import Check
from igarape.data.checks.verify import verify
from igarape.data.columns.labels import choose_spellings, unify_labels
from igarape.data.prepare.apply import apply_steps
from igarape.data.prepare.settings import Step, side_name
from igarape.data.reading import blockwise, read
from igarape.data.reading.parsed_files import ParsedFiles
from igarape.data.reading.settings import ReadSettings
from igarape.storage.spill import Spill
from igarape.study.yaml_text import parse_yaml
from tests import in_blocks
from tests.in_blocks import cut, events, outcome
from tests.stages import study_of


def last_is(value):
    return lambda cells: [*cells[:-1], value]


# Each changes one column of the file as it is written. The last says whether that column must be read whole.
CHANGES = {
    "as it is": ("age", list, False),
    "a gap in whole numbers": ("age", last_is(""), False),
    "blank for long": ("town", lambda cells: [""] * 9000 + cells[9000:], False),
    "blank all along": ("town", lambda cells: [""] * len(cells), False),
    "a lone -9999": ("age", last_is("-9999"), False),
    "a -9999 that another block belies": ("age", lambda cells: ["-5000", *cells[1:-1], "-9999"], True),
    "a late leading zero": ("age", last_is("007"), True),
    "a late stray": ("cost", last_is("doze"), True),
    "a year that no calendar shows": ("day", lambda cells: ["2020-01-15"] * (len(cells) - 1) + ["0000-01-01"], False),
    "a late month first": ("day", last_is("04/25/2023"), True),
}


@pytest.mark.parametrize(("name", "change", "whole"), CHANGES.values(), ids=CHANGES)
def test_a_long_file_is_read_as_it_would_be_whole(tmp_path, name, change, whole):
    rows = events()
    cells = rows.assign(
        day=rows["day"].dt.strftime("%d/%m/%Y"), cost=rows["cost"].astype(str).str.replace(".", ",")
    ).astype(str)
    cells.assign(**{name: change(cells[name].tolist())}).to_csv(file := tmp_path / "a.csv", sep=";", index=False)
    files, settings = [(file.name, file)], ReadSettings(file_column="file")
    with patch.object(blockwise, "_read_whole", wraps=blockwise._read_whole) as read_whole:
        ours = outcome(lambda: in_blocks.read_in_blocks(files, settings, tmp_path, 5000))
    in_blocks.assert_same_reading(ours, outcome(lambda: read.read_files(files, settings)))
    assert [call.args[0] for call in read_whole.call_args_list] == [name] * whole


def test_of_many_files_only_a_changed_or_damaged_one_is_parsed_again(tmp_path):
    rows, files = events(), [(f"{number}.file", tmp_path / f"{number}.file") for number in range(3)]
    rows[:50].to_csv(files[0][1], index=False)
    rows[50:9000].rename(columns=str.upper).to_parquet(files[1][1])
    rows[9000:].drop(columns="age").to_csv(files[2][1], index=False, sep=";", decimal=",")

    def parsed_again(*digests, cluster=None):
        by_path = {path: each for (_, path), each in zip(files, digests, strict=True)}
        kept = ParsedFiles(tmp_path / "kept", by_path, "recipe", cluster)
        with patch.object(read, "read_file", wraps=read.read_file) as parse:
            ours = in_blocks.read_in_blocks(files, ReadSettings(), tmp_path, 20_000, parsed=kept)
        in_blocks.assert_same_reading(ours, read.read_files(files, ReadSettings()))
        return [call.args[0] for call in parse.call_args_list]

    assert len(parsed_again("a", "b", "c")) == 3 and parsed_again("a", "b", "c") == []
    (tmp_path / "kept" / "a" / "0.arrow").write_bytes(b"damaged")
    assert parsed_again("a", "b", "d") == ["0.file", "2.file"]

    def cluster(work, items, folder=tmp_path):
        sent.extend(name for name, _ in items)
        with patch.object(read, "read_file", read_file):
            return [pickle.loads(pickle.dumps(work))((name, folder / path.name)) for name, path in items]

    sent, read_file = [], read.read_file
    assert parsed_again("a", "e", "f", cluster=cluster) == [] and sent == ["1.file", "2.file"]
    assert parsed_again("a", "g", "f", cluster=partial(cluster, folder=tmp_path / "unseen")) == ["1.file"]


def test_a_thousand_tables_wait_in_a_few_files(tmp_path):
    spill = Spill(tmp_path)
    kept = [spill.keep(pa.table({"n": np.full(2000 + number, number)})) for number in range(1000)]
    assert [table["n"][-1].as_py() for table in kept] == list(range(1000)) and len(spill._maps) < 5
    assert spill.holds(numbers := spill.numbers([np.arange(3), np.arange(2)], 5)) and numbers.tolist() == [
        0,
        1,
        2,
        0,
        1,
    ]


def test_checks_come_to_the_same_verdict():
    rows = events().assign(late=lambda rows: rows["cost"].mask(rows.index < 8000))
    written = """
    - {column: cost, max: 3000, on_fail: drop}
    - {column: late, min: 5, on_fail: warn}
    - {column: status, in: [ok], not_null: true}
    - {column: day, max_age: 1 day, on_fail: warn}
    - {unique: [day, town, age], on_fail: drop}
    - {rows: {max: 100}}
    """
    checks = [Check.model_validate(each) for each in parse_yaml(written, "checks")]
    options = {"required": (), "target": None, "where": text("the table"), "today": date(2024, 1, 1)}
    whole = verify(rows, checks, **options)
    in_blocks.assert_same_verdict(verify(cut(rows, 5000), checks, **options), whole)
    assert sum(each.passed for each in whole.outcomes) == 3 and len(whole.dropped) > 100


def test_a_labels_spellings_are_merged_across_blocks():
    rows, study = events(), study_of("pca", time="day")
    rows.loc[11_000:, "town"] = rows["town"].replace({"Tefé": "TEFE"})
    ours, whole = choose_spellings(cut(rows, 1000), study), unify_labels(rows, study)
    assert ours.chosen == {"town": {"TEFE": "Tefé"}} and vars(ours).items() <= vars(whole).items()


MONTHLY = "{time: day, group: town, every: month, min_coverage: 0, columns: {cost: sum, n: count, age: median}}"
STEPS = {
    "events": f"[{{filter: status = 'ok'}}, {{resample: {MONTHLY}}}]",
    "a filter that empties blocks": "[{filter: day > '2023-03-20', why: Too early.}, {derive: {rate: cost / age}}]",
    "a filter that empties all": "[{filter: cost < 0}, {derive: {rate: cost / age}}]",
    "a join": "[{join: {source: {path: a.csv}, on: town, unmatched: drop}}, {drop_duplicates: [day, town]}]",
    "a map": "[{map: {column: town, values: {Tefé: 1, Lábrea: 2}, others: missing}}, {clip_outliers: {cost: [0, 9]}}]",
}


@pytest.mark.parametrize("written", STEPS.values(), ids=STEPS)
def test_steps_make_and_say_the_same(tmp_path, written):
    rows = pd.concat([events(), events()[4000:7000]], ignore_index=True)
    steps = [Step.model_validate(each) for each in parse_yaml(written, "steps")]
    towns = pd.DataFrame({"town": ["Tefé", "Coari"], "people": [70, 80]})
    options = {"lookup_tables": {side_name(1): towns} if "join" in written else {}, "code": {}}
    with patch("igarape.data.prepare.blockwise.PART_BYTES", 50_000):
        ours = outcome(lambda: apply_steps(cut(rows, 4000), steps, spill=Spill(tmp_path), **options))
    whole = outcome(lambda: apply_steps(rows, steps, **options))
    in_blocks.assert_same_preparation(ours, whole)
    assert "drops every one of the 15,000" in whole if isinstance(whole, str) else len(whole.findings) > 1


@pytest.mark.parametrize("seed", range(24))
def test_readings_are_resampled_a_few_series_at_a_time(tmp_path, seed):
    rows, step = in_blocks.readings(seed)
    steps, options = [Step.model_validate(step)], {"lookup_tables": {}, "code": {}}
    with patch("igarape.data.prepare.blockwise.PART_BYTES", len(rows) * 4):
        ours = outcome(lambda: apply_steps(cut(rows, 700), steps, spill=Spill(tmp_path), **options))
    in_blocks.assert_same_preparation(ours, outcome(lambda: apply_steps(rows, steps, **options)))


def test_readings_need_room_for_one_series_and_not_for_all(tmp_path):
    times = pd.date_range("2020", periods=2400, freq="h")
    rows = pd.MultiIndex.from_product([range(100), times], names=["station", "time"]).to_frame(index=False)

    def prepared(rows):
        step = {"time": "time", "group": "station", "every": "day", "columns": {"n": "count"}}
        options = {"lookup_tables": {}, "code": {}, "memory": 4_000_000, "spill": Spill(tmp_path)}
        with patch("igarape.data.prepare.blockwise.PART_BYTES", 200_000):
            return outcome(lambda: apply_steps(cut(rows, 50_000), [Step.model_validate({"resample": step})], **options))

    assert prepared(rows).table["n"].tolist() == [24] * 10_000
    assert "240,000 rows" in prepared(rows.assign(station=0))


def test_blocks_that_would_read_their_hours_differently_are_refused_with_advice_that_works(tmp_path):
    def prepared(hours, *first):
        steps = [Step.model_validate(each) for each in (*first, {"timestamp": {"date": "d", "hour": "h"}})]
        rows = cut(pd.DataFrame({"d": "2020-01-31", "h": hours}), 2)
        return outcome(lambda: apply_steps(rows, steps, spill=Spill(tmp_path), lookup_tables={}, code={}))

    assert prepared([0, 0, 15, 1830]).facts.packed_hours == [1]
    advice = prepared([0, 15, 100, 1830]).split("`")[-2]
    times = prepared([0, 15, 100, 1830], {"derive": {"h": advice}}).table["time"]
    assert times.dt.strftime("%H:%M").tolist() == ["00:00", "00:15", "01:00", "18:30"]


def test_early_years_in_one_block_settle_the_century(tmp_path):
    (file := tmp_path / "a.csv").write_text("day,n\n" + "".join(f"{year}-03-20,1\n" for year in range(1900, 2026)))
    files, settings = [(file.name, file)], ReadSettings()
    in_blocks.assert_same_reading(
        in_blocks.read_in_blocks(files, settings, tmp_path, 40), read.read_files(files, settings)
    )


def test_labels_are_merged_although_no_one_block_repeats_them():
    towns = pd.Series([f"São {number}" for number in range(600)] * 4)
    rows = pd.DataFrame({"town": towns.mask(towns.index >= 1800, towns.str.upper())})
    assert len(choose_spellings(cut(rows, 600), study_of("pca")).chosen["town"]) == 600


def test_one_fraction_among_codes_fails_a_pattern_alone():
    rows = pd.DataFrame({"code": [11.0, 12.5, 13.0, 14.0, 15.0, 16.0]})
    checks = [Check.model_validate({"column": "code", "pattern": r"^\d\d$", "on_fail": "drop"})]
    options = {"required": (), "target": None, "where": text("the table"), "today": date(2024, 1, 1)}
    assert [verify(each, checks, **options).dropped.tolist() for each in (rows, cut(rows, 3))] == [[1], [1]]


def test_a_kept_file_is_loaded_onto_the_disk_and_not_into_memory(tmp_path):
    pd.concat([events()] * 10).to_csv(file := tmp_path / "a.csv", index=False)
    kept, spill = ParsedFiles(tmp_path / "kept", {file: "a"}, "recipe"), Spill(tmp_path)
    read.read_files([(file.name, file)], ReadSettings(), parsed=kept)
    before = pa.total_allocated_bytes()
    (part,) = kept.tables(file.name, file, None, spill)
    assert part.rows == 120_000 and spill.holds(part.lines) and pa.total_allocated_bytes() - before < 10_000


def test_a_column_is_told_from_labels_all_along_and_not_by_its_first_block():
    sentences = [f"the patient came on day {number} with a cough" for number in range(900)]
    for cells, respelt in [
        ([None] * 300 + sentences + [sentences[0].upper()], []),
        (sentences[:300] + ["Tefé", "TEFE", "Manaus"] * 3000, ["note"]),
    ]:
        rows = pd.DataFrame({"note": pd.array(cells, "str")})
        assert [list(choose_spellings(cut(rows, n), study_of("pca")).chosen) for n in (300, 10_000)] == [respelt] * 2


def test_a_block_of_midnights_is_spelt_as_its_column_is():
    rows = pd.DataFrame({"at": pd.to_datetime(["2020-01-01 00:00"] * 3 + ["2021-01-01 10:30"] * 3)})
    checks = [Check.model_validate({"column": "at", "pattern": r".* \d\d:\d\d.*", "on_fail": "drop"})]
    options = {"required": (), "target": None, "where": text("the table"), "today": date(2024, 1, 1)}
    assert [verify(each, checks, **options).dropped.tolist() for each in (rows, cut(rows, 3))] == [[], []]


def test_long_whole_numbers_stack_with_a_block_that_has_gaps():
    blocks = [pd.DataFrame({"id": [2**53 + 1]}), pd.DataFrame({"id": [np.nan, 2.0]})]
    pd.testing.assert_frame_equal(stacked(list(map(as_arrow, blocks)), blocks[0]), pd.concat(blocks))


def test_a_full_disk_is_not_blamed_on_a_parquet_file(tmp_path):
    events().to_parquet(file := tmp_path / "a.parquet")
    with patch.object(Spill, "keep", side_effect=OSError(errno.ENOSPC, "full")), pytest.raises(OSError, match="full"):
        read.read_files([(file.name, file)], ReadSettings(), spill=Spill(tmp_path))
