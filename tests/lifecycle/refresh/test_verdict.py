import numpy as np
import pytest
from scipy.stats import ttest_rel

from igarape.core.contract import Losses
from igarape.core.findings import alert
from igarape.core.text import text
from igarape.lifecycle.refresh.gate import Examination
from igarape.lifecycle.refresh.values import Probation
from igarape.lifecycle.refresh.verdict import compare, decide

SOUND, HELD = Examination(), Examination([alert("far-values", "")])


def compare_models(differences, blocks=None):
    """The champion loses 16 on each row, and its baseline 32."""
    champion = Losses(
        np.full(len(differences), 16.0), lambda: np.full(len(differences), 32.0), text("error"), squared=True
    )
    return compare(champion, Losses(champion.model + differences, champion.naive, champion.name), blocks)


def around(mean, spread, rows=100):
    return mean + spread * np.resize([1.0, -1.0], rows)


def test_the_interval_is_the_paired_one():
    differences = np.random.default_rng(0).normal(size=50)
    expected = ttest_rel(differences, np.zeros(50)).confidence_interval()
    assert compare_models(differences).interval == pytest.approx(tuple(expected), abs=0.02)


def test_the_comparison_is_said_in_the_targets_units():
    assert str(compare_models(around(9, 0)).summary).endswith("its error is 5 (95% interval 5 to 5), against 4.")


def test_rows_in_one_block_count_once():
    differences = np.repeat(around(-1, 3, rows=10), 20)
    assert compare_models(differences).verdict == "better"
    assert compare_models(differences, np.repeat(range(10), 20)).verdict == "undecided"
    assert compare_models(differences, np.zeros(200, int)).interval is None


@pytest.mark.parametrize(
    ("differences", "verdict", "takes_over"),
    [
        (around(-1, 1), "better", True),
        (around(1, 1), "worse", False),
        (around(0.001, 0), "undecided", True),
        (around(0, 6), "undecided", True),
        (around(5, 40), "undecided", False),
        (around(5, 0, rows=29), "undecided", True),
    ],
)
def test_the_verdict_and_what_follows(differences, verdict, takes_over):
    comparison = compare_models(differences)
    assert (comparison.verdict, decide(SOUND, comparison).takes_over) == (verdict, takes_over)


@pytest.mark.parametrize(
    ("later", "takes_over"),
    [
        (Probation(), False),
        (Probation(1, 5, challenger=1, champion=1, baseline=2), False),
        (Probation(1, 30, challenger=1, champion=1, baseline=2), True),
        (Probation(2, 60, challenger=1.5, champion=1, baseline=2), False),
        (Probation(2, 60, challenger=1.02, champion=1, baseline=1.01), False),
        (Probation(2, 2, challenger=3, champion=3, baseline=2), True),
    ],
)
def test_a_model_that_loses_to_its_baseline_waits_for_later_rows(later, takes_over):
    better = compare_models(around(-1, 1))
    assert decide(Examination(probation=later), better, lost_to_baseline=True).takes_over == takes_over


def test_only_promote_overrules_a_hold():
    better, worse = compare_models(around(-1, 1)), compare_models(around(1, 1))
    assert decide(SOUND, worse, edited=True).takes_over
    assert not decide(SOUND, better, edited=True, experiment=True).takes_over
    assert not decide(HELD, better, edited=True).takes_over
    assert (
        not decide(SOUND, better, chosen=True).takes_over and decide(SOUND, worse, chosen=True, promote=True).takes_over
    )
    assert decide(HELD, worse, experiment=True, promote=True).takes_over
