"""Columns that are mostly zero, rare or many-valued, in studies with no target."""

import numpy as np
import pandas as pd
import pytest

from igarape.ml.unsupervised.method import _is_unfit
from tests.stages import run_study, study_of


@pytest.mark.parametrize("share", [0.055, 0.1])
def test_a_column_that_is_mostly_zero_hides_no_gross_error(share):
    random = np.random.default_rng(0)
    discount = (random.random(3000) < share) * random.uniform(1, 15, 3000)
    table = pd.DataFrame({"price": np.append(np.arange(150, 160), random.normal(50, 10, 2990)), "discount": discount})
    assert (run_study(study_of("anomaly"), table).predict(table[:10])["prediction"] == "anomaly").all()


def test_among_hundreds_of_suppliers_a_one_off_and_a_new_one_are_odd():
    suppliers = [*(f"s{n % 400}" for n in range(20_000)), "once"]
    table = pd.DataFrame({"supplier": suppliers, "paid": np.random.default_rng(0).normal(size=len(suppliers))})
    new = pd.DataFrame({"supplier": ["s399", "once", "never"], "paid": 0.0})
    scores = run_study(study_of("anomaly"), table).predict(new)["anomaly_score"]
    assert scores[0] + 2 < scores[1] < scores[2]


def test_a_rare_yes_takes_no_cluster_for_itself():
    centres = np.repeat([[0, 0], [8, 0], [4, 7]], 200, axis=0)
    table = pd.DataFrame(np.random.default_rng(0).normal(centres), columns=["a", "b"])
    table["capital"] = (table.index % 50 == 0).astype(int)
    assert run_study(study_of("clustering"), table).predict(table)["prediction"].value_counts().tolist() == [200] * 3


def test_a_share_of_test_rows_holds_them_out_and_is_stored_so():
    study = study_of("clustering", split={"test": 0.3})
    assert study.split_method == study.published()["split"]["method"] == "stable"
    assert study_of("clustering", split=study_of("clustering").published()["split"]).split_method == "none"


def test_a_count_of_enrolments_is_no_code():
    assert not _is_unfit(pd.Series(np.random.default_rng(0).integers(0, 5000, 60), name="qt_matricula"))


def test_one_typo_in_a_column_of_zeros_hides_no_other_error():
    random = np.random.default_rng(0)
    discount = np.append([99999, *[300] * 10], (random.random(1989) < 0.2) * random.uniform(5, 15, 1989))
    table = pd.DataFrame({"price": random.normal(50, 10, 2000), "discount": discount})
    assert (run_study(study_of("anomaly"), table).predict(table[:11])["prediction"] == "anomaly").all()


def test_a_long_tail_of_categories_flags_the_usual_share_of_new_rows():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"shop": (random.zipf(1.3, 10_000) % 3000).astype(str), "paid": random.normal(size=10_000)})
    assert (
        run_study(study_of("anomaly"), table[:5000]).predict(table[5000:])["prediction"] == "anomaly"
    ).mean() < 0.017


def test_discounts_of_a_few_set_sizes_hide_no_outlier():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(3000, 2)), columns=["a", "b"])
    table["discount"] = random.choice([0, 10, 20], 3000, p=[0.9, 0.07, 0.03])
    new = pd.DataFrame({"a": [5.0], "b": 0.0, "discount": 0})
    assert run_study(study_of("anomaly"), table).predict(new)["prediction"][0] == "anomaly"
