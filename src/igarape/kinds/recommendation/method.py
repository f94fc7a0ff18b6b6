"""The stages of a recommendation study."""

from typing import Any

import numpy as np
import pandas as pd

from igarape.core.contract import Evaluation, Fit, Fold, Losses, Method, Split, Training
from igarape.core.errors import DataError
from igarape.core.findings import warning
from igarape.core.text import text
from igarape.data.splitting.split import split_rows
from igarape.kinds.recommendation.catalogue import Catalogue, catalogue_of, ratings_of
from igarape.kinds.recommendation.choosing import choose
from igarape.kinds.recommendation.evaluation import evaluate
from igarape.kinds.recommendation.ids import UNKNOWN, encode, locate
from igarape.kinds.recommendation.item_table import read_items
from igarape.kinds.recommendation.lessons import known_ratings
from igarape.kinds.recommendation.predictor import Recommender
from igarape.kinds.recommendation.ranker import fit_ranker
from igarape.kinds.recommendation.scoring import HeldOut, outcomes_of, rank_losses, rating_outcomes
from igarape.kinds.recommendation.settings import ITEM_TABLE, RecommendationStudy
from igarape.kinds.recommendation.shortlist import Shortlist, fit_picks
from igarape.kinds.recommendation.similar import similar_items
from igarape.ml.outcomes import scores
from igarape.ml.registry import REGISTRY


class Recommendation(Method[RecommendationStudy]):
    def split(self, study: RecommendationStudy, table: pd.DataFrame) -> Split:
        named = _is_named(study, table)
        if not named.any():
            raise DataError(
                text(
                    "No row has both a user in '{user}' and an item in '{item}'. Check the file.",
                    user=study.user,
                    item=study.item,
                )
            )
        # As the key, a pair keeps all its rows on one side however often it repeats.
        pair, kept = [study.user, study.item], np.flatnonzero(named)
        split = split_rows(table if named.all() else table[named], study.model_copy(update={"key": pair}), content=pair)
        findings = [found for found in split.findings if found.code != "repeats"]  # `train` says what becomes of them
        if blank := len(table) - len(kept):
            findings.insert(0, warning("blank-ids", "Left out {n:row|rows} with no user or no item.", n=blank))
        return Split([Fold(kept[train], kept[test]) for train, test in split.folds], kept[split.pending], findings)

    def train(self, study: RecommendationStudy, training: Training) -> Fit:
        catalogue = _catalogue(study, training)
        data = catalogue.interactions
        model, shortlist, candidates = choose(study, data, training.progress)
        training.progress(str(text("fitting {model}", model=model.name)))
        recommender = _recommender(study, catalogue, model, shortlist)
        return Fit(
            name=model.name,
            predictor=recommender,
            params=model.model_dump(mode="json") | ({"shortlist": shortlist} if shortlist else {}),
            candidates=candidates,
            details={
                "similar_items": similar_items(recommender, data),
                "known_ratings": known_ratings(data) if model.name == "als" else None,
            },
            findings=catalogue.findings,
        )

    def refit(self, study: RecommendationStudy, fit: Fit, training: Training) -> Recommender | None:
        if not study.refit or study.split_method == "none":
            return None
        params = dict(fit.params)
        shortlist = params.pop("shortlist", None)
        return _recommender(study, _catalogue(study, training), REGISTRY[study.kind][fit.name](**params), shortlist)

    def evaluate(self, study: RecommendationStudy, fit: Fit, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
        return evaluate(study, fit, _held_out(study, fit.predictor, test))

    def score(self, study: RecommendationStudy, predictor: Recommender, rows: pd.DataFrame) -> dict[str, float]:
        usable = _is_named(study, rows) & (rows[study.rating].notna().to_numpy() if study.rating else True)
        return scores(
            study.kind, *outcomes_of(predictor.ranker, _held_out(study, predictor, rows[usable]), study.k, study.seed)
        )

    def losses(self, study: RecommendationStudy, predictor: Recommender, rows: pd.DataFrame) -> Losses | None:
        ranker, held = predictor.ranker, _held_out(study, predictor, rows)
        if not study.by_ratings:
            ours = rank_losses(ranker, held, study.seed)
            return Losses(ours, lambda: rank_losses(ranker.popular(), held, study.seed), text("ranking error"))
        if ranker.scale is None:
            return None
        name, ours = text("typical error (RMSE) in {target}", target=study.rating), rating_outcomes(ranker, held).losses
        return Losses(ours, lambda: rating_outcomes(ranker.popular(), held).losses, name, squared=True)


def _is_named(study: RecommendationStudy, rows: pd.DataFrame) -> np.ndarray:
    return (encode(rows[study.user])[0] != UNKNOWN) & (encode(rows[study.item])[0] != UNKNOWN)


def _catalogue(study: RecommendationStudy, training: Training) -> Catalogue:
    facts = read_items(study.items, study.item, training.lookup_tables[ITEM_TABLE], study.seed) if study.items else None
    return catalogue_of(study, training.rows, facts)


def _recommender(study: RecommendationStudy, catalogue: Catalogue, model: Any, shortlist: int | None) -> Recommender:
    ranker = fit_ranker(model, catalogue.interactions, study.seed)
    if shortlist:
        ranker.shortlist = Shortlist(fit_picks(catalogue.interactions, study.seed), shortlist)
    return Recommender(
        ranker=ranker,
        user=study.user,
        item=study.item,
        title=study.items.title if study.items else None,
        users=catalogue.users,
        items=catalogue.items,
        titles=catalogue.titles,
        numbered_items=catalogue.numbered_items,
    )


def _held_out(study: RecommendationStudy, recommender: Recommender, rows: pd.DataFrame) -> HeldOut:
    return HeldOut(
        users=locate(rows[study.user], recommender.users),
        items=locate(rows[study.item], recommender.items),
        ratings=ratings_of(study, rows) if study.rating else None,
        user_labels=encode(rows[study.user])[0],
        item_labels=encode(rows[study.item])[0],
    )


METHOD = Recommendation()
