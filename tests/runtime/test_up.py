"""`up`, `down`, `ui` and `serve`, with real servers. The tests share one workspace, and run in this order."""

import base64
import re
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
from mlflow import MlflowClient, MlflowException

from igarape.lifecycle.tracking.connection import connect
from igarape.pipeline.job import Job
from igarape.pipeline.runner import run_stages
from igarape.runtime import forkserver_client
from igarape.storage.files import write_text
from igarape.storage.service_lock import ServiceLock
from igarape.storage.workspace import Workspace
from igarape.study.load import load_study
from igarape.tasks import IN_ORDER
from tests.paths import ROOT
from tests.runtime.tools import FOREIGN, eventually, finish, igarape, processes_of, query, start, web_server

STUDY = "kind: regression\ntarget: y\nmodels: [linear]\nsource: {{url: '{portal}/rows.csv'}}\n"
PREFECT_DB = ".igarape/prefect/prefect.db"


@pytest.fixture(scope="module")
def site(tmp_path_factory, common):
    """A workspace with one study, run once by hand. Its portal publishes y = slope * x, and has since changed."""
    root, home = tmp_path_factory.mktemp("up") / "estação", tmp_path_factory.mktemp("home")
    site = SimpleNamespace(root=root, home=home, slope=2, stalled=threading.Lock())

    class Portal(BaseHTTPRequestHandler):
        def do_GET(self):
            if site.stalled.locked():
                with site.stalled:
                    return
            body = "x,y\n" + "".join(f"{x},{site.slope * x}\n" for x in range(7 * site.slope))  # too few for a hold
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with web_server(Portal) as portal:
        site.study = STUDY.format(portal=portal)
        write_text(root / "studies/river.yaml", site.study + "schedule: {every: 5s}\n")
        write_text(root / "studies/broken.yaml", "kind: regresion\n")
        workspace = Workspace(root).create()
        shutil.copy(connect(common).workspace.mlflow_db, workspace.mlflow_db)
        run_stages(Job.of(load_study("river", workspace), workspace), IN_ORDER)
        site.slope = 3
        try:
            up(site)
            yield site
        finally:
            igarape("down", cwd=site.root)


def up(site):
    site.said = igarape("up", cwd=site.root, HOME=str(site.home), PREFECT_WORKER_QUERY_SECONDS="1")
    site.prefect, site.mlflow = re.findall(r"http://127\.0\.0\.1:\d+", site.said)
    site.redirect_file = Path(re.search(r"log in by opening (.+)", site.said)[1])
    site.token = re.search(r"token=(\w+)", site.redirect_file.read_text())[1]
    site.secret = (site.root / ".igarape/credential").read_text().strip()


def ask(site, path, document=None):
    """Prefect answers 503 while its database is locked, and its own clients then ask again."""
    options = {"json": document or {}, "auth": tuple(site.secret.split(":")), "trust_env": False, "timeout": 60}
    post = partial(httpx.post, f"{site.prefect}/api/{path}", **options)
    return eventually(lambda: (reply := post()).status_code != 503 and reply).raise_for_status().json()


def flow_runs(site, *states):
    return ask(site, "flow_runs/filter", {"flow_runs": {"state": {"name": {"any_": states}}}})


def busy(site):
    return flow_runs(site, "Running", "Pending", "Submitting")


def deployment(site):
    return ask(site, "deployments/filter", {"deployments": {"name": {"any_": ["river"]}}})[0]


def logged_runs(site):
    assert not [run["state"]["message"] for run in flow_runs(site, "Failed")]
    return query(site.root / "mlflow.db", "SELECT count(*) FROM runs WHERE status = 'FINISHED'")[0][0]


@contextmanager
def in_background(site, *arguments, until, **variables):
    process = start("-u", "-m", "igarape", *arguments, cwd=site.root, HOME=str(site.home), **variables)
    try:
        said = ""
        while until not in said:
            said += (line := process.stdout.readline())
            assert line, process.stderr.read()
        yield process, said
    finally:
        process.kill()
        process.communicate()


def test_a_schedule_fires_and_the_worker_follows_its_study(site):
    assert re.search(r"river +every 0:00:05", site.said)
    eventually(lambda: busy(site))
    write_text(site.root / "studies/river.yaml", site.study + "schedule: {every: 1w}\n")
    eventually(lambda: [item["schedule"]["interval"] for item in deployment(site)["schedules"]] == [7 * 86400])
    eventually(lambda: logged_runs(site) == 2 and not busy(site))


def test_down_stops_a_run_in_progress_and_leaves_nothing_open(site):
    assert site.mlflow in igarape("ui", "--no-browser", cwd=site.root)
    with site.stalled:
        ask(site, f"deployments/{deployment(site)['id']}/create_flow_run")
        eventually(lambda: query(site.root / PREFECT_DB, "SELECT id FROM task_run WHERE state_type = 'RUNNING'"))
        eventually(lambda: len(flow_runs(site, "Scheduled")) >= 3)
        assert "Stopped" in igarape("down", cwd=site.root)
    assert not processes_of(site.root)
    assert "Nothing was running" in igarape("down", cwd=site.root)
    for table in ("flow_run", "task_run"):
        assert not query(site.root / PREFECT_DB, f"SELECT id FROM {table} WHERE state_type IN ('RUNNING', 'PENDING')")


def test_after_a_month_in_another_folder_one_missed_run_catches_up(site):
    times = ("expected_start_time", "next_scheduled_start_time")
    earlier = ", ".join(f"{name} = datetime({name}, '-30 days')" for name in times)
    missed = query(site.root / PREFECT_DB, f"UPDATE flow_run SET {earlier} WHERE state_type = 'SCHEDULED' RETURNING id")
    old, site.root, site.slope = site.root, site.root.rename(site.root.with_name("moved")), 4
    up(site)
    eventually(lambda: logged_runs(site) == 3 and not busy(site))
    skipped = {run["id"] for run in flow_runs(site, "Skipped")}
    assert len({run for (run,) in missed} - skipped) == 1
    for (run,) in query(site.root / "mlflow.db", "SELECT run_uuid FROM runs"):
        url = f"{site.mlflow}/get-artifact?path=report.html&run_uuid={run}"
        report = httpx.get(url, auth=tuple(site.secret.split(":")), trust_env=False, timeout=60)
        assert (report.status_code, "river" in report.text) == (200, True)
    assert not old.exists()


def test_no_run_starts_without_the_credential_or_from_another_site(site):
    url = f"{site.prefect}/api/deployments/{deployment(site)['id']}/create_flow_run"
    signed = {"Authorization": f"Basic {base64.b64encode(site.secret.encode()).decode()}"}
    with httpx.Client(trust_env=False, timeout=60) as client:
        assert client.post(url, json={"name": "intruder"}).status_code == 401
        assert client.post(url, json={"name": "intruder"}, auth=("igarape", "guess")).status_code == 401
        for headers in FOREIGN:
            assert client.post(url, json={"name": "intruder"}, headers=signed | headers).status_code == 403
            assert client.get(site.mlflow, headers=signed | headers).status_code == 403
        assert client.get(f"{site.mlflow}/ajax-api/3.0/mlflow/assistant/config", headers=signed).status_code == 403
    assert not ask(site, "flow_runs/filter", {"flow_runs": {"name": {"any_": ["intruder"]}}})
    for process in processes_of(site.root):
        try:
            assert {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"} <= {"127.0.0.1"}
        except psutil.NoSuchProcess:
            continue


def test_mlflows_client_moves_the_champion_only_with_the_credential(site, monkeypatch):
    client = MlflowClient(site.mlflow, site.mlflow)
    with pytest.raises(MlflowException, match="401"):
        client.set_registered_model_alias("river", "champion", "1")
    monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", site.secret.partition(":")[0])
    monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", site.secret.partition(":")[2])
    version = client.get_registered_model("river").aliases["champion"]
    assert str(version) != "1"
    client.set_registered_model_alias("river", "champion", version)


def test_a_browser_goes_from_a_scheduled_run_to_its_scores_and_reruns_it_and_calls_nobody(site):
    chromium = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    outside = []

    def keep_inside(route):
        if route.request.url.startswith((f"{site.prefect}/", f"{site.mlflow}/", "file:")):
            route.continue_()
        else:
            outside.append(route.request.url)
            route.abort()

    run = eventually(lambda: [run for run in flow_runs(site, "Completed") if run["auto_scheduled"]])[0]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        context = browser.new_context(viewport={"width": 1400, "height": 3000})
        context.route("**/*", keep_inside)
        page = context.new_page()
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.goto(site.prefect)
        page.locator("input[type=password]").fill(site.secret)
        page.keyboard.press("Enter")
        page.wait_for_url("**/dashboard*")
        page.goto(site.mlflow)
        expect(page.get_by_role("heading")).to_have_text("Log in to MLflow")
        page.goto(site.redirect_file.as_uri(), wait_until="commit")
        page.wait_for_url(f"{site.mlflow}/**")
        assert site.token not in page.url and "igarape" not in page.evaluate("document.cookie")
        expect(page.get_by_role("columnheader", name="baseline_r2").first).to_be_visible()
        assert page.locator("[data-assistant-ui]").count() > page.locator("[data-assistant-ui]:visible").count() == 0

        page.goto(f"{site.prefect}/v2/runs/flow-run/{run['id']}")
        expect(page.get_by_text("rows.csv:").first).to_be_visible()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("river-scores").click()
        expect(page.get_by_role("cell", name="Root mean squared error")).to_be_visible()
        page.go_back()
        page.get_by_text("river-mlflow").click()
        page.goto(page.get_by_role("link", name="Open the MLflow run").get_attribute("href"))
        expect(page.get_by_role("link", name="baseline_r2")).to_be_visible()
        back = page.get_by_role("link", name="Flow run in Prefect").get_attribute("href")
        assert back.startswith(f"{site.prefect}/runs/flow-run/")
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html", exact=True).first.click()
        expect(page.frame_locator("iframe").get_by_role("heading", name="river")).to_be_visible()
        page.get_by_text("figures", exact=True).click()
        page.get_by_text(".png").first.click()
        page.wait_for_function("[...document.images].some(image => image.naturalWidth > 500)")

        page.goto(f"{site.prefect}/v2/deployments/deployment/{deployment(site)['id']}/run")
        page.get_by_label("Run Name").fill("asked")
        page.get_by_text("str", exact=True).first.click()
        page.get_by_role("button", name=re.compile("Select", re.I)).first.click()
        page.get_by_role("option", name="train").click()
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_text("scheduled to start now")).to_be_visible()
        (asked,) = eventually(lambda: [run for run in flow_runs(site, "Completed") if run["name"] == "asked"])
        page.goto(f"{site.prefect}/v2/runs/flow-run/{asked['id']}")
        expect(page.get_by_text("Reused: nothing changed.")).to_have_count(5)
        expect(page.get_by_text("Ran: asked to start from train.").first).to_be_attached()
        browser.close()
    assert outside == []


def test_a_second_up_follows_the_study_and_restarts_nothing(site):
    before = ServiceLock(Workspace(site.root), "worker").look(), site.prefect, site.mlflow
    (site.root / "studies/river.yaml").write_text(site.study)
    up(site)
    assert (ServiceLock(Workspace(site.root), "worker").look(), site.prefect, site.mlflow) == before
    assert [each["schedules"] for each in ask(site, "deployments/filter")] == [[]]


def test_the_repositorys_file_works_with_plain_prefect_deploy(site, tmp_path):
    shutil.copy(ROOT / "prefect.yaml", tmp_path)
    server = {"PREFECT_API_URL": f"{site.prefect}/api", "PREFECT_API_AUTH_STRING": site.secret}
    ask(site, "work_pools/", {"name": "igarape", "type": "process"})
    names = ["--name", "maze", "--name", "rio-negro"]
    finish(start("-m", "prefect", "deploy", *names, cwd=tmp_path, PREFECT_HOME=str(tmp_path), **server))
    assert {each["name"] for each in ask(site, "deployments/filter")} == {"river", "maze", "rio-negro"}


@pytest.mark.skipif(not forkserver_client.AVAILABLE, reason="there is a forkserver on Linux only")
def test_the_forkserver_runs_a_command_as_the_caller_would(site):
    def called(*arguments, **variables):
        """Return the status and output of a caller that cannot run the command by itself."""
        script = "import sys, igarape.runtime.forkserver_client as it; print(it.run_in_forkserver(sys.argv[1:]))"
        return start("-c", script, *arguments, cwd=site.root / "studies", **variables).communicate(timeout=120)

    write_text(site.root / "studies/new.csv", "x\n10\n")
    eventually(lambda: called("--version")[0] != "None\n")
    assert called("predict", "river", "new.csv", "-o", "out.csv")[0].endswith("\n0\n")
    assert float((site.root / "studies/out.csv").read_text().split()[1].split(",")[1]) == pytest.approx(40)
    out, err = called("run", "nothing")
    assert out == "1\n" and "There is no study" in err
    assert called("run", "--help", IGARAPE_LANGUAGE="pt-BR")[0].startswith("Uso: igarape run [OPÇÕES]")
    assert "1 previsão de river" in called("predict", "river", "new.csv", IGARAPE_LANGUAGE="pt-BR")[0]


def test_the_champion_is_served(site):
    serving = in_background(site, "serve", "river", until="Ctrl-C", IGARAPE_LANGUAGE="pt-BR")
    with serving as (_, said), httpx.Client(trust_env=False) as client:
        url = re.search(r"http://\S+", said)[0]
        rows = {"dataframe_records": [{"x": 10}]}
        assert "39.99" in (reply := client.post(url, json=rows, timeout=60).text) or "40.0" in reply
        assert [client.post(url, json=rows, headers=headers).status_code for headers in FOREIGN] == [403] * 3
        predict = partial(client.post, url.replace("invocations", "predict"))
        assert "responde em" in said and "outside" in predict(content="x\n1000\n").json()[0]["note"]
        assert "Did you mean 'top'?" in predict(content="x\n1\n", params={"topp": 1}).json()["message"]


def test_killing_the_supervisor_orphans_nothing_and_no_secret_was_written(site):
    psutil.Process(ServiceLock(Workspace(site.root), "up").look()["pid"]).kill()
    eventually(lambda: not processes_of(site.root), 60)
    for secret, expected in ((site.secret, ["credential"]), (site.token, [])):
        holders = [
            file.name for file in site.root.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()
        ]
        assert (holders, secret in site.said) == (expected, False)
    assert not list(site.home.iterdir())
