"""What models and candidates are called where people read of them."""

from collections import Counter
from collections.abc import Sequence

from igarape.core.text import Label, Text, joined, text
from igarape.ml.registry import REGISTRY
from igarape.ml.selection import Candidate
from igarape.ml.supervised.model import SupervisedModel

BLEND = "blend"


def all_of(parts: Sequence[Label]) -> Text:
    """
    >>> all_of(["a", "b", "c"]).say()
    'a, b and c'
    """
    return text("{first} and {last}", first=parts[:-1], last=parts[-1]) if len(parts) > 1 else joined(*parts)


def candidate_label(kind: str, name: str) -> Text:
    """Put a candidate's name, such as `forest (max_depth=3)`, into words. Its parameters stay as a study has them."""
    if name == BLEND:
        return text("blend")
    key, _, params = name.partition(" ")
    return joined(REGISTRY[kind][key].label(), params)


def model_in_words(winners: Sequence[Candidate], weights: Sequence[float]) -> tuple[Text, Text]:
    """Return the winner's name, and a sentence on what it is. Members of one sort are named once in a blend."""
    model, degree = winners[0].model, winners[0].model.degree_of(winners[0].params)
    if len(winners) == 1:
        name = model.label()
        if degree > 1:
            return text("{model} of degree {degree}", model=name, degree=degree), text(
                "The model is a polynomial: it adds up the columns and their powers up to {degree}, each with a fixed "
                "weight, and so can follow a curve.",
                degree=degree,
            )
        return name, model.account()
    shares: Counter[type[SupervisedModel]] = Counter()
    for winner, weight in zip(winners, weights, strict=True):
        shares[type(winner.model)] += round(100 * weight)
    members = [text("{model} ({share}%)", model=each.label(), share=share) for each, share in shares.most_common()]
    return text("a blend of {n} models", n=len(winners)), text(
        "The model is a weighted average of the answers of {n} models: {members}.",
        n=len(winners),
        members=all_of(members),
    )
