"""Scoring the predictions that were made before their outcomes were known."""

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from igarape.core.findings import Finding, note
from igarape.core.row_hashes import hash_rows
from igarape.core.spellings import TRUTH, label
from igarape.core.text import Text, text
from igarape.data.study import DataStudy
from igarape.ml.outcomes import Classes, Numbers, scores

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
        errors = scores("regression", Numbers(actual.to_numpy(np.float64), made["prediction"].to_numpy(np.float64)))
        score = text("MAE {mae}, RMSE {rmse}", mae=errors["mae"], rmse=errors["rmse"])
        if "lower" in made:
            held = (made["lower"].to_numpy() <= actual.to_numpy()) & (actual.to_numpy() <= made["upper"].to_numpy())
            score = text("{score}, {share:.0%} within their band", score=score, share=held.mean())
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


def _labels(values: pd.Series | pd.Index) -> np.ndarray:
    """Truth values turn into numbers in a column with blanks, and are the same classes still."""
    return np.array([TRUTH.get(name := label(value).casefold(), name) for value in values.tolist()])


def _hits(made: pd.DataFrame, actual: np.ndarray) -> Text:
    right = _labels(made["prediction"]) == actual
    hits = text("{right} right ({share:.0%})", right=right.sum(), share=right.mean())
    chances = made.filter(regex=f"^{PROBABILITY}").fillna(0)
    if chances.shape[1] < 2:
        return hits
    happened = actual[:, None] == _labels(chances.columns.str.removeprefix(PROBABILITY))
    classes = np.where(happened.any(axis=1), happened.argmax(axis=1), chances.shape[1])
    brier = Classes(classes, chances.to_numpy(), classes).losses.mean()
    return text("{hits}, Brier score {brier:.3f}", hits=hits, brier=brier)
