"""The one place that calls Great Expectations."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from igarape.storage.workspace import switch_off_telemetry

# The current context is a global of the library's. Threads that share it validate one another's data.
_ONE_AT_A_TIME = threading.Lock()
_WITH_ROWS = {"result_format": "COMPLETE", "exclude_unexpected_values": True, "return_unexpected_index_query": False}


@dataclass(frozen=True)
class Expectation:
    """The name of one of the library's classes, and its arguments."""

    kind: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class ExpectationResult:
    success: bool
    positions: np.ndarray
    """Of the offending rows. Empty for an expectation about the whole table."""
    error: str | None = None


def run_suite(
    frame: pd.DataFrame, expectations: Sequence[Expectation]
) -> tuple[list[ExpectationResult], dict[str, Any]]:
    """Return a result for each expectation, and the library's own report. `frame` has a default index.

    Finding the offending rows costs far more than a yes or no, so it is asked only of the expectations that failed.
    """
    with _ONE_AT_A_TIME:
        batch = _batch_of(frame)
        report = batch.validate(_suite(dict(enumerate(expectations))), result_format="BOOLEAN_ONLY")
        failed = {_place(each): expectations[_place(each)] for each in report.results if not each.success}
        detailed = batch.validate(_suite(failed), result_format=_WITH_ROWS).results if failed else []
    by_place = {_place(each): each for each in [*report.results, *detailed]}
    report.results = [by_place[place] for place in range(len(expectations))]
    results = [_take_result(each) for each in report.results]
    report.meta = {"great_expectations_version": report.meta["great_expectations_version"]}  # the rest holds the time
    return results, report.to_json_dict()


def _batch_of(frame: pd.DataFrame) -> Any:
    switch_off_telemetry()
    import great_expectations as gx
    from great_expectations.data_context.types import base

    settings = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(mode="ephemeral", project_config=settings)
    asset = context.data_sources.add_pandas("study").add_dataframe_asset("table")
    return asset.add_batch_definition_whole_dataframe("whole").get_batch({"dataframe": frame})


def _suite(expectations: Mapping[int, Expectation]) -> Any:
    """Each expectation carries its place, since results come back in another order."""
    import great_expectations as gx

    built = [
        getattr(gx.expectations, each.kind)(**each.arguments, meta={"place": place})
        for place, each in expectations.items()
    ]
    return gx.ExpectationSuite(name="checks", expectations=built)


def _place(result: Any) -> int:
    return int(result.expectation_config.meta["place"])


def _take_result(result: Any) -> ExpectationResult:
    """Move the list of rows out of the library's result, where it could fill a report with millions of numbers."""
    positions = np.array(result.result.pop("unexpected_index_list", ()), dtype=np.int64)
    # An exception is reported rather than raised: alone, or under the name of each metric that it broke.
    reported = result.exception_info or {}
    exceptions = [reported] if "raised_exception" in reported else list(reported.values())
    error = next((str(each["exception_message"]) for each in exceptions if each["raised_exception"]), None)
    if error is not None:  # without the tracebacks, which name this computer's folders
        result.exception_info = {"raised_exception": True, "exception_message": error, "exception_traceback": None}
    return ExpectationResult(bool(result.success) and error is None, positions, error)
