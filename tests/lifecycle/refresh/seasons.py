"""Public seasonal series as studies, each with the ends of the periods at which it is published."""

import pandas as pd

from igarape.data.prepare.apply import apply_steps
from igarape.data.reading.read import read_files
from igarape.storage.workspace import Workspace
from igarape.study.load import bundled_studies, load_study
from tests.lifecycle.refresh.histories import Life
from tests.ml.supervised.studies import study_of
from tests.paths import PUBLIC_DATA


def read(pattern, source):
    return read_files([(path.name, path) for path in sorted(PUBLIC_DATA.glob(pattern))], source).table


def bundled(name, pattern):
    study = load_study(bundled_studies()[name], Workspace(PUBLIC_DATA)).study
    return study, read(pattern, study.source)


def forecast(column, period, steps=(), **keys):
    lags = {"lag": {"columns": column, "back": [f"1 {period}", f"2 {period}s"]}}
    prepare = [*steps, lags, {"calendar": "season"}, {"future": {"column": column, "ahead": f"1 {period}"}}]
    return study_of("regression", time="date", prepare=prepare, models=["linear"], **keys)


def river():
    study = forecast("LEVEL", "day", [{"rename": {"DATE": "date"}}, "drop_duplicates"])
    return study, read("rivers/lstm_input.csv", study.source)


def fires(place):
    study = forecast("fires", "month")
    years = read(f"inpe-fires/{place}.csv", study.source).iloc[:, :13].apply(pd.to_numeric, errors="coerce")
    years = years.dropna(subset=years.columns[0])
    dates = pd.date_range(f"{years.iloc[0, 0]:.0f}-01-01", periods=12 * len(years), freq="MS")
    return study, pd.DataFrame({"date": dates, "fires": years.iloc[:, 1:].to_numpy(float).ravel()})


def dengue_in_a_city():
    study = forecast("casos", "week", [{"rename": {"data_iniSE": "date"}}, {"select": ["date", "casos"]}])
    return study, read("infodengue/*.csv", study.source)


def dengue_by_town():
    years = []
    for number, path in enumerate(sorted(PUBLIC_DATA.glob("dengue-mg/*.csv"))):
        table = pd.read_csv(path, sep=";", skiprows=3, encoding="latin-1", index_col=0, na_values="-")
        towns = table[table.index.str.startswith(".....")].filter(like="Semana").iloc[:, :52].astype(float)
        years.append(towns.set_axis(pd.date_range("2015-01-04", periods=9 * 52, freq="7D")[52 * number :][:52], axis=1))
    cases = pd.concat(years, axis=1).fillna(0).rename_axis(index="town", columns="date").stack()
    return forecast("cases", "week", group="town"), cases.rename("cases").reset_index()


SERIES = {
    "grid": (lambda: bundled("grid-load", "ons-load/CARGA_ENERGIA_*.csv"), "2020", "MS"),
    "rain": (lambda: bundled("manaus-rain", "inmet/*_A101_*-201?_A_*"), "2017", "MS"),
    "river": (river, "2012", "QS"),
    "fires in the state": (lambda: fires("amazonas"), "2008", "QS"),
    "fires in the biome": (lambda: fires("amazonia"), "2008", "QS"),
    "dengue in a city": (dengue_in_a_city, "2018", "2MS"),
    "dengue by town": (dengue_by_town, "2018", "2QS"),
}


def refreshes(name, every=None, **keys):
    """Yield the day, the examination and the decision of each refresh of a series."""
    load, start, usual = SERIES[name]
    study, source = load()
    study = type(study).model_validate(study.published() | keys)
    table = apply_steps(source, study.prepare, lookup_tables={}, code={}).table
    first, *days = pd.date_range(start, table["date"].max(), freq=every or usual)

    def published(day):
        rows = table[table["date"] < day]
        return rows.assign(**{study.target: rows[study.target].where(rows["forecast_for"] < day)})

    life = Life(study, published(first))
    for day in days:
        yield day, *life.refresh(published(day))
