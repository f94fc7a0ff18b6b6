"""The one place that calls Great Expectations."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_jsonable_python

from igarape.core.errors import StudyError, nearest
from igarape.core.text import text
from igarape.data.checks.expectation import Expectation
from igarape.storage.workspace import switch_off_telemetry

# The current context is a global of the library's. Threads that share it validate one another's data.
_ONE_AT_A_TIME = threading.Lock()
_WITH_ROWS = {"result_format": "COMPLETE", "exclude_unexpected_values": True, "return_unexpected_index_query": False}


@dataclass(frozen=True)
class ExpectationResult:
    success: bool
    positions: np.ndarray
    """Of the offending rows. Empty for an expectation about the whole table."""
    error: str | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """The library's counts and `observed_value`, as JSON."""


def as_saved(expectation: Expectation) -> dict[str, Any]:
    """Return an expectation as the library saves one."""
    arguments = to_jsonable_python(dict(expectation.arguments))
    return {"type": _built(expectation).expectation_type, "kwargs": arguments, "meta": {}}


def run_suite(frame: pd.DataFrame, expectations: Sequence[Expectation]) -> list[ExpectationResult]:
    """Return a result for each expectation. `frame` has a default index.

    Finding the offending rows costs far more than a yes or no, so it is asked only of the expectations that failed.
    """
    if not expectations:
        return []
    with _ONE_AT_A_TIME:
        batch = _batch_of(frame)
        results = batch.validate(_suite(dict(enumerate(expectations))), result_format="BOOLEAN_ONLY").results
        failed = {_place(each): expectations[_place(each)] for each in results if not each.success}
        detailed = batch.validate(_suite(failed), result_format=_WITH_ROWS).results if failed else []
    by_place = {_place(each): each for each in [*results, *detailed]}
    return [_take_result(by_place[place]) for place in range(len(expectations))]


def _batch_of(frame: pd.DataFrame) -> Any:
    switch_off_telemetry()
    import great_expectations as gx
    from great_expectations.data_context.types import base
    from great_expectations.execution_engine import pandas_execution_engine

    # It would hash every value for a marker that nothing here reads, which takes longer than most checks.
    vars(pandas_execution_engine)["HASH_THRESHOLD"] = 0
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

    built = [_built(each, meta={"place": place}, catch_exceptions=True) for place, each in expectations.items()]
    return gx.ExpectationSuite(name="checks", expectations=built)


def _built(expectation: Expectation, **options: Any) -> Any:
    switch_off_telemetry()
    from great_expectations import expectations

    known = {cls.expectation_type: cls for name, cls in vars(expectations).items() if re.match("Expect[A-Z]", name)}
    wanted = re.sub(r"[\W_]", "", expectation.kind).lower().removeprefix("expect")
    name = next((name for name in known if name.replace("_", "") == f"expect{wanted}"), None)
    if name is None:
        raise StudyError(
            text(
                "checks: there is no expectation '{kind}'. {hint}",
                kind=expectation.kind,
                hint=nearest(expectation.kind, known),
            )
        )
    try:
        return known[name](**{**expectation.arguments, **options})
    except Exception as error:  # pydantic's, or one of the library's own
        raise StudyError(
            text(
                "checks: the arguments of {name} are wrong: {problem}", name=name, problem=" ".join(str(error).split())
            )
        ) from None


def _place(result: Any) -> int:
    return int(result.expectation_config.meta["place"])


def _take_result(result: Any) -> ExpectationResult:
    positions = np.array(result.result.pop("unexpected_index_list", ()), dtype=np.int64)
    # An exception is reported rather than raised: alone, or under the name of each metric that it broke.
    reported = result.exception_info or {}
    exceptions = [reported] if "raised_exception" in reported else list(reported.values())
    error = next((str(each["exception_message"]) for each in exceptions if each["raised_exception"]), None)
    return ExpectationResult(bool(result.success) and error is None, positions, error, result.to_json_dict()["result"])
