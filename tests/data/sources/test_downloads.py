import gzip
import io
import logging
import traceback
import zipfile

import pytest

from igarape.core.errors import DataError, StudyError
from igarape.data.fetching.replies import not_data
from tests.portal import MAINTENANCE, Portal, Reply, redirect

CSV = b"day,rain\n1,0.5\n2,12\n3,7\n"
NEWER = CSV + b"4,0\n"
NOON = "Tue, 01 Mar 2022 12:00:00 GMT"


def kept_files(raw):
    return [file for file in raw.kept.glob("[!.]*") if file.is_file()] + list(raw.kept.glob(".partial*"))


def test_a_download_is_kept_with_its_address_and_shows_progress(portal, download, raw, said):
    portal.serve("/chuva diária.csv", CSV)
    url = f"{portal.url}/chuva%20diária.csv?uf=AM"
    [file] = download(url=url).files
    assert (file.name, file.address, raw.verified(file).read_bytes()) == ("chuva diária.csv", url, CSV)
    assert said[-1] == "Downloading chuva diária.csv: 0.0 of 0.0 MB"


def test_an_unchanged_file_is_not_sent_again_and_every_version_stays(portal, download, raw):
    url = portal.serve("/a.csv", *(Reply(body, tagged=True) for body in (CSV, CSV, NEWER, CSV)))
    first, same, revised, reverted = (download(url=url).files[0] for _ in range(4))
    assert [request.status for request in portal.requests] == [200, 304, 200, 200]
    assert first == same == reverted != revised
    assert set(raw.snapshots()) == {first, revised}


@pytest.mark.parametrize(("now", "asked"), [("Tue, 01 Mar 2022 12:00:05 GMT", NOON), (NOON, None)])
def test_a_date_is_trusted_only_once_its_second_has_passed(portal, download, now, asked):
    url = portal.serve("/a.csv", Reply(CSV, headers={"Last-Modified": NOON, "Date": now}))
    download(url=url), download(url=url)
    assert portal.requests[1].headers["If-Modified-Since"] == asked


def test_unchanged_means_nothing_once_a_redirect_leads_elsewhere(portal, contents):
    def dated(body):
        return lambda request: Reply(status=304) if request.headers["If-Modified-Since"] else Reply(body, 200, stamp)

    stamp = {"Last-Modified": NOON}
    url = portal.serve("/latest", redirect(portal.serve("/1", dated(CSV))), redirect(portal.serve("/2", dated(NEWER))))
    assert [contents(url=url) for _ in range(3)] == [[CSV], [NEWER], [NEWER]]
    assert portal.requests[-1].status == 304


def test_a_damaged_copy_is_downloaded_again(portal, download, contents, raw):
    url = portal.serve("/a.csv", Reply(CSV, tagged=True))
    raw.path(download(url=url).files[0]).write_bytes(CSV.upper())
    assert contents(url=url) == [CSV]


def test_setbacks_are_retried_after_growing_pauses(portal, contents, pauses, said):
    url = portal.serve("/a.csv", Reply(status=500), Reply(CSV, cut_after=15), Reply(status=429), CSV)
    assert contents(url=url) == [CSV]
    assert pauses == [0.5, 1, 2]
    assert any("500 Internal Server Error; again in" in message for message in said)


@pytest.mark.parametrize(("written", "pause"), [("30", 30), ("Tue, 01 Mar 2022 12:00:45 GMT", 45), ("soon", 0.5)])
def test_retry_after_is_honoured(portal, download, pauses, written, pause):
    download(url=portal.serve("/a.csv", Reply(status=503, headers={"Retry-After": written, "Date": NOON}), CSV))
    assert pauses == [pause]


def test_a_long_pause_is_not_waited_for(portal, download, pauses):
    with pytest.raises(DataError, match="pause of 3,600 s"):
        download(url=portal.serve("/a.csv", Reply(status=429, headers={"Retry-After": "3600"})))
    assert pauses == []


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", CSV)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("reply", "message", "attempts"),
    [
        (MAINTENANCE, "a web page \\('Em manutenção'\\)", 1),
        (Reply({"error": "quota exceeded"}), "an error message.*quota exceeded", 1),
        (Reply(b""), "an empty reply", 1),
        (Reply(status=404), "404 Not Found", 1),
        (Reply(status=304), "304", 1),
        (Reply(CSV[:15], status=206), "206", 1),
        (Reply(status=503), "503", 5),
        (Reply(CSV, cut_after=15), "cut off", 5),
        (Reply(zipped()[:60]), "cut off", 5),
        (Reply(b"PAR1" + bytes(50)), "cut off", 5),
        (Reply(b"not gzip", headers={"Content-Encoding": "gzip"}), "cut off", 5),
        (redirect("/a.csv"), "cannot be followed", 21),
    ],
)
def test_what_is_not_data_is_never_kept(portal, download, raw, reply, message, attempts):
    with pytest.raises(DataError, match=message):
        download(url=portal.serve("/a.csv", reply))
    assert (len(portal.requests), kept_files(raw)) == (attempts, [])


def test_an_error_page_does_not_fall_back_on_old_data_or_spoil_it(portal, download):
    url = portal.serve("/a.csv", Reply(CSV, tagged=True), MAINTENANCE, Reply(CSV, tagged=True))
    before = download(url=url)
    with pytest.raises(DataError):
        download(url=url)
    assert download(url=url) == before


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"\xef\xbb\xbf\r\n <HTML lang=pt>\n<p>Fora do ar", "text/csv"),
        ("<html>\nmanutenção".encode("utf-16"), ""),
        (b"<h1>Manuten\xe7\xe3o</h1>\n<p>Volte</p>\n", ""),
        (b"<br />\n<b>Warning</b>: no database\non line 3", "text/html"),
        (b'<?xml version="1.0"?>\n<ServiceExceptionReport/>', ""),
        (b"<!doctype html>" + "Í".encode() * 32_767, ""),
        (b"Service unavailable\n", "text/plain"),
        (b'{"success": false, "result": [1]}', ""),
        (b'{"error": {"code": 500}}', ""),
        (b'{"errors": [{"a": 1}], "data": []}', ""),
        (b'{"status": 500, "mensagem": "falha"}', ""),
        (b'[{"message": [{"id": "120"}]}]', ""),
        (b'"Tabela inexistente"', ""),
    ],
    ids=lambda value: str(value)[:30],
)
def test_error_pages_of_many_makes_are_known(body, content_type):
    assert not_data(body[:65_536], content_type)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (CSV, "text/html"),
        (CSV.replace(b"\n", b"\r"), ""),
        (CSV.decode().encode("utf-16"), ""),
        (b"<TICKER>,<DATE>\nA,1\n", "text/csv"),
        (b"<script>,b\n1,2\n", "text/csv"),
        (b'{"error": [0.1, 0.2], "x": [1, 2]}', ""),
        (b'{"error": null, "message": "ok", "data": [{"x": 1}]}', ""),
        (b'[{"error": 0.5, "x": 1}]', ""),
        (b'{"error": 1}\n{"error": 2}\n', ""),
        (gzip.compress(CSV, mtime=0), ""),
        (zipped(), "text/html"),
    ],
    ids=range(11),
)
def test_data_that_resembles_an_error_is_data(body, content_type):
    assert not_data(body, content_type) is None


def test_a_reply_with_no_length_must_come_twice_alike(portal, contents):
    cuts = [15, None, 15, None]
    url = portal.serve("/a.csv", *(Reply(CSV, declares_length=False, cut_after=cut) for cut in cuts))
    assert contents(url=url) == [CSV]
    assert len(portal.requests) == 4


def test_compression_on_the_way_is_undone(portal, contents):
    assert contents(url=portal.serve("/a", Reply(gzip.compress(CSV), headers={"Content-Encoding": "gzip"}))) == [CSV]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(CSV * 100),
        Reply(CSV * 100, declares_length=False),
        Reply(gzip.compress(CSV * 100), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_the_size_limit_holds_whatever_the_server_declares(portal, download, raw, reply):
    with pytest.raises(DataError, match=r"source\.limits\.download"):
        download(url=portal.serve("/a.csv", reply), limits={"download": 1000})
    assert (len(portal.requests), kept_files(raw)) == (1, [])


def test_no_connection_points_to_the_mirror(portal, download):
    with Portal() as closed:
        url = closed.serve("/a.csv", CSV)
    with pytest.raises(DataError, match=r"no connection.*--mirror"):
        download(url=url)


def yearly(portal, *years):
    for year in years:
        portal.serve(f"/{year}/a.csv", f"year\n{year}\n")
    return portal.url + "/{year}/a.csv"


def test_years_run_up_to_now(portal, download):
    fetched = download(url=yearly(portal, 2019, 2020, 2021, 2022, 2023), years="2020-2030")
    assert ([file.name for file in fetched.files], fetched.findings) == (["2020/a.csv", "2021/a.csv", "2022/a.csv"], [])


@pytest.mark.parametrize("status", [403, 404])
def test_the_current_year_may_not_exist_yet(portal, download, status):
    portal.serve("/2022/a.csv", Reply(status=status))
    fetched = download(url=yearly(portal, 2020, 2021), years={"from": 2020})
    assert (len(fetched.files), str(fetched.findings[0])) == (2, "There is no file for 2022 yet.")


@pytest.mark.parametrize(("years", "gap"), [("2018-now", 2019), ("2020-now", 2021), ("2022-now", 2022)])
def test_any_other_gap_stops(portal, download, years, gap):
    with pytest.raises(DataError, match=f"If {gap} was never published"):
        download(url=yearly(portal, 2018, 2020), years=years)


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(status=500), MAINTENANCE])
def test_a_current_year_that_was_there_is_not_quietly_lost(portal, download, reply):
    url = yearly(portal, 2021, 2022)
    download(url=url, years="2021-now")
    portal.serve("/2022/a.csv", reply)
    with pytest.raises(DataError, match="2022"):
        download(url=url, years="2021-now")


def test_a_secret_goes_to_the_server_and_nowhere_else(portal, download, raw, said, monkeypatch, caplog):
    monkeypatch.setenv("IGARAPE_TOKEN", "s3cr3t/&+")
    caplog.set_level(logging.DEBUG)

    def refuse(status):
        return lambda request: Reply(f"bad token {request.query['token']}", status)

    onward = redirect("/b.csv?token=s3cr3t%2F%26%2B")
    portal.serve("/b.csv", Reply(CSV, tagged=True))
    url = portal.serve("/a.csv", refuse(503), onward, refuse(401)) + "?token=${IGARAPE_TOKEN}"
    fetched = download(url=url)
    with pytest.raises(DataError, match="401") as refusal:
        download(url=url)
    assert portal.requests[0].query == {"token": "s3cr3t/&+"}
    assert fetched.files[0].address == url
    stored = [file.read_text() for file in raw.folder.rglob("*") if file.is_file()]
    shown = traceback.format_exception(refusal.value)
    assert "s3cr3t" not in str([fetched, said, stored, shown, caplog.text])


def test_an_unset_variable_is_named(portal, download):
    with pytest.raises(StudyError, match="IGARAPE_ABSENT, which is not set"):
        download(url=portal.url + "/a?token=${IGARAPE_ABSENT}")
    assert portal.requests == []


def test_a_page_with_a_table_is_data_only_under_a_name_that_says_so(portal, contents):
    page = b"<html><body><table><tr><th>a</th></tr><tr><td>1</td></tr></table></body></html>"
    for name in ("/a.xls", "/a.csv"):
        portal.serve(name, Reply(page))
    assert contents(url=portal.url + "/a.xls") == [page]
    with pytest.raises(DataError, match="a web page"):
        contents(url=portal.url + "/a.csv")


@pytest.mark.parametrize(
    "broken",
    [
        Reply(gzip.compress(NEWER)[:-12], headers={"Content-Encoding": "gzip"}),
        CSV + b"<br />\n<b>Fatal error</b>:  Maximum execution time exceeded in <b>/a.php</b> on line <b>7</b><br />\n",
    ],
)
def test_a_reply_that_the_server_itself_cut_short_is_asked_for_again(portal, contents, broken):
    url = portal.serve("/a.csv", broken, Reply(gzip.compress(NEWER), headers={"Content-Encoding": "gzip"}))
    assert contents(url=url) == [NEWER]


def test_a_first_page_is_not_taken_for_the_whole(portal, download):
    url = portal.serve("/a.csv", Reply(CSV, headers={"Link": '</a.csv?page=2>; rel="next"'}))
    with pytest.raises(DataError, match="one page of a longer answer"):
        download(url=url)
