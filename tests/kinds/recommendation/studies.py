"""Running a recommendation study's stages on a frame."""

import numpy as np
import pandas as pd

from igarape.core.contract import Training
from igarape.kinds.recommendation.method import METHOD
from igarape.study.load import parse_study
from tests.stages import run_study

ITEMS = {"source": {"path": "items.csv"}}
UNTUNED_ALS = {"als": {"penalty": 2}}


def study_of(**keys):
    columns = {"user": "user", "item": "item", "rating": "rating"}
    return parse_study({"name": "test", "kind": "recommendation", "source": {"path": "rows.csv"}, **columns, **keys})


def run(study, table, items=None):
    return run_study(study, table, lookup_tables={"items": items})


def fitted(table, model, items=None, **keys):
    """Return a recommender that was trained on all the rows, with as little tuning as can be."""
    model = UNTUNED_ALS if model == "als" else model
    study = study_of(models=[model], shortlist="all", **keys, **({} if items is None else {"items": ITEMS}))
    return METHOD.train(study, Training(table, lookup_tables={"items": items})).predictor


def estimates(recommender, *pairs):
    return recommender.predict(pd.DataFrame(pairs, columns=["user", "item"])).table["prediction"].tolist()


def camps(seed=0, users=60, items=40):
    """Users rate the items of their own parity about 4.5, and the others about 1.5."""
    random = np.random.default_rng(seed)
    user, item = np.nonzero(random.random((users, items)) < 0.5)
    rating = np.where(user % 2 == item % 2, 4.5, 1.5) + random.choice([-0.5, 0, 0.5], len(user))
    return pd.DataFrame({"user": user, "item": item, "rating": rating})


def camp_items(items=40):
    item = np.arange(items)
    return pd.DataFrame({"item": item, "genres": np.where(item % 2, "Drama|Romance", "Action|Sci-Fi")})
