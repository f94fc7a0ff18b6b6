"""ALS beside Surprise's SVD++ on MovieLens, and the memory that ten million simulated ratings take.

    python benchmarks/recommenders.py --ratings ml-latest-small/ratings.csv

Needs the `bench` extra. Without `--ratings`, only the simulated ratings are run.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from igarape.core.contract import Training
from igarape.kinds.recommendation.method import METHOD
from igarape.kinds.recommendation.settings import RecommendationStudy

MOST_TIME_RATIO = 0.1
MOST_GIB = 4


def study_of(**keys: Any) -> RecommendationStudy:
    columns = {"user": "userId", "item": "movieId", "rating": "rating"}
    return RecommendationStudy.model_validate(
        {"name": "benchmark", "kind": "recommendation", "source": {"path": "ratings.csv"}, **columns, **keys}
    )


def beside_surprise(file: Path) -> bool:
    """Our time is the whole train stage, which also tunes the penalty and the shortlist. Theirs is one fit."""
    import surprise

    table, study = pd.read_csv(file), study_of(models="als", split={"method": "random"})
    split = METHOD.split(study, table)
    train, test = table.take(split.train), table.take(split.test)

    started = time.perf_counter()
    fit = METHOD.train(study, Training(train))
    our_seconds, our_rmse = time.perf_counter() - started, METHOD.score(study, fit.predictor, test)["rmse"]

    columns = ["userId", "movieId", "rating"]
    reader = surprise.Reader(rating_scale=(train["rating"].min(), train["rating"].max()))
    ratings = surprise.Dataset.load_from_df(train[columns], reader).build_full_trainset()
    started = time.perf_counter()
    # Caching the ratings is the faster of its two ways.
    model = surprise.SVDpp(random_state=study.seed, cache_ratings=True).fit(ratings)
    seconds = time.perf_counter() - started
    rmse = surprise.accuracy.rmse(model.test(test[columns].itertuples(index=False)), verbose=False)

    print(f"ALS, tuned      RMSE {our_rmse:.4f} in {our_seconds:.1f} s")
    print(f"Surprise SVD++  RMSE {rmse:.4f} in {seconds:.1f} s")
    print(f"Time ratio      {our_seconds / seconds:.3f} (at most {MOST_TIME_RATIO})")
    return bool(our_rmse < rmse and our_seconds <= MOST_TIME_RATIO * seconds)


def simulate(count: int) -> pd.DataFrame:
    """Half-star ratings from eight tastes and noise of 0.7, with a long tail of users and of items."""
    random = np.random.default_rng(0)
    sizes = (max(count // 140, 50), max(count // 500, 200))
    shares = [random.lognormal(0, spread, size) for spread, size in zip((1, 1.5), sizes, strict=True)]
    pairs = np.empty(0, np.int64)
    while len(pairs) < count:
        users, items = (random.choice(len(share), count // 2, p=share / share.sum()) for share in shares)
        pairs = pd.unique(np.append(pairs, users * sizes[1] + items))
    users, items = np.divmod(pairs[:count], sizes[1])
    ratings = 3.3 + random.normal(0, 0.4, sizes[0])[users] + random.normal(0, 0.4, sizes[1])[items]
    for _ in range(8):
        ratings += random.normal(0, 0.45, sizes[0])[users] * random.normal(0, 0.45, sizes[1])[items]
    ratings = (np.round(2 * (ratings + random.normal(0, 0.7, count))) / 2).clip(0.5, 5)
    return pd.DataFrame({"userId": users, "movieId": items, "rating": ratings})


def all_stages(count: int) -> dict[str, Any]:
    """Split, train, evaluate and refit a study that sets nothing but its columns."""
    table, study = simulate(count), study_of()
    started = time.perf_counter()
    split = METHOD.split(study, table)
    train, test = table.take(split.train), table.take(split.test)
    fit = METHOD.train(study, Training(train))
    evaluation = METHOD.evaluate(study, fit, train, test)
    METHOD.refit(study, fit, Training(table))
    return {
        "model": fit.name,
        "rmse": evaluation.metrics["rmse"],
        "baseline": evaluation.baselines[0].metrics["rmse"],
        "seconds": time.perf_counter() - started,
        "gib": peak_bytes() / 2**30,
    }


def peak_bytes() -> int:
    if psutil.WINDOWS:
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if psutil.MACOS else 1024)


def at_scale(count: int) -> bool:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as child:
        result = child.submit(all_stages, count).result()
    print(
        f"{count:,} ratings: {result['model']}, RMSE {result['rmse']:.4f} against {result['baseline']:.4f}, "
        f"in {result['seconds']:.0f} s and {result['gib']:.2f} GiB (under {MOST_GIB})"
    )
    return result["gib"] < MOST_GIB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ratings", type=Path, help="MovieLens' ratings.csv")
    parser.add_argument("--simulated", type=int, default=10_000_000, help="how many ratings to simulate; 0 for none")
    options = parser.parse_args()
    met = [at_scale(options.simulated)] if options.simulated else []
    met += [beside_surprise(options.ratings)] if options.ratings else []
    raise SystemExit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
