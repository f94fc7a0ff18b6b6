"""A year of refreshes of the Manaus forecast, from a portal on this machine that misbehaves as real ones do."""

import io
import json
import zipfile

import numpy as np
import pytest

from igarape.study.load import bundled_studies
from igarape.study.yaml_text import parse_yaml
from tests.harness import said_everywhere
from tests.paths import PUBLIC_DATA, needs_public_data
from tests.portal import MAINTENANCE, Portal, Reply

pytestmark = pytest.mark.usefixtures("no_figures")
YEARS = (2016, 2017, 2018, 2019)
RAIN, TEMPERATURE, HUMIDITY, HEAD = 2, 7, 15, 9


class Station:
    """The publisher's files as rows of cells, to be edited and published."""

    def __init__(self, portal):
        self.portal, self.heads, self.rows = portal, {}, []
        for year in YEARS:
            lines = next(PUBLIC_DATA.glob(f"inmet/*_A101_*-{year}_A_*")).read_text("latin-1").splitlines()
            self.heads[year] = lines[:HEAD]
            self.rows += [line.split(";") for line in lines[HEAD:]]

    def of(self, month):
        return [row for row in self.rows if row[0].startswith(f"2019/{month:02}")]

    def publish(self, month, rows=None):
        for year in YEARS:
            shown = [row for row in rows or self.rows if row[0][:4] == str(year) and row[0] < f"2019/{month + 1:02}"]
            content = "\n".join([*self.heads[year], *map(";".join, shown)]).encode("latin-1")
            with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
                packed.writestr(zipfile.ZipInfo(f"INMET_N_AM_A101_MANAUS_{year}.CSV"), content)
            self.portal.serve(f"/{year}.zip", Reply(archive.getvalue(), tagged=True))

    def scrambled(self):
        """Shuffle the rain of whole days, through all the years before the test rows."""
        days = sum(row[0] < "2019" for row in self.rows) // 24
        order = np.random.default_rng(0).permutation(days)
        rain = [self.rows[day * 24 + hour][RAIN] for day in order for hour in range(24)]
        shuffled = [[*row[:RAIN], value, *row[RAIN + 1 :]] for row, value in zip(self.rows, rain, strict=False)]
        return shuffled + self.rows[len(rain) :]


@needs_public_data
def test_a_year_of_refreshes(user):
    study = parse_yaml(bundled_studies()["manaus-rain"].read_text("utf-8"), "")
    with Portal() as portal:
        station = Station(portal)
        study["source"] |= {"url": portal.url + "/{year}.zip", "years": f"{YEARS[0]}-{YEARS[-1]}"}
        user.writes(**study | {"name": "study", "labels": {}})

        def refresh(month, rows=None):
            station.publish(month, rows)
            result = user.runs()
            return result, user.mlflow.get_run(result["run_id"]).data.metrics

        first, _ = refresh(1)
        for month in (2, 3, 4):
            result, logged = refresh(month)
            assert logged["refresh_rows_added"] == len(station.of(month)) / 24 and logged["refresh_rows_removed"] == 0
            assert said_everywhere(result, "Added since the last run") and result["comparison"] != "worse"
        assert said_everywhere(result, "earlier prediction")

        for row in station.of(2):
            row[TEMPERATURE] = row[TEMPERATURE] and f"{float(row[TEMPERATURE].replace(',', '.')) + 0.3:.1f}".replace(
                ".", ","
            )
        result, logged = refresh(5)
        assert said_everywhere(result, "Revised since the last run", "BULBO SECO, HORARIA (°C) at 2019-02-01 / ")
        assert logged["refresh_cells_revised"] == sum(bool(row[TEMPERATURE]) for row in station.of(2))
        refresh(6)

        for row in station.of(7):
            row[HUMIDITY] = ""
        assert said_everywhere(refresh(7)[0], "humidity", "Blank far more often")

        champion = user.champion()
        portal.serve("/2019.zip", MAINTENANCE)
        refused = user.types("run", "study.yaml")
        assert refused.status == 1 and "2019.zip" in refused.err and "web page" in refused.err
        assert user.champion() == champion
        refresh(9)

        champion = user.champion()
        result, _ = refresh(10, station.scrambled())
        assert result["held"] and user.champion() == champion
        assert "The champion stays" in result["changes"][-1]
        refresh(11)
        last, _ = refresh(12)
        assert user.champion() > result["version"] and last["metrics"]["roc_auc"] > 0.6

    replayed = json.loads(user.types("replay", first["run_id"], "--json").out)
    assert replayed["metrics"] == first["metrics"]


@needs_public_data
def test_manaus_rain_meets_its_reference_and_forecasts_the_next_day(user, tmp_path):
    (mirror := tmp_path / "mirror" / "inmet").mkdir(parents=True)
    for file in PUBLIC_DATA.glob("inmet/*_A101_*"):
        if "2026" not in file.name:
            (mirror / file.name).symlink_to(file)
    result = user.runs("--mirror", mirror.parent, "--set", "split.from=2019-01-01", study="manaus-rain")
    assert 0.66 <= result["metrics"]["roc_auc"] < 0.75 and result["metrics"]["brier"] < result["baseline"]["brier"]
    assert result["baseline"]["brier"] == pytest.approx(0.232, abs=0.002)
    predicted = user.predicts(next(PUBLIC_DATA.glob("inmet/*_A101_*2026*")), study="manaus-rain")
    last = predicted[predicted["prediction"] != ""].iloc[-1]
    assert last["date"].startswith("2026-05-30") and 0 < float(last["probability_wet"]) < 1
