"""Our preprocessing and permutation importance beside scikit-learn's own."""

import argparse
import statistics
import timeit
from collections.abc import Callable

import numpy as np
import pandas as pd
from make_table import make_table
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from igarape.core.contract import Training
from igarape.kinds import kinds
from igarape.ml.preprocessing.encoder import Encoder
from igarape.ml.supervised.explaining.features import SHUFFLES, importance
from igarape.ml.supervised.scoring import score_rows
from igarape.study.load import parse_study


def seconds(work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=3))


def preprocessing(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """Time one fit on the training rows, and one transform of them and of the test rows."""
    numbers = [name for name in train.select_dtypes("number") if name != "y"]
    categories = list(train.select_dtypes("str"))
    ours = Encoder(
        {name: {"encode": "number", "scale": "zscore"} for name in numbers}
        | {name: {"encode": "onehot", "fill": "most_frequent"} for name in categories}
    )
    theirs = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(sparse_output=False)), categories),
    )
    assert np.allclose(ours.fit(test).transform(test), theirs.fit_transform(test))

    def coded(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(**{name: pd.factorize(rows[name], sort=True)[0] for name in categories})

    return {
        "ours": seconds(lambda: (ours.fit_transform(train), ours.transform(test))),
        "scikit-learn": seconds(lambda: (theirs.fit_transform(train), theirs.transform(test))),
        "scikit-learn, on codes": seconds(lambda: (theirs.fit_transform(coded(train)), theirs.transform(coded(test)))),
    }


def shuffling(train: pd.DataFrame, test: pd.DataFrame, model: str) -> dict[str, float]:
    """Time the importance of every column, with as many shuffles as a report uses."""
    study = parse_study({"name": "x", "kind": "regression", "source": {"path": "x"}, "target": "y", "models": [model]})
    method = kinds()[study.kind].method
    predictor = method.train(study, Training(train, method.features(study, train, test).transformer)).predictor
    rows, actual = test[predictor.encoder.columns], test["y"].to_numpy()
    scored = score_rows(study, predictor, train, test, ["r2"])

    def score(_: object, shuffled: pd.DataFrame, outcomes: np.ndarray) -> float:
        return -np.mean((predictor.blend.estimate(shuffled) - outcomes) ** 2)

    pipeline, options = predictor.pipelines()[0][1], {"scoring": score, "n_repeats": SHUFFLES}
    return {
        "ours": seconds(lambda: list(importance(scored, 0))),
        "scikit-learn": seconds(lambda: permutation_importance(pipeline, rows, actual, **options)),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    table = make_table(parser.parse_args().rows, 1).to_pandas()
    train, test = np.split(np.arange(len(table)), [len(table) * 4 // 5])
    cases = {"preprocessing": preprocessing(table.take(train), table.take(test))}
    cells = load_breast_cancer(as_frame=True).frame.rename(columns={"mean radius": "y"})
    cases |= {f"importance, {name}": shuffling(cells[:455], cells[455:], name) for name in ("linear", "forest")}
    for case, times in cases.items():
        print(f"{case}: " + ", ".join(f"{name} {value:.2f} s" for name, value in times.items()))
