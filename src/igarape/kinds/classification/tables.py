"""The tables of a classification."""

import numpy as np
import pandas as pd

from igarape.core.contract import Table
from igarape.core.spellings import label
from igarape.core.text import cell, joined, text
from igarape.ml.supervised.scoring import Scored
from igarape.ml.supervised.target import Target


def confusion(scored: Scored) -> pd.DataFrame:
    """Count the test rows by actual class, down, and predicted class, across. Classes new to the model come last."""
    target, actual = scored.predictor.target, scored.actual.copy()
    known = len(target.labels)
    codes, new = pd.factorize(scored.rows[target.column][actual == known], sort=True)
    actual[actual == known] += codes
    counts = np.bincount(actual * known + target.decide(scored.estimate), minlength=(known + len(new)) * known)
    return pd.DataFrame(counts.reshape(-1, known), [*target.names, *map(label, new.tolist())], target.names)


def confusion_table(counts: pd.DataFrame) -> Table:
    """The report shows these counts as a figure."""
    return Table("confusion", counts.rename_axis(index="actual", columns="predicted").stack().reset_index(name="rows"))


def by_class(counts: pd.DataFrame) -> pd.DataFrame:
    """Return each class's test rows, how often it was predicted and how often rightly, and the scores that follow."""
    hits = pd.Series(np.diag(counts), counts.columns).reindex(counts.index, fill_value=0)
    real, said = counts.sum(axis=1), counts.sum().reindex(counts.index, fill_value=0)
    scores = {"precision": hits / said, "recall": hits / real, "f1": 2 * hits / (real + said)}
    return pd.DataFrame({"test": real, "said": said, "hits": hits, **scores})


def class_table(counts: pd.DataFrame, target: Target, train: pd.DataFrame) -> Table:
    frame = by_class(counts).drop(columns=["said", "hits"])
    trained = pd.Series(np.bincount(target.actual(train)), target.names)
    frame.insert(0, "train", trained.reindex(frame.index, fill_value=0))
    caption = text(
        "Precision is how often the model is right when it names the class; recall, how much of it the model finds."
    )
    if target.positive is None:
        means = text("The overall precision, recall and F1 are means over the classes, each counting the same.")
        caption = joined(caption, means)
    return Table(
        "classes",
        frame.rename_axis("class").reset_index(),
        text("Each class"),
        caption,
        {
            "class": text("Class"),
            "train": text("Training rows"),
            "test": text("Test rows"),
            "precision": text("Precision"),
            "recall": text("Recall"),
            "f1": text("F1"),
        },
        {name: cell(target.column, name) for name in frame.index},
    )
