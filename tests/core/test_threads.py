"""The libraries' threads are held to one wherever a model is fitted or used."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from threadpoolctl import threadpool_info, threadpool_limits

from igarape.core import threads
from igarape.core.threads import LARGE_FIT, idle_cores, in_order, one_thread


def counts(api):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == api}


def test_the_limit_holds_until_the_last_of_several_threads_is_done():
    begun, go_on = Event(), Event()

    @one_thread()
    def slow():
        begun.set()
        go_on.wait()
        return counts("blas") | counts("openmp")

    with one_thread(), threadpool_limits(2), ThreadPoolExecutor() as pool:
        with one_thread():
            later = pool.submit(slow)
            begun.wait()
        go_on.set()
        assert later.result() == {1}


def test_a_large_fit_gets_only_the_idle_cores(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 4)
    for busy, cells, expected in ([[0, 5, 100, 90], LARGE_FIT, 2], [[100] * 4, LARGE_FIT, 1], [[0] * 4, 1000, 1]):
        monkeypatch.setattr("psutil.cpu_percent", lambda *_, busy=busy, **__: busy)
        with idle_cores(cells) as count:
            assert {count} == counts("openmp") == {expected}


def test_few_items_are_taken_ahead_of_their_results():
    items = iter(range(1000))
    results = in_order(abs, items)
    assert next(results) == 0 and next(items) <= threads.cores() + 1
