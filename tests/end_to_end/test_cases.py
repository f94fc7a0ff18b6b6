"""Every folder of `tests/cases`, through the command. The right results are in that folder's README."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import igarape
from igarape.lifecycle.tracking.champion import champion
from tests.harness import numbers, said_everywhere
from tests.paths import CASES

pytestmark = pytest.mark.usefixtures("no_figures", "no_flow")


@pytest.fixture
def case(request):
    return CASES / request.node.originalname.removeprefix("test_").replace("_", "-")


def linear(case, target, **more):
    return {"kind": "regression", "source": case / "train.csv", "target": target, "models": ["linear"], **more}


def tree(case, target, **more):
    return {"kind": "classification", "source": case / "train.csv", "target": target, "models": ["tree"], **more}


def read(user, file, *options):
    said = user.types("read", file, "-o", "read.parquet", "--json", *options)
    assert said.status == 0, said.text
    return pd.read_parquet(user.root / "read.parquet"), " ".join(json.loads(said.out)["findings"])


def stops(said, *words):
    return said.status != 0 and all(word in said.text for word in words)


def test_every_folder_is_covered():
    """The folders with a study of their own are tested beside the code that they are about."""
    tests = "".join(file.read_text("utf-8") for file in CASES.parent.rglob("test_*.py"))
    for folder in (folder for folder in CASES.iterdir() if folder.is_dir()):
        assert f"test_{folder.name.replace('-', '_')}" in globals() or f'"{folder.name}' in tests, folder.name


def test_unseen_category(user, case):
    user.trains(**linear(case, "custo"))
    predicted = user.predicts(case / "predict.csv")
    assert numbers(predicted)[::2] == approx([60, 130, 20])
    assert [bool(note) for note in predicted["note"]] == [False, True, False, True, False]
    assert "Pantanal" in predicted["note"][1] and predicted["note"][3] == "bioma 'AMAZONIA' taken for 'Amazônia'"
    assert numbers(predicted)[3] == approx(20)
    assert "Pantanal" in predicted.attrs["said"]


def test_zero_over_zero(user, case):
    said = user.types("run", case / "study.yaml", "--to", "prepare")
    assert said.status == 0 and said.text.count("division by zero") == 3


def test_dotted_codes(user, case):
    user.trains(kind="classification", source=case / "codes.csv", target="cnae", models=["logistic"])
    assert set(user.predicts(case / "codes.csv")["prediction"]) == {"01.1", "01.10", "01.11", "47.10"}


def test_label_spellings(user, case):
    result = user.trains(kind="classification", source=case / "wells.csv", target="unsafe", models=["logistic"])
    assert said_everywhere(result, "taken as one", "NAO")
    assert set(user.predicts(case / "wells.csv")["prediction"]) == {"Sim", "Não"}


def test_offset_then_local_time(user, case):
    steps = {"time": "moment", "prepare": [{"calendar": ["hour"]}]}
    user.trains(kind="regression", source=case / "load.csv", target="load", models=["tree"], **steps)
    for file in ("new-local.csv", "new-offset.csv"):
        assert numbers(user.predicts(case / file)) == approx([900, 300], abs=20)


def test_column_order(user, case):
    user.trains(**linear(case, "y"))
    predicted = user.predicts(case / "predict.csv")
    assert list(predicted) == ["b", "nota", "a", "prediction", "lower", "upper", "note"]
    assert numbers(predicted) == approx([15, 26, 31, 62, 43])
    refused = user.types("predict", "study.yaml", case / "predict_missing_column.csv", "-o", "none.csv")
    assert stops(refused, "predict_missing_column.csv", "'b'") and not (user.root / "none.csv").exists()


def test_int_float_signature(user, case):
    user.trains(**linear(case, "y"))
    predicted, model = user.predicts(case / "predict.csv"), user.pyfunc()
    assert numbers(predicted) == approx([8, 9.5, 14, 29, 13])
    assert "4" in predicted["note"][2] and "filled" in predicted.attrs["said"].lower()
    assert model.metadata.get_input_schema().input_names() == ["dias", "vento"]
    assert not any(champion(user.workspace, "study").folder.rglob("*.pkl"))
    assert list(model.predict(pd.read_csv(case / "predict.csv"))) == approx([8, 9.5, 14, 29, 13])


def test_stale_cache(user, case):
    data = shutil.copy(case / "v1" / "dados.csv", user.root / "dados.csv")
    study = {"kind": "regression", "source": "dados.csv", "target": "y", "models": ["linear"]}
    first = user.trains(**study, split={"method": "random", "test": 0.2})
    assert numbers(user.predicts(case / "predict.csv")) == approx([20, 30, 40, 50, 100])
    stamp = data.stat()
    data.write_bytes((case / "v2" / "dados.csv").read_bytes())
    os.utime(data, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    second = user.runs()
    assert numbers(user.predicts(case / "predict.csv")) == approx([30, 45, 60, 75, 150])
    assert len({user.mlflow.get_run(each["run_id"]).data.params["data_digest"] for each in (first, second)}) == 2
    third = user.runs()
    assert set(third["stages"].values()) == {"reused"} and third["run_id"] == second["run_id"]
    assert len(igarape.run("study.yaml").table("split/test")) == 4
    fourth = user.trains(**study, split={"method": "random", "test": 0.5})
    assert list(fourth["stages"].values()) == ["reused"] * 3 + ["ran"] * 5
    assert fourth["reasons"]["split"] == "settings changed: split.test"
    assert len(igarape.run("study.yaml").table("split/test")) == 10


def test_na_as_category(user, case):
    column = read(user, case / "train.csv")[0]["tratamento"]
    assert column.value_counts().to_dict() == {"None": 10, "NA": 10, "Cloro": 10} and column.isna().sum() == 3


def test_leading_zero_codes(user, case):
    user.trains(**linear(case, "visitas", features=["unidade"]))
    predicted = user.predicts(case / "predict.csv")
    assert numbers(predicted) == approx([20, 30, 10, 10, 20])
    assert (predicted["unidade"][0], predicted["cep"][0]) == ("012", "01001000")


def test_decimal_comma_thousands(user, case):
    for options in ([], ["--set", "decimal=,", "--set", "thousands=."]):
        table = read(user, case / "dados.csv", *options)[0]
        assert table[["populacao", "area_km2", "saldo"]].sum().tolist() == approx([61731, 11251.05, -192.25])
    assert stops(user.types("read", case / "ambiguous.csv"), "ambiguous.csv", "valor", "decimal")


def test_day_month_swap(user, case):
    user.trains(**linear(case, "valor", prepare=[{"derive": {"mes": "month(data)"}}], features=["mes"]))
    predicted = user.predicts(case / "predict.csv")
    assert numbers(predicted) == approx([20, 10, 40, 110, 60]) and predicted["data"][0] == "01/02/2024"
    assert stops(user.types("read", case / "impossible.csv"), "02/13/2024", "31/02/2024")


def test_duplicate_headers(user, case):
    table, findings = read(user, case / "same_name_twice.csv")
    assert table.iloc[:, 1:].sum().tolist() == [15, 1500] and "valor" in findings
    user.writes(kind="regression", source=case / "same_name_twice.csv", target="valor")
    assert stops(user.types("run", "study.yaml"), "valor")
    table, findings = read(user, case / "header_repeated.csv")
    assert (len(table), table["valor"].sum()) == (6, 21) and "5" in findings


def test_rare_class(user, case):
    assert said_everywhere(user.trains(**tree(case, "tempo", split={"method": "random", "stratify": True})), "granizo")


def test_positive_class(user, case):
    result = user.trains(**tree(case, "tempo", time="data", positive="chuva", split={"from": "2024-02-10"}))
    scores = [result["metrics"][name] for name in ("precision", "recall", "f1", "accuracy")]
    assert scores == approx([0.667, 0.8, 0.727, 0.85], abs=1e-3)
    report = Path(result["report"]).read_text("utf-8")
    assert "always answering seco" in report and '<td class="number">0.75</td>' in report
    assert result["baseline"]["accuracy"] == approx(0.8)  # Yesterday's weather is the stronger rule.


@pytest.mark.parametrize(
    ("target", "labels"), [("risco", ["alto", "baixo", "médio", "baixo", "alto"]), ("codigo", [33, 2, 10, 2, 33])]
)
def test_label_decoding(user, case, target, labels):
    user.trains(**tree(case, target, features=["indice"]))
    predicted = user.predicts(case / "predict.csv")
    assert predicted["prediction"].tolist() == [str(label) for label in labels]
    likeliest = predicted.filter(like="probability_").astype(float).idxmax(axis=1)
    assert likeliest.tolist() == [f"probability_{label}" for label in labels]
    assert list(user.pyfunc().predict(pd.read_csv(case / "predict.csv"))) == labels


def test_preprocessing_leakage(user, case):
    user.writes(
        **linear(
            case,
            "y",
            time="data",
            split={"from": "2024-01-17"},
            features={"x": "zscore", "z": "none", "zona": "onehot"},
        )
    )
    result = igarape.run("study.yaml", stop="features")
    raw, encoded = result.table("split/test"), result.table("features/test")
    assert encoded["x"].to_numpy()[raw["x"] == 110] == approx(9)
    assert encoded["z"].to_numpy()[raw["z"].isna()] == approx(5)
    assert not any("leste" in name for name in encoded)


def test_time_order_shuffled(user, case):
    study = tree(case, "nivel", kind="regression", time="data")
    metrics = user.trains(**study)["metrics"]
    assert (metrics["mae"], metrics["r2"]) == approx((21, -3.32), abs=0.01)
    assert said_everywhere(user.runs("--set", "split.method=random"), "data", "random")


def test_id_as_feature(user, case):
    result = user.trains(**tree(case, "resultado"))
    assert said_everywhere(result, "protocolo", "identifier") and result["metrics"]["accuracy"] < 0.7


def test_target_leak(user, case):
    result = user.trains(**tree(case, "choveu"))
    assert result["metrics"]["accuracy"] == 1 and "chuva_mm" in result["findings"][0]
    assert said_everywhere(result, "chuva_mm")


def test_empty_constant_columns(user, case):
    result = user.trains(**linear(case, "y"))
    assert said_everywhere(result, "radiacao") and said_everywhere(result, "altitude")
    assert numbers(user.predicts(case / "predict.csv")) == approx([41, 41, 41, 5, 81])


def test_duplicates_across_split(user, case):
    result = user.trains(**tree(case, "y"))
    assert said_everywhere(result, "100") and result["metrics"]["accuracy"] < 0.85
    assert said_everywhere(user.runs("--set", "split.method=random"), "test", "training")


def test_validation_passes_on_nothing(user, case):
    def run_on(name):
        shutil.copyfile(case / name, user.root / "dados.csv")
        return user.types("run", "study.yaml")

    checks = [{"column": "umidade", "min": 0, "max": 100}]
    user.writes(kind="regression", source="dados.csv", target="umidade", models=["linear"], checks=checks)
    assert run_on("good.csv").status == 0
    assert stops(run_on("header_only.csv"), "dados.csv", "0 rows")
    assert stops(run_on("all_blank.csv"), "umidade", "10 of 10")
    for _ in ("fails", "and fails again when reused"):
        assert stops(run_on("out_of_range.csv"), "dados.csv", "row 3 (140)", "row 8 (-9999)")
    assert len(user.predicts(case / "good.csv")) == 10 and user.champion() == 1


def runs_own_study(user, case, *options):
    shutil.copytree(case, user.root, dirs_exist_ok=True)
    return user.runs(*options)


def prepared(case, study="study.yaml"):
    result = igarape.run(case / study, stop="prepare")
    return result.table("prepare/table"), " ".join(map(str, result.findings))


def test_partial_last_month(user, case):
    assert said_everywhere(runs_own_study(user, case), "only part", "2024-06-01")
    last = user.predicts("calls.csv").iloc[-1]
    assert last["forecast_for"].startswith("2024-06-01") and 70 < float(last["prediction"]) < 130


def test_month_loaded_twice(user, case):
    assert all(word in prepared(case)[1] for word in ("63 copies", "2022-08-01", "58,440.16 instead of 116,880.32"))


def test_business_days(user, case):
    table, findings = prepared(case)
    assert table["forecast_for"].iloc[-1] == pd.Timestamp("2024-07-01") and "business days" in findings
    assert table["price_1_day_ago"][1:].tolist() == table["price"][:-1].tolist()
    assert table["next_price"].isna().sum() == 1


def test_epi_week_53(user, case):
    table = prepared(case, "year-lag.yaml")[0].set_index("week_start")
    assert table.loc["2021-01-03", ["week_start_year", "week_start_week"]].tolist() == [2020, 53]
    assert table["cases_1_year_ago"][52:].tolist() == table["cases"][:-52].tolist()
    shutil.copytree(case, user.root, dirs_exist_ok=True)
    step = "- timestamp: {week: SE, weeks: epidemiological, into: SE}"
    assert stops(user.types("run", "by-code.yaml"), step)
    study = user.root / "by-code.yaml"
    study.write_text(study.read_text("utf-8").replace("prepare:", f"prepare:\n  {step}"), "utf-8")
    table = prepared(user.root, "by-code.yaml")[0]
    assert table["SE"].tolist() == table["week_start"].tolist()


def test_spacing_at_predict(user, case):
    runs_own_study(user, case)
    assert all("spaced otherwise" in note for note in user.predicts("alternate-days.csv")["note"])
    assert not any("spaced" in note or "history" in note for note in user.predicts("new.csv")["note"][6:])


def test_lags_past_the_data(user, case):
    runs_own_study(user, case)
    predicted = user.predicts("new.csv").set_index("date")
    assert float(predicted["prediction"]["2024-05-15"]) == approx(400, abs=10)
    beyond = predicted.loc["2024-05-16":]
    assert set(beyond["prediction"]) == {""} and beyond["note"].str.contains("no prediction without").all()
    assert pd.isna(user.pyfunc("lags-past-the-data").predict(pd.read_csv(case / "new.csv"))[-6:]).all()


def test_window_holds_target(user, case):
    table = prepared(case)[0]
    assert table["cases_mean_3_weeks"][3:].tolist() == approx(table["cases"].rolling(3).mean()[2:-1].tolist())


def test_sidra_marks(user, case):
    table, findings = read(user, case / "reply.json")
    assert (len(table), table["Valor"].count(), table["Valor"].sum()) == (8, 5, 1250)
    assert all(mark in findings for mark in ("X", "..", "..."))


def test_inmet_hourly_to_daily(user, case):
    steps = [
        {"rename": {"PRECIPITAÇÃO TOTAL, HORÁRIO (mm)": "rain"}},
        {"rename": {"DATA (YYYY-MM-DD)": "day", "Data": "day", "HORA (UTC)": "hour", "Hora UTC": "hour"}},
        {"timestamp": {"date": "day", "hour": "hour", "from_zone": "UTC", "to_zone": "America/Manaus"}},
        {"resample": {"every": "day", "min_coverage": 22, "columns": {"rain": "sum"}}},
        {"derive": {"wet": "rain >= 1"}},
        {"future": {"column": "wet", "ahead": "1 day"}},
    ]
    source = {"path": str(case / "*.zip"), "member": "*_A101_*"}
    user.writes(kind="classification", source=source, prepare=steps, time="day", target="tomorrow")
    result = igarape.run("study.yaml", stop="prepare")
    assert len(result.table("ingest/source")) == 144
    daily = result.table("prepare/table").set_index("day")
    by_day = {name: {f"{day:%d/%m}": value for day, value in daily[name].dropna().items()} for name in daily}
    assert by_day["rain"] == approx({"29/12": 6, "31/12": 12.4, "01/01": 0})
    assert by_day["tomorrow"] == {"28/12": True, "30/12": True, "31/12": False}


def test_cold_start(user, case):
    columns = {"user": "usuario", "item": "item", "rating": "nota"}
    user.trains(kind="recommendation", source=case / "ratings.csv", split={"method": "none"}, **columns)
    predicted = user.predicts(case / "predict.csv")
    assert predicted["usuario"].tolist() == ["001", "007", "999", "001", "999"]
    assert [("user" in note, "item" in note) for note in predicted["note"][:2]] == [(False, False)] * 2
    assert "unknown user" in predicted["note"][2] and "unknown item" in predicted["note"][3]
    assert numbers(predicted)[4] == approx(3.125) and len(set(numbers(predicted))) > 2
    assert all(1 <= estimate <= 5 for estimate in numbers(predicted))
