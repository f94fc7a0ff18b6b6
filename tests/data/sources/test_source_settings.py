import json
from datetime import date

import pytest

from igarape.core.errors import StudyError
from igarape.data.sources.settings import Source
from igarape.study.problems import validated

URL = "https://example.org/a.csv"
YEARLY = "https://example.org/{year}.csv"


def drawing(**columns):
    return {"generate": {"rows": 5, "columns": columns}}


@pytest.mark.parametrize(
    "written",
    [
        {"url": YEARLY + "?token=${IGARAPE_TOKEN}", "years": "2013-now", "mirror": "a/*.csv"},
        {"url": YEARLY, "years": {"from": 2013, "to": "now"}},
        {"ckan": {"portal": "https://example.org/", "dataset": "a", "resource": 2020}},
        {"sidra": {"table": 1, "level": "n9", "periods": 2020, "classifications": {81: [1, 2]}}},
        {"dados_gov": {"dataset": "a"}},
        {"dataset": "elnino"},
        {"rows": {"z": [date(2020, 1, 1), None], "a": [float("nan"), 1]}},
        drawing(z={"normal": [0, 1]}, a=False),
    ],
)
def test_a_source_survives_a_trip_through_sorted_json(written):
    source = Source.model_validate(written)
    assert Source.model_validate(json.loads(json.dumps(source.model_dump(mode="json"), sort_keys=True))) == source


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("a.csv", "Put 'path:'"),
        ({}, "say where the data is"),
        ({"path": "a.csv", "url": URL}, "one place"),
        ({"path": URL}, "as 'url'"),
        ({"url": "a.csv"}, "use 'path'"),
        ({"url": "https://example.org:port/"}, "https://"),
        ({"url": YEARLY}, "2013-now"),
        ({"url": URL, "years": "2013-2014"}, "needs {year}"),
        ({"url": YEARLY, "years": 2013}, "range such as"),
        ({"url": YEARLY, "years": "2020-2013"}, "earlier year first"),
        ({"url": URL + "?a=${HOME}"}, "start with IGARAPE_"),
        ({"url": URL + "?a=${IGARAPE_DADOS_GOV_KEY}"}, "dados.gov.br alone"),
        ({"url": "https://${IGARAPE_HOST}/a"}, "not in its host"),
        ({"ckan": {"portal": "https://example.org/dataset/a"}}, "End it before"),
        ({"sidra": {"table": 1, "classifications": {"crop": 1}}}, "such as c81"),
        ({"dataset": "wines"}, "Did you mean 'wine'"),
        ({"dataset": "california_housing"}, "not a choice"),
        ({"rows": [["a", "b"], [1, 2, 3]]}, "row 1 has 3 values"),
        ({"rows": [["a", "a"], [1, 2]]}, "named 'a'"),
        ({"rows": {"a": [1], "b": [1, 2]}}, "differ in length"),
        (drawing(a={"normall": [0, 1]}), "Did you mean 'normal'"),
        (drawing(a={"randint": [5, 5]}), "lower bound first"),
        ({"generate": {"rows": 10**10, "columns": {"a": 1}}}, "the limit"),
    ],
)
def test_a_wrong_source_says_what_to_do(written, message):
    with pytest.raises(StudyError, match=message):
        validated(Source, written, "study.yaml")


@pytest.mark.parametrize(
    "url", ["https://ana:s3cr3t@example.org/a", URL + "?uf=AM&api_key=s3cr3t", URL + "?accessToken=s3cr3t"]
)
def test_a_secret_in_an_address_is_refused_without_being_repeated(url):
    with pytest.raises(StudyError, match="would be logged") as refusal:
        validated(Source, {"url": url}, "study.yaml")
    assert "s3cr3t" not in str(refusal.value)
