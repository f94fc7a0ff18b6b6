"""Standard errors from statsmodels, and checks of what they assume."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from igarape.core.contract import Table
from igarape.core.findings import Finding, note
from igarape.core.text import text
from igarape.ml.parallel import quietly

SIGNIFICANT, INFLATED = 0.01, 10
CHECKS = {
    "linear": text("A straight relation (RESET)"),
    "even": text("An even spread of errors (Breusch-Pagan)"),
    "normal": text("Normal errors (Jarque-Bera)"),
    "independent": text("Errors independent in time (Durbin-Watson)"),
    "distinct": text("Distinct features (largest variance inflation)"),
}
DOUBTS = {
    "linear": text("the relation looks curved"),
    "even": text("the errors are larger for some sorts of row than for others"),
    "independent": text("each error tends to follow the one before it"),
    "distinct": text("some features say nearly the same thing"),
}
"""Errors that are not normal get no finding: with enough rows, they leave the intervals as they are."""
VERDICTS = {"holds": text("holds"), "doubtful": text("in doubt")}


@dataclass(frozen=True)
class Inference:
    """A statsmodels fit on z-scored features, and the matrix that takes its parameters to the data's units."""

    result: Any
    to_units: np.ndarray

    def table(self, centre: np.ndarray | None, rows: int) -> pd.DataFrame:
        """Return the errors that `rows` rows would give, around `centre`, or else around the fit's own parameters."""
        result = self.result
        errors = np.sqrt(np.diag(self.to_units @ result.cov_params() @ self.to_units.T) * result.nobs / rows)
        law = stats.t(result.df_resid + rows - result.nobs) if result.use_t else stats.norm
        own = self.to_units @ result.params if centre is None else centre
        frame = pd.DataFrame({"unpenalised": own, "std_error": errors})
        frame["lower"], frame["upper"] = own - law.isf(0.025) * errors, own + law.isf(0.025) * errors
        frame["p_value"] = 2 * law.sf(np.abs(own / errors))
        return frame if centre is None else frame.drop(columns="unpenalised")


def redundant(values: np.ndarray) -> np.ndarray:
    """Return which columns follow from those before them."""
    centred = values - values.mean(axis=0)
    return np.abs(np.diagonal(np.linalg.qr(centred / np.linalg.norm(centred, axis=0), mode="r"))) < 1e-6


def estimate(
    values: np.ndarray, outcome: np.ndarray, clusters: np.ndarray | None, *, logistic: bool
) -> Inference | None:
    """Return `None` where a logistic fit has no maximum. Errors allow for dependence within `clusters`."""
    mean, spread = values.mean(axis=0), values.std(axis=0)
    design = np.column_stack([np.ones(len(values)), (values - mean) / spread])
    to_units = np.diag(np.append(1, 1 / spread))
    to_units[0, 1:] = -mean / spread
    options = {} if clusters is None else {"cov_type": "cluster", "cov_kwds": {"groups": clusters}}
    if not logistic:
        from statsmodels.regression.linear_model import OLS

        return Inference(OLS(outcome, design, hasconst=True).fit(**options), to_units)
    from statsmodels.discrete.discrete_model import Logit

    # Importing statsmodels puts its own warning filters first.
    with quietly():
        try:
            result = Logit(outcome, design, check_rank=False).fit(disp=False, maxiter=25, **options)
        except np.linalg.LinAlgError:
            return None
    return Inference(result, to_units) if result.mle_retvals["converged"] else None


def assumptions(inference: Inference, *, in_time: bool) -> Iterator[Table | Finding]:
    """Check a least-squares fit. With `in_time`, its rows are one series, in order."""
    from statsmodels.stats.stattools import durbin_watson, jarque_bera

    result = inference.result
    design, residuals, fitted = result.model.exog, result.resid, result.fittedvalues
    if result.rsquared > 1 - 1e-12 or result.df_resid < 10 or not fitted.std():
        return
    basis, rows = np.linalg.qr(design)[0], len(design)
    squares, curve = residuals**2 - np.mean(residuals**2), ((fitted - fitted.mean()) / fitted.std()) ** 2
    curve -= basis @ (curve @ basis)
    # Both are Lagrange multiplier tests: the rows times the share that a second regression explains.
    bend = rows * (curve @ residuals) ** 2 / (curve @ curve * result.ssr) if curve.std() > 1e-8 else 0.0
    uneven = rows * np.square(squares @ basis).sum() / (squares @ squares)
    checks = {
        "linear": (bend, stats.chi2.sf(bend, 1)),
        "even": (uneven, stats.chi2.sf(uneven, design.shape[1] - 1)),
        "normal": jarque_bera(residuals)[:2],
    }
    if in_time:
        watson = durbin_watson(residuals)
        checks["independent"] = (watson, 2 * stats.norm.sf(abs(1 - watson / 2) * rows**0.5))
    checks["distinct"] = (rows * np.diag(result.normalized_cov_params)[1:].max(), np.nan)
    frame = pd.DataFrame([[name, *pair] for name, pair in checks.items()], columns=["check", "statistic", "p_value"])
    doubtful = (frame["p_value"] < SIGNIFICANT) | ((frame["check"] == "distinct") & (frame["statistic"] > INFLATED))
    frame["verdict"] = np.where(doubtful, "doubtful", "holds")
    yield Table(
        "assumptions",
        frame,
        text("What least squares assumes"),
        text("These bear on the coefficients, not on the test score. With many rows, even slight faults show."),
        {
            "check": text("Assumption"),
            "statistic": text("Statistic"),
            "p_value": text("p-value"),
            "verdict": text("Verdict"),
        },
        CHECKS | VERDICTS,
    )
    if doubts := [DOUBTS[name] for name in frame["check"][doubtful] if name in DOUBTS]:
        said = reduce(lambda first, second: text("{first}, and {second}", first=first, second=second), doubts)
        yield note("assumptions", "Read the coefficients with care, because {doubts}.", doubts=said)
