"""Scoring the predictions that were made before their outcomes were known."""

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from igarape.features.settings import label
from igarape.findings import Finding, note
from igarape.row_hashes import hash_rows
from igarape.study.schema import DataStudy
from igarape.text import Text, text

PROBABILITY = "probability_"


def score_earlier(predictions: pd.DataFrame, table: pd.DataFrame, study: DataStudy) -> list[Finding]:
    """`predictions` has the study's identity columns, `prediction`, and perhaps probabilities and `version`."""
    identity = study.identity_columns()
    if not (study.outcome and identity and {*identity, "prediction"} <= set(predictions)):
        return []
    outcomes = table[study.outcome].set_axis(hash_rows(table, identity))
    # Of several rows with one identity, there is no telling which was predicted.
    outcomes = outcomes[~outcomes.index.duplicated(keep=False)].dropna()
    place = outcomes.index.get_indexer(hash_rows(predictions, identity))
    arrived = (place >= 0) & predictions["prediction"].notna().to_numpy()
    if not arrived.any():
        return []
    made, actual = predictions[arrived], outcomes.take(place[arrived])
    numbers = all(is_numeric_dtype(values) and not is_bool_dtype(values) for values in (made["prediction"], actual))
    if numbers and not any(name.startswith(PROBABILITY) for name in made):
        score = _errors(made["prediction"].to_numpy(np.float64) - actual.to_numpy(np.float64))
    elif set(_labels(made["prediction"])).isdisjoint(_labels(outcomes.drop_duplicates())):
        return []  # Such as an anomaly's flag, beside labels in the user's own words.
    else:
        score = _hits(made, _labels(actual))
    if "version" in made:
        versions = [str(version) for version in sorted(made["version"].unique())]
        score = text("{score} (model version {versions})", score=score, versions=versions)
    return [
        note(
            "earlier-predictions",
            "The outcome of {n:earlier prediction|earlier predictions} is now known: {score}.",
            n=len(made),
            score=score,
        )
    ]


def _labels(values: pd.Series) -> np.ndarray:
    return np.array([label(value).casefold() for value in values.tolist()])


def _errors(errors: np.ndarray) -> Text:
    return text("MAE {mae}, RMSE {rmse}", mae=np.abs(errors).mean(), rmse=np.sqrt(np.mean(errors**2)))


def _hits(made: pd.DataFrame, actual: np.ndarray) -> Text:
    right = _labels(made["prediction"]) == actual
    hits = text("{right} right ({share:.0%})", right=right.sum(), share=right.mean())
    chances = made.filter(regex=f"^{PROBABILITY}").fillna(0)
    if chances.shape[1] < 2:
        return hits
    happened = actual[:, None] == np.array([name.removeprefix(PROBABILITY).casefold() for name in chances])
    squares = ((chances.to_numpy() - happened) ** 2).sum(axis=1) + ~happened.any(axis=1)
    # As in scikit-learn, the score of two classes runs from 0 to 1, and that of more from 0 to 2.
    brier = squares.mean() / (2 if chances.shape[1] == 2 else 1)
    return text("{hits}, Brier score {brier:.3f}", hits=hits, brier=brier)
