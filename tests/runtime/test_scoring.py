"""`serve`'s routes, beside the command and the Python call."""

import gzip
import json
import shutil
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from datetime import date, timedelta
from io import BytesIO

import httpx
import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import igarape
from igarape.core.text import text
from igarape.lifecycle.pending_predictions import earlier_predictions
from igarape.lifecycle.refresh.values import Failing, Standing
from igarape.lifecycle.tracking.champion import MODEL_FILE, champion
from igarape.lifecycle.tracking.connection import connect
from igarape.lifecycle.tracking.history import STANDING_TAG
from igarape.pipeline.job import Job
from igarape.pipeline.runner import run_stages
from igarape.runtime import loopback
from igarape.runtime.scoring import following, replies
from igarape.runtime.scoring.app import scoring_app
from igarape.runtime.scoring.following import Follower
from igarape.storage.documents import to_json
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study
from igarape.tasks import IN_ORDER
from tests.harness import User
from tests.paths import CASES

COUNTRIES, ZONES = {"NA": 0, "BR": 100, "São Tomé": 200}, {"01": 0, "02": 10, "10": 20}
COLUMNS = ["dia", "país", "zona", "peso"]
LIMIT = 200_000


def freight(day, country, zone, weight):
    return 1000 * day.month + COUNTRIES[country] + ZONES[zone] + weight / 10


def brazilian(number):
    return f"{number:,.3f}".translate(str.maketrans(",.", ".,")).removesuffix(",000")


def train(user, name, **choices):
    run_stages(Job.of(load_study(user.root / f"{name}.yaml", user.workspace), user.workspace, **choices), IN_ORDER)


@contextmanager
def served(user, name):
    """Give a client of a real server. `told` holds the lines for its terminal."""
    told = []
    follower = Follower(user.workspace, load_study(user.root / f"{name}.yaml", user.workspace), told.append)
    server = loopback.server(scoring_app(follower, LIMIT))
    with loopback.listen() as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = loopback.address(listener.getsockname()[1])
        thread.start()
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                client.told = told
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def owner(tmp_path_factory, common):
    """Someone with a study of freight, from a Brazilian file, and one of y = 2x (version 1) and y = 3x (version 2)."""
    user = User(Workspace(tmp_path_factory.mktemp("scoring") / "work space").create().root)
    shutil.copy(connect(common).workspace.mlflow_db, user.workspace.mlflow_db)
    random, lines = np.random.default_rng(0), ["dia;país;zona;peso;frete"]
    for step in range(300):
        day, weight = date(2023, 1, 1) + timedelta(step), random.integers(1000, 90_000) / 10
        country, zone = random.choice(list(COUNTRIES)), random.choice(list(ZONES))
        price = freight(day, country, zone, weight)
        lines.append(f"{day:%d/%m/%Y};{country};{zone};{brazilian(weight)};{brazilian(price)}")
    (user.root / "fretes.csv").write_text("\n".join(lines), "cp1252")
    linear = {"kind": "regression", "models": ["linear"]}
    steps = [{"derive": {"mes": "month(dia)"}}]
    features = ["mes", "país", "zona", "peso"]
    user.writes("freight.yaml", source="fretes.csv", target="frete", prepare=steps, features=features, **linear)
    train(user, "freight")
    user.writes("line.yaml", source="line.csv", target="y", key="id", features=["x"], **linear)
    for slope in (2, 3):
        (user.root / "line.csv").write_text("id,x,y\n" + "".join(f"r{x},{x},{slope * x}\n" for x in range(60)))
        train(user, "line", promote=True)
    # Version 1 does fail on the second table, which is not what most tests are about.
    user.mlflow.set_tag(user.mlflow.get_model_version("line", "2").run_id, STANDING_TAG, to_json(Standing()).decode())
    return user


@pytest.fixture(scope="module")
def client(owner):
    with served(owner, "freight") as client:
        yield client


@pytest.fixture
def line(owner):
    set_champion(owner, 1)
    with served(owner, "line") as client:
        yield client


def set_champion(user, version):
    user.mlflow.set_registered_model_alias("line", "champion", str(version))


def at_ten(client):
    reply = client.post("/predict", json=[{"x": 10}])
    return round(reply.json()[0]["prediction"]), int(reply.headers["Igarape-Version"]), findings(reply)


def findings(reply):
    return json.loads(reply.headers["Igarape-Findings"])


def test_case_served_csv_and_json(owner):
    shutil.copytree(CASES / "served-csv-and-json", owner.root / "case")
    train(owner, "case/study")
    new = owner.root / "case/new.csv"
    expected = igarape.predict(owner.root / "case/study.yaml", new, workspace=owner.root)
    assert expected["prediction"][0] == pytest.approx(360, abs=1)
    with served(owner, "case/study") as client:
        for body in (new.read_bytes(), new.read_bytes().replace(b",", b";")):
            assert client.post("/predict", content=body).json() == expected.to_dict("records")
            reply = client.post("/invocations", content=body, headers={"Content-Type": "text/csv"})
            assert reply.json() == {"predictions": expected["prediction"].tolist()}
        assert findings(client.post("/predict", content=new.read_bytes())) == expected.attrs["findings"]


ROWS = st.lists(
    st.tuples(
        st.dates(date(2024, 1, 1), date(2024, 10, 31)),
        st.sampled_from(list(COUNTRIES)),
        st.sampled_from(list(ZONES)),
        st.sampled_from([1500, 5250, 812.25, 1234.5, 20_000, None]),
    ),
    min_size=1,
    max_size=4,
)


@st.composite
def spellings(draw):
    """Draw rows, the frame of their cells as someone wrote them, and the bytes of a file that holds those."""
    rows = draw(ROWS)
    form = draw(st.sampled_from(["csv", "csv", "xlsx", "parquet", "json", "jsonl"]))
    day = draw(st.sampled_from(["%d/%m/%Y", "%Y-%m-%d", "%d.%m.%Y"]))
    number = draw(st.sampled_from([brazilian, str] + [float] * (form != "csv")))
    zone = draw(st.sampled_from([str, int]))
    cells = [[f"{d:{day}}", c, zone(z), None if w is None else number(w)] for d, c, z, w in rows]
    frame = pd.DataFrame(cells, columns=COLUMNS)[draw(st.permutations(COLUMNS))]
    frame = frame.rename(columns=draw(st.sampled_from([str, str.upper])))
    if form == "csv":
        written = frame.to_csv(index=False, sep=draw(st.sampled_from(",;\t|")), lineterminator="\r\n")
        title = draw(st.sampled_from(["", "Fretes a cotar\r\n\r\n"]))
        body = (title + written).encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"])))
    elif form in ("xlsx", "parquet"):
        buffer = BytesIO()
        (frame.to_excel if form == "xlsx" else frame.to_parquet)(buffer, index=False)
        body = buffer.getvalue()
    else:
        lines = form == "jsonl" and len(rows) > 1  # a lone object is a form of MLflow's, with a reply of its own
        body = frame.to_json(orient="records", lines=lines, force_ascii=False).encode()
    return rows, frame, draw(st.sampled_from([bytes, bytes, gzip.compress, zipped]))(body)


def zipped(body):
    with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr("rows", body)
    return buffer.getvalue()


def mlflow_forms(frame):
    cells = frame.astype(object).where(frame.notna(), None)
    records = cells.to_dict("records")
    split, columns = cells.to_dict("split"), cells.to_dict("list")
    return [{"dataframe_records": records}, {"dataframe_split": split}, {"instances": records}, {"inputs": columns}]


@settings(max_examples=20, phases=[Phase.generate])  # shrinking a failure would take minutes
@given(spellings())
def test_every_path_gives_one_answer_in_every_spelling(owner, client, spelling):
    rows, frame, body = spelling
    file, study, ours = owner.root / "new", owner.root / "freight.yaml", ["prediction", "lower", "upper", "note"]
    file.write_bytes(body)
    with chdir(owner.root):
        said = owner.types("predict", study, file, "-o", "out.parquet")
    assert said.status == 0, said.text
    expected = pd.read_parquet(owner.root / "out.parquet")[ours]
    for row, predicted in zip(rows, expected.itertuples(), strict=True):
        assert "peso" in predicted.note if row[3] is None else predicted.prediction == pytest.approx(freight(*row))
    for given_rows in (file, frame):
        assert igarape.predict(study, given_rows, workspace=owner.root)[ours].equals(expected)
    assert pd.DataFrame(client.post("/predict", content=body).json())[ours].equals(expected)
    for request in [{"content": body}, *({"json": form} for form in mlflow_forms(frame))]:
        assert client.post("/invocations", **request).json() == {"predictions": expected["prediction"].tolist()}


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({"inputs": [10, 20]}, {"predictions": [20, 40]}),
        ({"instances": [[10], [20]]}, {"predictions": [20, 40]}),
        ({"inputs": {"x": 10}, "params": {}}, {"predictions": [20]}),
        ({"dataframe_split": {"columns": ["x"], "index": [7, 7], "data": [[10], [20]]}}, {"predictions": [20, 40]}),
        ({"x": 10}, [20]),
    ],
)
def test_mlflows_rarer_forms_keep_their_replies(line, request_, expected):
    assert line.post("/invocations", json=request_).json(parse_float=lambda number: round(float(number))) == expected


def test_a_blank_row_keeps_its_place_in_mlflows_reply(line):
    for frame in (pd.DataFrame({"x": [10, None, 20]}), pd.DataFrame({"x": [10, None, 20], "id": ["a", None, "b"]})):
        first, _, last = line.post("/invocations", content=frame.to_csv(index=False)).json()["predictions"]
        assert (first, last) == pytest.approx((20, 40))
    assert [line.get(path).status_code for path in ("/ping", "/health", "/version")] == [200] * 3


def test_forms_are_stacked_and_the_address_says_how_to_read(line):
    files = [("file", ("a.csv", b"x\n1.500\n")), ("file", ("b.csv", b"x\n2\n"))]
    for mark, expected in ((",", [3000, 4]), (".", [3, 4])):
        rows = line.post("/predict", files=files, params={"decimal": mark}).json()
        assert [row["prediction"] for row in rows] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/predict", b"", 400, "is empty"),
        ("/predict", b"dia,pais,zona,peso\n", 400, "no rows"),
        ("/predict", b"dia,pais,zona\n2024-01-01,BR,01\n", 400, "'peso'"),
        ("/predict", b"dia,pais,zona,peso\n2024-01-01,BR,01,heavy\n", 400, "heavy"),
        ("/predict", b"PAR1\x15 cut short", 400, "damaged Parquet"),
        ("/predict", b"PK\3\4 cut short", 400, "cannot be unpacked"),
        ("/predict", b"\xd0\xcf\x11\xe0 cut short", 400, "The request"),
        ("/predict?top=0", b"x\n1\n", 400, "whole number"),
        ("/predict?shet=2", b"x\n1\n", 400, "Did you mean 'sheet'"),
        ("/predict?limits=1", b"x\n1\n", 400, "no option"),
        ("/predict?decimal=x", b"x\n1\n", 400, "decimal"),
        pytest.param("/predict", b"x" * (LIMIT + 1), 413, "--max-size", id="declared too large"),
        pytest.param("/predict", [b"x" * LIMIT, b"x"], 413, "--max-size", id="too large in chunks"),
        ("/invocations", b'{"inputs": [1, 2', 400, "not valid JSON"),
        ("/invocations", b'{"inputs": [[1, 2]]}', 400, "no column names"),
        ("/invocations", b'{"inputs": {"a": [1], "b": [1, 2]}}', 400, "unequal length"),
        ("/invocations", b'{"inputs": [], "instances": []}', 400, "both"),
        ("/invocations", b'{"inputs": {"a": 1, "a": 2}}', 400, "twice"),
        ("/invocations", b'{"dataframe_records": []}', 400, "no records"),
        ("/invocations", b'{"dataframe_split": {"columns": ["a"], "data": [[1, 2]]}}', 400, "row 1"),
        ("/invocations", b'{"dataframe_split": 3}', 400, "two lists"),
        ("/elsewhere", b"", 404, "/predict"),
    ],
)
def test_a_bad_request_gets_our_message(client, path, body, status, words):
    reply = client.post(path, content=iter(body) if isinstance(body, list) else body)
    assert (reply.status_code, words in reply.json()["message"]) == (status, True), reply.text
    assert "partial" not in reply.text and not client.told


def test_a_fault_of_the_server_is_told_only_on_its_terminal(owner, line, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device", str(owner.root))

    monkeypatch.setattr("igarape.lifecycle.predicting.keep_predictions", full)
    reply = line.post("/predict", json=[{"x": 1}])
    assert (reply.status_code, owner.root.name in reply.text, "No space" in str(line.told[0])) == (500, False, True)


def test_blanks_times_and_repeated_names_make_valid_json():
    moments = pd.to_datetime(["2024-03-01 10:00", None])
    table = pd.DataFrame({"t": moments, "n": [0.1 + 0.2, np.inf], "i": pd.array([1, None]), "s": ["é", None]})
    table["z"] = moments.tz_localize("America/Manaus")
    assert json.loads(b"".join(replies.json_records(table))) == [
        {"t": "2024-03-01T10:00:00", "n": 0.1 + 0.2, "i": 1, "s": "é", "z": "2024-03-01T10:00:00-04:00"},
        dict.fromkeys("tnisz"),
    ]
    long = json.loads(b"".join(replies.json_records(pd.DataFrame(np.ones((20_001, 2)), columns=["a", "a"]))))
    assert (len(long), len(long[-1])) == (20_001, 2)


def test_requests_at_once_get_their_own_answers_and_all_are_kept(owner, line):
    def ask(x):
        return line.post("/predict", json=[{"id": f"new{x}", "x": x}]).json()[0]["prediction"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(1, 17))) == pytest.approx([2 * x for x in range(1, 17)])
    kept = earlier_predictions(owner.workspace, load_study(owner.root / "line.yaml", owner.workspace).study)
    assert {f"new{x}" for x in range(1, 17)} <= set(kept["id"])


def test_a_promotion_is_followed_unless_its_model_cannot_be_opened(owner, line, monkeypatch):
    assert at_ten(line) == (20, 1, [])
    set_champion(owner, 2)
    file = champion(owner.workspace, "line").folder / MODEL_FILE
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    monkeypatch.setattr(following, "RETRY_SECONDS", 0)
    try:
        warned = ["Version 2 is the champion but cannot be opened, so version 1 goes on answering."]
        assert [at_ten(line), at_ten(line), len(line.told)] == [(20, 1, warned), (20, 1, warned), 1]
    finally:
        file.write_bytes(whole)
    assert at_ten(line) == (30, 2, [])
    owner.mlflow.delete_registered_model_alias("line", "champion")
    assert at_ten(line)[:2] == (30, 2) and "did not say" in at_ten(line)[2][0]
    set_champion(owner, 1)
    assert at_ten(line) == (20, 1, [])


def test_an_outside_mlflow_is_not_asked_for_every_request(owner, line, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", connect(owner.workspace).uri)
    monkeypatch.setattr(following, "OUTSIDE_SECONDS", 3600)
    set_champion(owner, 2)
    assert at_ten(line) == (20, 1, [])
    monkeypatch.setattr(following, "OUTSIDE_SECONDS", 0)
    assert at_ten(line) == (30, 2, [])


def test_a_champion_found_failing_while_it_is_served_says_so(owner, line):
    last = owner.mlflow.get_model_version("line", "2").run_id
    owner.mlflow.set_tag(last, STANDING_TAG, to_json(Standing({1: Failing(text("Model"), 1.0)})).decode())
    reply = line.post("/predict", json=[{"x": 10}])
    owner.mlflow.set_tag(last, STANDING_TAG, to_json(Standing()).decode())
    assert "failing" in reply.json()[0]["note"] and "failing" in findings(reply)[0]


def test_a_connection_does_not_hold_small_replies_back():
    with loopback.listen() as listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as taken:
        assert taken.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
