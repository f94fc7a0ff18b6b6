"""A table's checks and their results as Great Expectations' own JSON, which its plain code can load and run."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

from igarape.data.checks.expectation import Expectation
from igarape.data.checks.rules import CompiledCheck
from igarape.data.checks.suite import ExpectationResult, as_saved

_SKIPPING_BLANKS = {
    "ExpectColumnValuesToBeBetween",
    "ExpectColumnValuesToBeInSet",
    "ExpectColumnValuesToMatchRegex",
    "ExpectColumnValuesToBeUnique",
}


def saved_results(rules: Sequence[CompiledCheck], results: Sequence[ExpectationResult]) -> dict[str, Any]:
    """Return a suite's validation result, less its name and time. Each entry holds its expectation."""
    found = [each for rule, result in zip(rules, results, strict=True) for each in _entries(rule, result)]
    # As in the library, a suite holds no expectation twice.
    entries = list({str(each["expectation_config"]): each for each in found}.values())
    passed = sum(each["success"] for each in entries)
    return {
        "success": passed == len(entries),
        "results": entries,
        "statistics": {
            "evaluated_expectations": len(entries),
            "successful_expectations": passed,
            "unsuccessful_expectations": len(entries) - passed,
            "success_percent": 100 * passed / len(entries),
        },
        "meta": {"great_expectations_version": version("great-expectations")},
    }


def _entries(rule: CompiledCheck, result: ExpectationResult) -> Iterator[dict[str, Any]]:
    def entry(expectation: Expectation, success: bool, details: Any, error: str | None = None) -> dict[str, Any]:
        config = as_saved(expectation) | {"severity": "critical" if rule.action == "stop" else "warning"}
        raised = {"raised_exception": error is not None, "exception_message": error, "exception_traceback": None}
        return {"success": success, "expectation_config": config, "result": details, "exception_info": raised}

    expectation = rule.plain or rule.expectation
    assert expectation
    yield entry(expectation, result.success, result.details, result.error)
    if expectation.kind in _SKIPPING_BLANKS and not rule.verbatim:  # The library passes a column with no values.
        arguments = {"column": expectation.arguments["column"], "min_value": 0, "strict_min": True}
        yield entry(Expectation("ExpectColumnProportionOfNonNullValuesToBeBetween", arguments), rule.examined > 0, {})
