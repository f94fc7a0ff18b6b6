"""How often the prediction intervals held the test outcomes: in all, by the prediction's size and by group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr

from igarape.core.contract import Table
from igarape.core.findings import Finding, warning
from igarape.core.row_hashes import hash_rows
from igarape.core.spellings import label
from igarape.core.text import Text, cell, quantity, text
from igarape.kinds.regression.predictor import Shortfalls

SIZES, ROWS_PER_SIZE = 5, 10
SHORT, SHORT_IN_A_PART, BY_CHANCE = 0.05, 0.15, 0.002
"""An interval failed if it held so much less than it should, and chance would give as few less often than this."""


@dataclass(frozen=True)
class Coverage:
    """`held`, `width` and `estimate` have an entry per test row. `groups` is the study's group column, if any."""

    wanted: float
    held: np.ndarray
    width: np.ndarray
    estimate: np.ndarray
    groups: pd.Series | None
    target: str | None = None

    def by_size(self) -> pd.DataFrame:
        """Return `least`, `greatest`, `rows`, `coverage` and `width` of each fifth of the predictions, in order."""
        count = int(np.clip(len(self.held) // ROWS_PER_SIZE, 1, SIZES))
        fifth = np.searchsorted(np.quantile(self.estimate, np.arange(1, count) / count), self.estimate)
        ends = pd.Series(self.estimate).groupby(fifth).agg(least="min", greatest="max")
        return ends.join(self._by(fifth)).reset_index(drop=True)

    def by_group(self) -> pd.DataFrame:
        """Return `group`, `rows`, `coverage` and `width`, the worst first, with the groups' hashes as the index."""
        assert self.groups is not None
        hashes = hash_rows(self.groups.to_frame(), [str(self.groups.name)])
        names = self.groups.groupby(hashes).first().map(label, na_action="ignore").rename("group")
        table = names.to_frame().join(self._by(hashes))
        return table.sort_values(["coverage", "width"], ascending=[True, False], kind="stable")

    def shortfalls(self) -> Shortfalls | None:
        sizes, whole = self.by_size(), self._by(np.zeros(len(self.held)))
        # Each stretch reaches to the next, and the outer ones have no end.
        sizes["greatest"] = np.append(sizes["least"][1:], np.finfo(float).max)
        sizes.loc[0, "least"] = np.finfo(float).min
        groups = self._failed(self.by_group())["coverage"] if self.groups is not None else pd.Series()
        found = Shortfalls(
            self.wanted,
            next(iter(self._failed(whole, SHORT)["coverage"]), None),
            self._failed(sizes)[["least", "greatest", "coverage"]].to_numpy().tolist() if len(sizes) > 1 else [],
            str(self.groups.name) if self.groups is not None and len(groups) else None,
            {str(key): share for key, share in groups.items()},
        )
        return found if found != Shortfalls(self.wanted) else None

    def sentence(self) -> Text:
        return text(
            "Its prediction intervals, typically {width} wide, should hold {wanted:.0%} of outcomes, and held "
            "{share:.0%}.",
            width=quantity(float(np.median(self.width)), self.target),
            wanted=self.wanted,
            share=self.held.mean(),
        )

    def findings(self) -> Iterator[Finding]:
        found = self.shortfalls()
        if found and found.overall is not None:
            yield warning(
                "interval-too-narrow",
                "The {wanted:.0%} prediction intervals held only {share:.0%} of the test outcomes: the test rows are "
                "harder to predict than the training rows were.",
                wanted=self.wanted,
                share=found.overall,
            )
        elif found:
            parts = [
                text(
                    "predictions from {least} to {greatest} ({coverage:.0%})",
                    least=quantity(least, self.target),
                    greatest=quantity(greatest, self.target),
                    coverage=share,
                )
                for least, greatest, share in self._failed(self.by_size())[["least", "greatest", "coverage"]].to_numpy()
            ]
            groups = self._failed(self.by_group())[["group", "coverage"]].to_numpy() if found.groups else []
            yield warning(
                "interval-too-narrow",
                "The {wanted:.0%} prediction intervals held far fewer of the test outcomes for: {parts}.",
                wanted=self.wanted,
                parts=[
                    *parts,
                    *(
                        text("{group} ({coverage:.0%})", group=self._named(name), coverage=share)
                        for name, share in groups
                    ),
                ],
            )

    def tables(self) -> Iterator[Table]:
        headers = {
            "least": text("Predictions from"),
            "greatest": text("Up to"),
            "group": text("Group"),
            "rows": text("Test rows"),
            "coverage": text("Share held"),
            "width": text("Mean width"),
        }
        caption = text(
            "The interval should hold {wanted:.0%} of the outcomes. The worst come first.", wanted=self.wanted
        )
        if len(sizes := self.by_size()) > 1:
            worst_first = sizes.sort_values("coverage", kind="stable", ignore_index=True)
            yield Table("coverage-by-size", worst_first, text("Intervals by the prediction's size"), caption, headers)
        if self.groups is not None and len(groups := self.by_group()) > 1:
            title = text("Intervals by {group}", group=self.groups.name)
            words = {name: self._named(name) for name in groups["group"].dropna()}
            yield Table("coverage-by-group", groups.reset_index(drop=True), title, caption, headers, words)

    def _named(self, group: str) -> Text:
        assert self.groups is not None
        return text("(missing)") if pd.isna(group) else cell(str(self.groups.name), group)

    def _by(self, keys: np.ndarray) -> pd.DataFrame:
        rows = pd.DataFrame({"held": self.held, "width": self.width}).groupby(keys)
        return rows.agg(rows=("held", "size"), coverage=("held", "mean"), width=("width", "mean"))

    def _failed(self, parts: pd.DataFrame, short: float = SHORT_IN_A_PART) -> pd.DataFrame:
        chance = bdtr((parts["coverage"] * parts["rows"]).round(), parts["rows"], self.wanted)
        return parts[(parts["coverage"] < self.wanted - short) & (chance < BY_CHANCE)]
