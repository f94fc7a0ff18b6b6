"""What a model learnt of each word of a text, and a Bayes classifier's priors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from igarape.core.contract import Table
from igarape.core.text import text
from igarape.data.columns.choice import WORDS
from igarape.ml.selection import Candidate
from igarape.ml.supervised.model import SupervisedModel
from igarape.ml.supervised.pipeline import Member
from igarape.ml.supervised.target import Target

WORDS_PER_CLASS, MOST_PROBABILITIES = 15, 16


@dataclass(frozen=True)
class Words:
    names: np.ndarray
    ranked: np.ndarray
    """The positions of the most telling, a row for each class or, in a regression, for lower and for higher."""
    weights: np.ndarray
    """Shaped as `ranked`: above 0 where the word does speak for that side."""
    probabilities: np.ndarray | None
    """For naive Bayes, shaped (classes, words)."""


def word_weights(members: Sequence[tuple[Candidate, Member]]) -> Words | None:
    """Take the first member that weighs words."""
    for candidate, member in members:
        encoder, weights = member.encoder, candidate.model.word_weights(member.estimator)
        is_word = member.of_kept([encoder.treatments[name]["encode"] in WORDS for name in encoder.origins()])
        if weights is None or member.pca is not None or not is_word.any():
            continue
        words, weights = member.of_kept(encoder.get_feature_names_out())[is_word], weights[:, is_word]
        if len(set(member.of_kept(encoder.origins())[is_word])) == 1:
            words = np.array([word.rpartition(": ")[2] for word in words])
        sides = np.vstack([-weights, weights]) if len(weights) == 1 else weights
        chances = candidate.model.word_probabilities(member.estimator)
        ranked = np.argsort(-sides, axis=1, kind="stable")[:, :WORDS_PER_CLASS]
        return Words(
            words, ranked, np.take_along_axis(sides, ranked, 1), None if chances is None else chances[:, is_word]
        )
    return None


def word_tables(words: Words | None, target: Target) -> Iterator[Table]:
    if words is None:
        return
    sides = dict(zip(target.names, target.shown, strict=True))
    headers = sides or {"lower": text("Lower value"), "higher": text("Higher value")}
    yield Table(
        "words",
        pd.DataFrame(dict(zip(headers, words.names[words.ranked], strict=True))),
        text("The most telling words"),
        text("The words that weigh most towards each answer, the strongest first."),
        headers,
    )
    if words.probabilities is None:
        return
    telling = pd.unique(words.ranked[:, : max(1, MOST_PROBABILITIES // len(sides))].ravel())
    headers = {f"given_{name}": text("P(word | {label})", label=shown) for name, shown in sides.items()}
    chances = dict(zip(headers, words.probabilities[:, telling], strict=True))
    yield Table(
        "word-probabilities",
        pd.DataFrame({"word": words.names[telling], **chances}),
        text("How likely each word is in each class"),
        text(
            "Naive Bayes multiplies a class's prior by these, for the words of a text, and picks the largest product. "
            "Smoothing keeps a word that a class never had above zero."
        ),
        {"word": text("Word"), **headers},
    )


def priors(model: SupervisedModel, member: Member, target: Target, train: pd.DataFrame) -> Iterator[Table]:
    if (shares := model.priors(member.estimator)) is None:
        return
    yield Table(
        "priors",
        pd.DataFrame({"class": target.names, "train": np.bincount(target.actual(train)), "prior": shares}),
        text("Priors"),
        text("How likely the Bayes classifier takes each class to be before it looks at a row."),
        {"class": text("Class"), "train": text("Training rows"), "prior": text("Prior probability")},
        dict(zip(target.names, target.shown, strict=True)),
    )
