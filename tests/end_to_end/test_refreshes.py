"""Refreshes that are broken, and changes that last, through the command."""

import json
import shutil
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import r2_score

from igarape.core.digests import digest_of_file
from igarape.lifecycle.tracking.champion import DIGEST_TAG, MODEL_FILE, champion
from tests.end_to_end.tables import LINE, line, save
from tests.harness import numbers, said_everywhere
from tests.paths import CASES, PUBLIC_DATA, needs_public_data
from tests.portal import Portal, Reply

pytestmark = pytest.mark.usefixtures("no_figures", "no_flow")


def refreshed(user, case, file):
    """Run a case's study on its first file, and then on its second."""
    shutil.copy(CASES / case / "study.yaml", user.root)
    for version in ("first.csv", "second.csv"):
        shutil.copy(CASES / case / version, user.root / file)
        result = user.runs()
    return result


def edit(user, lines):
    with (user.root / "study.yaml").open("a") as study:
        study.write(lines)


def report(result):
    return unescape(Path(result["report"]).read_text("utf-8"))


def test_a_change_of_unit_is_held_until_it_is_promoted(user):
    result = refreshed(user, "unit-change-at-refresh", "harvest.csv")
    assert result["held"] and not result["champion_changed"]
    assert "harvest is far outside its history in 30 rows, from 2023-05-21 to 2023-06-19" in result["alerts"][0]
    assert said_everywhere(result, "looks broken", "--promote") and "In use: version 1." in report(result)
    predicted = user.predicts(CASES / "unit-change-at-refresh" / "new.csv")
    assert numbers(predicted) == pytest.approx([150], rel=0.02)
    assert "failing on the latest rows" in predicted.attrs["said"] and "failing" in predicted["note"][0]
    assert user.runs()["alerts"] == result["alerts"]

    user.runs("--set", "seed=7")
    assert "Version 2 of" in user.types("promote", "study.yaml").text and "In use: version 1." in report(result)
    assert user.types("promote", "study.yaml", 2).status == 0 and "In use: version 2." in report(result)
    again = user.runs()
    assert not again["held"] and "looks broken" not in report(again) + str(again["alerts"])


def test_an_edit_that_leaves_the_bad_rows_out_or_mends_them_takes_over(user):
    refreshed(user, "unit-change-at-refresh", "harvest.csv")
    edit(user, "prepare:\n  - derive: {area: area * 2}\n")
    assert user.runs()["held"]
    edit(user, "  - derive: {harvest: CASE WHEN harvest > 5000 THEN harvest / 1000 ELSE harvest END}\n")
    result = user.runs()
    assert result["champion_changed"] and not result["alerts"]
    assert result["changes"][0] == "The data is as it was in the last run."


def test_an_edit_may_undo_a_new_unit_of_the_whole_file(user):
    save(user, line())
    user.trains(**LINE)
    save(user, line().eval("y = y * 1000"))
    assert user.runs()["held"]
    assert user.trains(**LINE, prepare=[{"derive": {"y": "y / 1000"}}])["champion_changed"]


def test_a_file_cut_short_is_held(user):
    result = refreshed(user, "file-cut-short", "data.csv")
    assert result["held"] and "1,890 rows, from row 111 to row 2000" in result["alerts"][0]
    predicted = user.predicts(CASES / "file-cut-short" / "new.csv")
    assert r2_score(numbers(predicted, "y"), numbers(predicted)) > 0.9


def test_an_edit_is_no_way_around_a_hold_and_counts_once_the_file_is_mended(user):
    assert refreshed(user, "edit-after-bad-refresh", "data.csv")["held"]
    edit(user, "checks:\n  - rows: {min: 10}\n")
    assert user.runs()["held"]
    (user.root / "new.csv").write_text("x\n0\n")
    assert numbers(user.predicts("new.csv")) == pytest.approx([50], abs=0.5)
    shutil.copy(CASES / "edit-after-bad-refresh" / "first.csv", user.root / "data.csv")
    result = user.runs()
    assert not result["alerts"] and result["changes"][-1] == "The new model takes over, because the study was edited."


def test_a_new_level_is_followed_within_two_more_refreshes(user):
    shutil.copy(CASES / "level-shift" / "study.yaml", user.root)
    rows, results = pd.read_csv(CASES / "level-shift" / "all.csv"), []
    for count in (1000, 1030, 1060, 1090, 1120):
        save(user, rows[:count])
        results.append(user.runs())
    assert [result["held"] for result in results] == [False, True, True, False, False]
    assert "The champion fails on the new rows" in results[1]["alerts"][0]
    assert user.champion("level-shift") == 5 and "confirmed" in results[3]["changes"][-1]
    assert all(any("failing on the latest rows" in alert for alert in result["alerts"]) for result in results[1:])

    result = user.runs("--set", "prepare=[{filter: \"day >= '2022-09-27'\"}]", "--promote")
    assert not any("failing" in alert for alert in result["alerts"])


def test_periods_that_are_filled_in_later_are_named(user):
    result = refreshed(user, "late-reports", "cases.csv")
    assert not result["held"] and said_everywhere(result, "latest 3 periods of cases", "revised upwards")
    noted = user.predicts("cases.csv")["note"].str.contains("revised upwards")
    assert noted.tolist() == [False] * (len(noted) - 3) + [True] * 3


def test_a_hold_calls_the_failure_webhook_once_and_promote_overrules_it(user):
    with Portal() as chat:
        chat.serve("/hook", Reply(b""))
        save(user, line())
        user.trains(**LINE, notify={"failure": chat.url + "/hook"})
        save(user, line()[:100])
        assert user.runs()["held"] and user.runs()["held"]
        (notice,) = [json.loads(request.body) for request in chat.requests]
    assert (notice["event"], notice["held"], notice["version"]) == ("failure", True, 2)
    result = user.runs("--promote")
    assert not result["held"] and user.champion() == 2


@needs_public_data
def test_the_grid_survives_three_slips_and_one_revision_is_one_cell(user, tmp_path):
    shutil.copytree(PUBLIC_DATA / "ons-load", tmp_path / "ons-load", copy_function=shutil.copyfile)
    file = tmp_path / "ons-load" / "CARGA_ENERGIA_2022.csv"
    rows = pd.read_csv(file, sep=";")

    def refresh(positions, factor):
        spoilt = rows.copy()
        spoilt.loc[positions, "val_cargaenergiamwmed"] *= factor
        spoilt.to_csv(file, sep=";", index=False)
        return user.runs("--mirror", tmp_path, study="grid-load")

    refresh([], 1)
    result = refresh([800], 1.01)
    day, subsystem = rows.loc[800, ["din_instante", "id_subsistema"]]
    assert said_everywhere(result, "1 cell in 1 row", f"val_cargaenergiamwmed at {day[:10]} / {subsystem}")
    assert result["champion_changed"] and not result["alerts"]
    result = refresh([1400, 1404, 1408], 1000)
    assert result["held"] and "load is far outside its history in 3 rows" in result["alerts"][0]
    assert user.champion("grid-load") == 2


def test_a_champion_that_cannot_be_opened_is_named_and_still_guards_the_data(user):
    save(user, line())
    user.trains(**LINE)
    folder = champion(user.workspace, "study").folder
    (folder / MODEL_FILE).write_bytes(b"saved by another scikit-learn")
    user.mlflow.set_model_version_tag("study", "1", DIGEST_TAG, digest_of_file(folder / MODEL_FILE))
    (folder / "requirements.txt").write_text("scikit-learn==0.1\n")
    refused = user.types("predict", "study.yaml", "data.csv")
    assert refused.status == 1 and "version 1, cannot be opened" in refused.err and "scikit-learn 0.1" in refused.err

    save(user, line().assign(y=line(seed=1)["y"]))
    result = user.runs()
    assert result["held"] and said_everywhere(result, "cannot be opened", "scikit-learn 0.1")
    save(user, line())
    result = user.runs()
    assert result["changes"][-1] == "The new model takes over, because the champion cannot be used."


def test_a_second_file_of_one_name_is_stopped_and_a_moved_one_keeps_its_history(user):
    save(user, line())
    user.trains(**LINE, name="shared")
    user.writes("other.yaml", **LINE, name="shared", features=["x"])
    for forgotten in (False, True):
        if forgotten:
            shutil.rmtree(user.workspace.state / "owners")
        for command in (["run", "other.yaml"], ["predict", "other.yaml", "data.csv"], ["promote", "other.yaml"]):
            said = user.types(*command)
            assert said.status == 1 and "belongs to study.yaml" in said.err and "'name: shared-2'" in said.err
    (user.root / "study.yaml").rename(user.root / "moved.yaml")
    assert user.runs(study="moved.yaml")["version"] == 1
    assert "belongs to moved.yaml" in user.types("run", "other.yaml").err


def spiked(table):
    return table.assign(y=table["y"].mask(table.index >= len(table) - 3, 5000.0))


def test_no_edit_brings_held_rows_in_by_another_door(user):
    save(user, line())
    user.trains(**LINE)
    broken = spiked(pd.concat([line(), line(30, seed=1, first=300)], ignore_index=True)).assign(remark="new")
    save(user, broken.rename(columns={"y": "z"}))
    assert user.trains(**LINE | {"target": "z"}, exclude=["remark"])["held"]
    save(user, broken)
    assert user.trains(**LINE, prepare=[{"drop_outliers": {"y": [-50, 50]}}])["champion_changed"]
    assert user.trains(**LINE)["held"]


def test_a_broken_joined_file_is_held_under_any_name(user):
    def trains(file, height):
        (user.root / file).write_text(
            "id,height\n" + "".join(f"{n},{height if n == 7 else n % 9}\n" for n in range(300))
        )
        return user.trains(**LINE, prepare=[{"join": {"source": {"path": file}, "on": "id"}}])

    save(user, line())
    trains("heights.csv", 7)
    assert trains("renamed.csv", 7000)["held"]


def test_a_mended_slip_leaves_no_alert_and_a_promoted_one_keeps_its_own(user):
    rows = pd.read_csv(CASES / "level-shift" / "all.csv")[:410]
    study = {"kind": "regression", "source": "data.csv", "target": "y", "time": "day", "models": ["linear"]}
    save(user, rows[:400])
    first = user.trains(**study)
    user.mlflow.delete_run(first["run_id"])
    assert user.types("clean").status == 0
    save(user, rows.assign(y=rows["y"].mask(rows.index >= 400, rows["y"] / 10)))
    user.runs("--set", "seed=7", "--promote")
    assert "failing on the latest rows" in user.predicts("data.csv").attrs["said"]
    user.types("promote", "study.yaml", 1)
    assert user.runs()["held"]
    user.types("promote", "study.yaml")
    assert "failing on the latest rows" in user.predicts("data.csv").attrs["said"]
    user.types("promote", "study.yaml", 1)
    save(user, rows)
    mended = user.runs()
    assert mended["champion_changed"] and not mended["alerts"] and "upwards" not in str(mended["findings"])


def test_a_typing_mistake_loses_neither_a_studys_name_nor_its_source(user):
    save(user, line())
    (user.root / "far" / "away").mkdir(parents=True)
    user.writes("far/away/own.yaml", **LINE | {"source": "../../data.csv"}, name="shared")
    user.runs(study="far/away/own.yaml")
    shutil.copy(user.root / "data.csv", user.root / "few.csv")
    assert "is read by the study" in user.types("read", "few.csv", "-o", "data.csv").err
    (user.root / "far/away/own.yaml").write_text("name: [shared")
    user.writes(**LINE, name="shared")
    assert "belongs to" in user.types("predict", "study.yaml", "data.csv").err
