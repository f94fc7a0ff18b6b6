"""The guards against leaks and hidden groups stay silent on honest public tables."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from igarape.ml.leaks.columns import leaks
from igarape.ml.leaks.hidden_groups import hidden_groups
from tests.ml.supervised.studies import study_of
from tests.paths import PUBLIC_DATA, needs_public_data


def shared(name, **options):
    return lambda: pd.read_csv(PUBLIC_DATA / name, **options)


def bikes(member):
    with zipfile.ZipFile(PUBLIC_DATA / "bike-sharing" / "Bike-Sharing-Dataset.zip") as archive:
        table = pd.read_csv(archive.open(f"Bike-Sharing-Dataset/{member}"))
    return table.drop(columns=["instant", "dteday", "casual", "registered"])


TABLES = {
    "rent": (shared("rent/dataset.csv"), "valor_aluguel", False),
    "california": (shared("california-housing/housing.csv"), "median_house_value", False),
    "red wine": (shared("wine-quality/winequality-red.csv", sep=";"), "quality", False),
    "white wine": (shared("wine-quality/winequality-white.csv", sep=";"), "quality", True),
    "forest fires": (shared("forest-fires/forestfires.csv"), "area", False),
    "bank": (shared("bank-marketing/bank-additional.csv", sep=";"), "y", True),
    "mammography": (shared("anomalies/mammography.csv", header=None, names=list("abcdefy")), "y", True),
    "bikes by day": (lambda: bikes("day.csv"), "cnt", False),
    "bikes by hour": (lambda: bikes("hour.csv"), "cnt", False),
    "breast cancer": (lambda: datasets.load_breast_cancer(as_frame=True).frame, "target", True),
    "iris": (lambda: datasets.load_iris(as_frame=True).frame, "target", True),
    "wine": (lambda: datasets.load_wine(as_frame=True).frame, "target", True),
    "diabetes": (lambda: datasets.load_diabetes(as_frame=True).frame, "target", False),
}


@needs_public_data
@pytest.mark.parametrize("name", TABLES)
def test_an_honest_table_raises_nothing(name):
    load, target, classes = TABLES[name]
    table, study = load(), study_of("classification" if classes else "regression", target=target)
    columns = list(table.columns.drop(target))
    outcome = pd.factorize(table[target])[0] if classes else table[target].to_numpy(np.float64)
    assert leaks(table, columns, target, classes) + hidden_groups(table, columns, outcome, classes, study) == []
