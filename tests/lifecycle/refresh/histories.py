"""A study's life over its refreshes, with the product's own stages and gate but no files or servers."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from igarape.data.splitting.folds import dependence
from igarape.lifecycle.refresh.evidence import Fitted, losses_on
from igarape.lifecycle.refresh.gate import LastRun, examine
from igarape.lifecycle.refresh.matching import match_rows
from igarape.lifecycle.refresh.revisions import incomplete_periods
from igarape.lifecycle.refresh.rows import ledger, unseen
from igarape.lifecycle.refresh.signs import Refresh
from igarape.lifecycle.refresh.verdict import compare, decide
from tests.ml.supervised.studies import study_of
from tests.stages import run_study


def fitted(study, table):
    """Return the table's models, and whether they beat their baseline."""
    run = run_study(study, table)
    method, split, fit, training, rows, test = run.method, run.split, run.fit, run.training, run.train, run.test
    in_use = method.refit(study, fit, replace(training, rows=pd.concat([rows, test]))) or fit.predictor
    losses = losses_on(study, fit.predictor, test, table)
    beats = losses is None or losses.model.mean() < losses.baseline.mean()
    return Fitted(table, ledger(table, study, split.train, split.test), fit.predictor, in_use, fit.name), beats


class Life:
    def __init__(self, study, table):
        self.study = study
        self.champion, self.beat_baseline = fitted(study, table)
        self.last = LastRun(table, None)

    def refresh(self, table):
        """Return the examination and the decision. `new` is then the run's model, and `before` the old champion."""
        study, old, last = self.study, self.champion, self.last
        new, beats = fitted(study, table)
        match = match_rows(last.table, table, study.identity_columns(), study.outcome)
        refresh = Refresh(study, old, new, incomplete_periods(last.table, table, match, study))
        examination = examine(refresh, replace(last, match=match))
        rows = table.take(unseen(table, study, old.ledger, new.ledger))
        losses = [losses_on(study, each.scored, rows, table) for each in (old, new)]
        comparison = compare(*losses, dependence(rows, study)) if all(losses) else None
        decision = decide(examination, comparison, lost_to_baseline=self.beat_baseline and not beats)
        self.new, self.before = new, old
        if decision.takes_over:
            self.champion, self.beat_baseline = new, beats
            self.last = LastRun(table, None, failing=examination.failing_if_replaced)
        else:
            self.last = LastRun(table, None, new.in_use, examination.held, examination.probation, examination.failing)
        return examination, decision


FAULTS = ["unit slip", "spikes", "scrambled new", "scrambled old", "cut", "dead sensor"]
SHIFTS = ["level", "unit", "relation"]


class World:
    """A publisher whose rows follow one law, until it shifts."""

    def __init__(self, random, kind, in_time):
        self.random, self.kind, self.in_time = random, kind, in_time
        self.weights = random.choice([-1, 1], 3) * np.array([3, 2, 1]) * random.uniform(0.7, 1.3, 3)
        self.noise, self.level, self.unit, self.made = random.choice([0.5, 1, 2]), 0.0, 1.0, 0

    def rows(self, count, advance=True):
        x = self.random.normal(size=(count, 3))
        y = x @ self.weights + self.level + self.noise * self.random.normal(size=count)
        table = pd.DataFrame(x * [2, 5, 1] + [20, 60, 8], columns=["a", "b", "c"])
        if self.kind == "regression":
            table["y"] = (50 + y) * self.unit
        else:
            table["y"], table["a"] = np.where(y > 0, "yes", "no"), table["a"] * self.unit
        if self.in_time:
            table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(self.made + np.arange(count), "D")
        self.made += count * advance
        return table.round({"a": 3, "b": 3, "c": 3, "y": 3})

    def shift(self, how):
        if how == "level":
            self.level += self.random.choice([-1, 1]) * self.random.choice(
                [3, 8, 30] if self.kind == "regression" else [2, 4]
            )
        elif how == "unit":
            self.unit *= self.random.choice([1000, 0.01, 3.6])
        else:
            self.weights = self.weights * [-1, 1, 2]

    def spoilt(self, table, added, how):
        """Return the table with a fault in its last `added` rows, or in its earlier ones."""
        table, random = table.copy(), self.random
        new, old = table.index[-added:], table.index[:-added]
        number = "y" if self.kind == "regression" and random.random() < 0.7 else "a"
        if how == "unit slip":
            table.loc[new if random.random() < 0.7 else old, number] *= random.choice([10, 100, 1000, 0.001])
        elif how == "spikes":
            table.loc[random.choice(new, 3, replace=False), number] *= 1000
        elif how.startswith("scrambled"):
            rows = new if how == "scrambled new" else old[random.random(len(old)) < random.choice([0.3, 0.6, 1])]
            table.loc[rows, "y"] = random.permutation(table.loc[rows, "y"].to_numpy())
        elif how == "cut":
            return table[: max(40, round(len(table) * random.choice([0.05, 0.2, 0.45])))]
        else:
            table.loc[new, number] = random.choice([0.0, table[number].iloc[-added - 1], *[np.nan] * (number == "a")])
        return table


@dataclass(frozen=True)
class Step:
    """One refresh. `harm` is the new model's mean loss on fresh clean rows, over the champion's."""

    seed: int
    event: str
    clean: bool
    held: bool
    took_over: bool
    harm: float
    since_shift: int | None
    followed: bool


def history(seed, models=("linear", "linear", "linear", "tree"), refreshes=6):
    """Yield the steps of one history: clean growth, and either faults, which are mended or left in, or a shift."""
    random = np.random.default_rng(seed)
    kind, in_time = ("regression", "classification")[seed % 2], seed // 2 % 2 == 0
    model = random.choice(models).item()
    model = {"linear": "linear" if kind == "regression" else "logistic", "tree": {"tree": {"min_samples_leaf": 5}}}.get(
        model, model
    )
    keys = ({"validation": 2} if model == "linear" else {}) | ({"time": "day"} if in_time else {})
    study, world = study_of(kind, models=[model], **keys), World(random, kind, in_time)
    true = published = world.rows(random.choice([300, 600, 1200]))
    life, added = Life(study, true), random.choice([10, 30, 100])
    shift_at = random.integers(1, refreshes - 2) if random.random() < 0.3 else None
    first_shifted = None
    for number in range(refreshes):
        event = random.choice(FAULTS) if shift_at is None and random.random() < 0.3 else "growth"
        if number == shift_at:
            world.shift(event := random.choice(SHIFTS))
            first_shifted = len(true)
        if len(published) < len(true) or random.random() < 0.5 or event != "growth":
            published = true
        batch = world.rows(added)
        true, published = (pd.concat([table, batch], ignore_index=True) for table in (true, published))
        published = world.spoilt(published, added, event) if event in FAULTS else published
        examination, decision = life.refresh(published)
        fresh = world.rows(2000, advance=False)
        new, old = (losses_on(study, each.in_use, fresh, fresh).model.mean() for each in (life.new, life.before))
        yield Step(
            seed,
            str(event),
            published.equals(true) and first_shifted is None,
            examination.held,
            decision.takes_over,
            new / old,
            None if first_shifted is None else number - shift_at,
            first_shifted is not None and len(life.champion.table) > first_shifted,
        )
