import json
import logging

import pytest

from igarape.core.errors import DataError, StudyError
from tests.portal import MAINTENANCE, Reply, redirect

ACTION = "/api/3/action/"
KEY_HEADER = "chave-api-dados-abertos"


def success(**result):
    return {"success": True, "result": result}


@pytest.fixture
def ckan(portal):
    listed = [("Dicionário", "d.pdf"), ("Mês 10", "m10.csv"), ("Mês 2", "m2.csv"), ("Mês 2", "m2.json")]
    resources = [
        {"id": f"r{place}", "name": title, "url": portal.serve(f"/{file}", f"file\n{file}\n"), "format": None}
        for place, (title, file) in enumerate(listed)
    ]
    portal.serve(ACTION + "package_show", success(resources=resources))
    portal.serve(ACTION + "resource_show", lambda request: success(**resources[int(request.query["id"][1])]))
    return {"portal": portal.url + "/", "dataset": "chuva"}


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ({"resource": "*.csv"}, ["m2.csv", "m10.csv"]),
        ({"resource": "mês 10"}, ["m10.csv"]),
        ({"resource": ["m2.json", "r1"]}, ["m2.json", "m10.csv"]),
        ({"resource": "r2", "dataset": None}, ["m2.csv"]),
    ],
)
def test_resources_are_chosen_by_id_title_or_file_name(ckan, download, keys, names):
    assert [file.name for file in download(ckan=ckan | keys).files] == names


@pytest.mark.parametrize(
    ("resource", "message"),
    [([], "has 3 files"), ("Mês*", "formats 'csv', 'json'"), ("Mes 10", "Did you mean 'Mês 10'")],
)
def test_an_unclear_choice_stops(ckan, download, resource, message):
    with pytest.raises(DataError, match=message):
        download(ckan=ckan | {"resource": resource})


def test_a_linked_file_may_change_behind_the_listing(ckan, portal, contents):
    contents(ckan=ckan | {"resource": "r1"})
    portal.serve("/m10.csv", b"x\n2\n")
    assert contents(ckan=ckan | {"resource": "r1"}) == [b"x\n2\n"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"success": False, "error": {"message": "Não encontrado"}}, "reports an error.*Não encontrado"),
        (MAINTENANCE, "other than JSON.*Em manutenção"),
        ([1, 2], "not one of CKAN's"),
        (success(resources=[]), "lists no files"),
        (success(resources=[{"name": "a", "url": None}]), "no address"),
        (success(resources=[{"name": "a", "url": "a.csv"}]), "cannot be followed"),
        ('{"success": true, "resu', "cut off"),
    ],
)
def test_a_bad_listing_stops(ckan, portal, download, reply, message):
    portal.serve(ACTION + "package_show", reply)
    with pytest.raises(DataError, match=message):
        download(ckan=ckan)


def test_a_link_gets_no_variable_and_leaves_no_secret(ckan, portal, download, monkeypatch):
    monkeypatch.setenv("IGARAPE_TOKEN", "mine")
    link = portal.url.replace("//", "//ana:pw@") + "/m2.csv?x=${IGARAPE_TOKEN}&sig=theirs"
    portal.serve(ACTION + "package_show", success(resources=[{"url": link}]))
    assert download(ckan=ckan).files[0].address == portal.url + "/m2.csv?x=${IGARAPE_TOKEN}&sig=..."
    assert portal.requests[-1].query == {"x": "${IGARAPE_TOKEN}", "sig": "theirs"}


def datastore(rows, cap, **extra):
    def page(request):
        start = int(request.query["offset"])
        records = [{"n": n, "_id": n + 1, "cep": f"0{n}"} for n in range(rows)][start : start + cap]
        return success(
            **{"fields": [{"id": "_id"}, {"id": "cep"}, {"id": "n"}], "records": records, "total": rows} | extra
        )

    return page


@pytest.fixture
def paged(portal):
    def serve(*pages):
        portal.serve(ACTION + "datastore_search", *pages)
        return {"portal": portal.url, "resource": "r1", "datastore": True}

    return serve


def test_a_datastore_is_whole_whatever_the_size_of_its_pages(paged, contents):
    [small] = contents(ckan=paged(datastore(25, 10), Reply(status=502), datastore(25, 10)))
    assert [list(record.items()) for record in json.loads(small)] == [[("cep", f"0{n}"), ("n", n)] for n in range(25)]
    assert contents(ckan=paged(datastore(25, 100))) == [small]
    assert contents(ckan=paged(datastore(25, 10, total=12, total_was_estimated=True))) == [small]


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ([datastore(20, 10, total=25)], "20 rows arrived, but the portal counted 25"),
        ([datastore(25, 10), datastore(24, 10)], "being updated"),
        ([success(records=[{"_id": 1, "n": 1}])], "repeats rows"),
        ([datastore(25, 10), MAINTENANCE], "other than JSON"),
        ([datastore(0, 10)], "no rows"),
        ([datastore(500, 10)], "the limit"),
    ],
)
def test_part_of_a_datastore_is_never_kept(paged, download, raw, pages, message):
    with pytest.raises(DataError, match=message):
        download(ckan=paged(*pages), limits={"download": 2000})
    assert list(raw.kept.iterdir()) == []


@pytest.fixture
def catalogue(portal, monkeypatch):
    monkeypatch.setenv("IGARAPE_DADOS_GOV_API", portal.url + "/api")
    monkeypatch.setenv("IGARAPE_DADOS_GOV_KEY", "k3y-of-mine\n")
    return lambda *replies: portal.serve("/api/conjuntos-dados/chuva", *replies)


def test_the_key_goes_to_the_catalogue_alone(catalogue, portal, other_host, download, raw, said, caplog):
    caplog.set_level(logging.DEBUG)
    links = [other_host.serve("/a.csv", "x\n1\n"), portal.serve("/b.csv", redirect(other_host.serve("/b", "x\n2\n")))]
    listing = {"recursos": [{"id": link, "titulo": link[-5], "link": link} for link in links]}
    catalogue(redirect(other_host.serve("/moved", redirect(portal.serve("/back", listing)))))
    fetched = download(dados_gov={"dataset": "chuva", "resource": "*.csv"})
    assert [file.address for file in fetched.files] == links
    assert [request.headers[KEY_HEADER] for request in portal.requests] == ["k3y-of-mine"] * 3
    assert [request.headers[KEY_HEADER] for request in other_host.requests] == [None] * 3
    stored = [file.read_text() for file in raw.folder.rglob("*") if file.is_file()]
    assert "k3y" not in str([fetched, said, stored, caplog.text])


@pytest.mark.parametrize("reply", [MAINTENANCE, Reply("no k3y-of-mine", 401), {"erro": "k3y-of-mine"}])
def test_a_refused_key_is_pointed_at_but_not_shown(catalogue, download, reply):
    catalogue(reply)
    with pytest.raises(DataError, match="the key") as refusal:
        download(dados_gov={"dataset": "chuva"})
    assert "k3y" not in str(refusal.value)


@pytest.mark.parametrize("key", ["", "k3y\nmore", "“k3y”"])
def test_nothing_is_asked_without_a_usable_key(catalogue, portal, download, monkeypatch, key):
    monkeypatch.setenv("IGARAPE_DADOS_GOV_KEY", key)
    with pytest.raises(StudyError, match="IGARAPE_DADOS_GOV_KEY"):
        download(dados_gov={"dataset": "chuva"})
    assert portal.requests == []
