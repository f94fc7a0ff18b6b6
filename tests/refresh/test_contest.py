import numpy as np
import pytest
from scipy.stats import ttest_rel

from igarape.kinds.contract import Losses
from igarape.refresh.contest import compare, decide

USUAL = {"edited": False, "experiment": False, "promote": False, "beats_baseline": True}


def contest(differences, blocks=None):
    """The champion loses 10 on each row, and its baseline 20."""
    champion = Losses(np.full(len(differences), 10.0), np.full(len(differences), 20.0))
    return compare(champion, Losses(champion.model + differences, champion.baseline), blocks)


def around(mean, spread, rows=100):
    return mean + spread * np.resize([1.0, -1.0], rows)


def test_the_interval_is_the_paired_one():
    differences = np.random.default_rng(0).normal(size=50)
    comparison = contest(differences)
    assert comparison.interval == pytest.approx(tuple(ttest_rel(differences, np.zeros(50)).confidence_interval()))
    assert comparison.champion_gain == 10


def test_rows_in_one_block_count_once():
    differences = np.repeat(around(-0.3, 1, rows=10), 20)
    assert contest(differences).verdict == "better"
    assert contest(differences, np.repeat(range(10), 20)).verdict == "undecided"
    assert not contest(differences, np.zeros(200, int)).possible


@pytest.mark.parametrize(
    ("differences", "verdict", "takes_over"),
    [
        (around(-1, 1), "better", True),
        (around(0.3, 1), "worse", False),
        (around(0, 4), "undecided", True),
        (around(0, 6), "undecided", False),
        (around(1e-12, 0), "undecided", True),
    ],
)
def test_the_verdict_and_what_follows(differences, verdict, takes_over):
    comparison = contest(differences)
    assert (comparison.verdict, decide(comparison, **USUAL).takes_over) == (verdict, takes_over)


@pytest.mark.parametrize("comparison", [None, contest(around(5, 0, rows=29)), contest(np.zeros(0))])
def test_with_no_comparison_the_baseline_decides(comparison):
    assert comparison is None or "No comparison was possible" in str(comparison.summary)
    assert decide(comparison, **USUAL).takes_over
    assert not decide(comparison, **USUAL | {"beats_baseline": False}).takes_over
    assert decide(comparison, **USUAL | {"beats_baseline": False, "champion_beat_baseline": False}).takes_over


def test_the_user_overrules_the_comparison():
    better, worse = contest(around(-1, 1)), contest(around(1, 1))
    assert decide(worse, **USUAL | {"edited": True}).takes_over
    assert not decide(better, **USUAL | {"edited": True, "experiment": True}).takes_over
    assert decide(worse, **USUAL | {"experiment": True, "promote": True}).takes_over
