"""Row-wise SQL expressions, computed by a DuckDB that can reach neither files nor the network."""

import json
import re
import unicodedata
from copy import deepcopy
from functools import cache
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from igarape.core.errors import StudyError
from igarape.core.findings import warning
from igarape.core.text import joined, text
from igarape.data.prepare.cells import countable, kind_in_words, kind_of, plain
from igarape.data.prepare.context import StepContext

Node = dict[str, Any]

_LOCKDOWN = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_QUOTING = text("Text goes in 'single quotes', and a column's name with spaces or signs in \"double quotes\".")
_ONE_ROW = text("An expression sees one row at a time: use `lag`, `rolling` or `resample` to look at others.")
_REPEATABLE = text("A study must give the same result whenever it runs, so chance and the clock are out of reach.")
_REFUSED = {"SUBQUERY", "WINDOW", "STAR", "LAMBDA", "PARAMETER", "POSITIONAL_REFERENCE"}
_CLOCK = re.compile(r"now|today|ago|transaction_timestamp|getvariable|(get_)?current_\w+|pg_\w+")
_BLIND_TO_GAPS = {"greatest", "least", "concat"}
_FIELD = re.compile(r"\{(\d*)(:[^}]+)?\}")
_TEXT_TYPES = {"text", "varchar", "string", "char"}
_FLOAT_TYPES = {"double", "float", "real", "float4", "float8"}
_DIVISIONS = {"/", "%", "quotient", "mod", "divide", "fdiv", "fmod"}
_PARTIAL_FUNCTIONS = re.compile(r"\*\*|\^|pow(er)?|exp|sqrt|ln|log(2|10)?|l?gamma|cot|a(sin|cos)|(a?cos|sin|atan)h")
"""Those that give NaN or an infinity for some finite numbers."""
_EQUALITIES = {f"COMPARE_{how}" for how in ("EQUAL", "NOTEQUAL", "IN", "NOT_IN", "DISTINCT_FROM", "NOT_DISTINCT_FROM")}
_SEARCHES = {"~~", "!~~", "~~*", "!~~*", "starts_with", "ends_with", "contains", "prefix", "suffix"}
_SAMPLED_ROWS = 100
_MACROS = r"""
CREATE MACRO quotient(a, b) AS round((a - a % b) // b);
CREATE MACRO spelt(x) AS if(typeof(x) = 'DOUBLE', regexp_replace(x::VARCHAR, '\.0$', ''), x::VARCHAR);
CREATE MACRO nonzero(x) AS list_filter([x], lambda v: v <> 0)[1];
CREATE MACRO finite(x) AS list_filter([x], lambda v: isfinite(v))[1];
CREATE MACRO unaccented(x) AS strip_accents(lower(x::VARCHAR));
CREATE MACRO label_key(x) AS replace(unaccented(x), ' ', '');
CREATE MACRO spelt_like(x, other) AS if(label_key(x) = label_key(other), other, x);
"""


def evaluate(expression: str, work: StepContext, column: str | None = None) -> pd.Series:
    """Return each row's value of the expression that makes `column`. Yes and no are 1 and 0; unknown is missing."""
    return _evaluate(expression, work, column)[0]


def holds(condition: str, work: StepContext) -> pd.Series:
    """Like `evaluate`, for an expression that must answer yes or no."""
    values, boolean = _evaluate(condition, work)
    if not boolean and not (kind_of(values) == "numbers" and values.dropna().isin([0, 1]).all()):
        raise StudyError(
            text(
                "{where}: `{condition}` is not a condition. Compare something, as in `rain > 0`.",
                where=work.place.where,
                condition=condition,
            )
        )
    return values


def conjuncts(condition: str) -> list[str]:
    """Return the parts that a condition, known to be sound, joins with AND."""
    with _database().cursor() as session:
        tree = _parse(condition, session)
        return (
            [_to_sql(each, session) for each in tree["children"]] if tree["type"] == "CONJUNCTION_AND" else [condition]
        )


def _evaluate(expression: str, work: StepContext, column: str | None = None) -> tuple[pd.Series, bool]:
    read: dict[str, str] = {}
    with _database().cursor() as session:
        try:
            tree = _parse(unicodedata.normalize("NFC", expression), session)  # As the cells are.
            _check(tree)
            _bind_columns(tree, work, read)
            _check_dates(tree, {read[name] for name in read if kind_of(work.table[name]) == "dates"})
            _match_any_spelling(tree, work, read, session)
            _keep_whole(tree, session)
            _keep_defined(tree, session)
            undefined = _meets_undefined(tree, session)
            _keep_unknown(tree, session)
            sql = _to_sql(tree, session)
            session.register("rows", rows := _arrow(work.table, read))
            _check_row_wise(sql, session)
        except ValueError as refusal:
            raise StudyError(
                text(
                    "{where}: cannot use `{expression}`. {refusal}",
                    where=work.place.where,
                    expression=expression,
                    refusal=refusal,
                )
            ) from None
        except (RecursionError, duckdb.SerializationException):
            raise StudyError(
                text("{where}: an expression is too long. Derive it in several parts.", where=work.place.where)
            ) from None
        try:
            query = session.sql(f"SELECT {sql} FROM rows")
            if query.types == ["VARCHAR"]:
                _require_room_for_text(sql, rows, session, work)
            result = query.to_arrow_table().column(0)
            met = session.sql(f"SELECT TRY({undefined}) IS TRUE FROM rows").to_arrow_table() if undefined else None
        except duckdb.Error as failure:
            said = text("cannot compute `{expression}`. {failure}", expression=expression, failure=_explain(failure))
            held = [
                text("'{column}' holds {kind}.", column=name, kind=kind_in_words(work.table[name])) for name in read
            ]
            raise work.error(joined(said, *held)) from None
    values = _to_series(result, expression, work)
    affected = np.zeros(len(values), bool) if met is None else met.column(0).to_numpy()
    if values.dtype == float:  # A product or a sum that overflowed.
        affected, values = affected | np.isinf(values.to_numpy()), values.mask(np.isinf(values))
    if affected.any():
        work.findings.append(
            warning(
                "not-finite",
                "{what} meets a division by zero, or another result that is infinite or no number, in {n:row|rows}. "
                "It was taken as unknown there.",
                what=f"'{column}'" if column else f"`{expression}`",
                n=int(affected.sum()),
            )
        )
    return values, pa.types.is_boolean(result.type)


def _require_room_for_text(sql: str, rows: pa.Table, session: duckdb.DuckDBPyConnection, work: StepContext) -> None:
    """Estimate the text's size from evenly spaced rows."""
    session.register("sampled", rows.take(pa.array(range(0, len(rows), len(rows) // _SAMPLED_ROWS + 1), pa.int64())))
    mean = session.sql(f"SELECT avg(coalesce(strlen({sql}), 0)) FROM sampled").fetchall()[0][0] or 0
    work.require_room_to_add(0, mean * len(rows), text("Make a shorter text"))


@cache
def _database() -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config=dict(_LOCKDOWN))
    database.execute(_MACROS)
    database.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL lock_configuration = true")
    return database


def _statement(sql: str, session: duckdb.DuckDBPyConnection) -> Node:
    parsed = json.loads(session.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0])
    if parsed["error"]:
        raise ValueError(
            text(
                "It is not one SQL expression ({problem}). {quoting}",
                problem=parsed["error_message"].splitlines()[0],
                quoting=_QUOTING,
            )
        )
    return parsed


def _parse(expression: str, session: duckdb.DuckDBPyConnection) -> Node:
    """Only a lone expression reads as SQL both bare and in brackets."""
    bare = _statement(f"SELECT {expression}", session)["statements"][0]["node"]
    bracketed = _statement(f"SELECT ({expression}\n)", session)["statements"][0]["node"]
    if len(bare.get("select_list", ())) != 1:
        raise ValueError(text("It holds more than one expression. Write decimals with a point, as in 1.5."))
    return bracketed["select_list"][0]


def _to_sql(tree: Node, session: duckdb.DuckDBPyConnection) -> str:
    statement = _statement("SELECT 1", session)
    statement["statements"][0]["node"]["select_list"] = [tree]
    sql = session.execute("SELECT json_deserialize_sql(?)", [json.dumps(statement)]).fetchall()[0][0]
    return sql.removeprefix("SELECT ")


def _nodes(tree: Node) -> list[Node]:
    """Return every expression within this one, parents before their children."""
    parts: list[Any] = [tree]
    for part in parts:
        if isinstance(part, dict | list):
            parts.extend(part.values() if isinstance(part, dict) else part)
    return [part for part in parts if isinstance(part, dict) and "class" in part]


def _check(tree: Node) -> None:
    for node in _nodes(tree):
        function = node.get("function_name", "").lower()
        if node["class"] in _REFUSED:
            raise ValueError(_ONE_ROW)
        if _CLOCK.fullmatch(function) or (function == "age" and len(node["arguments"]) < 2):
            raise ValueError(_REPEATABLE)
        if function in ("**", "^") and _is_negation(node["arguments"][0]["expression"]):
            raise ValueError(text("SQL reads -x ** 2 as (-x) ** 2. Say which you mean: -power(x, 2) or power(-x, 2)."))
        if function and node.get("schema") not in ("", "main"):
            raise ValueError(
                text(
                    "Write {function}({column}) rather than {column}.{function}().",
                    function=function,
                    column=node["schema"],
                )
            )


def _check_dates(tree: Node, dates: set[str]) -> None:
    """Beside one of the columns `dates`, or in a cast, DuckDB would take '01/06/20' for a day of the year 1."""
    for node in (nodes := _nodes(tree)):
        if re.fullmatch(r"\d\d?([-/])\d\d?\1\d\d?( .*)?", written := node.get("literal", {}).get("text", "")):
            around = [each for each in map(_nodes, nodes) if any(inner is node for inner in each[1:])]
            beside = around[-1] if around else []
            dated = any(
                each.get("type_expr", {}).get("type_name", "").lower().startswith(("date", "timestamp"))
                or dates & set(each.get("column_names", ()))
                for each in beside
            )
            if dated and not any("str" in each.get("function_name", "") for each in beside):
                raise ValueError(
                    text("Write '{written}' with its year first and whole, as in '2020-06-01'.", written=written)
                )


def _is_negation(node: Node) -> bool:
    return node.get("function_name") == "-" and len(node["arguments"]) == 1


def _check_row_wise(sql: str, session: duckdb.DuckDBPyConnection) -> None:
    """WHERE refuses aggregates and TRY refuses chance, even inside DuckDB's own macros."""
    try:
        session.sql(f"SELECT 1 FROM rows WHERE TRY({sql}) IS NULL")
    except duckdb.Error as failure:
        problem = _explain(failure)
        if "volatile" in problem:
            raise ValueError(_REPEATABLE) from None
        if re.search("aggregate|window|subquer|unnest", problem, re.IGNORECASE):
            raise ValueError(_ONE_ROW) from None
        # Any other failure comes again when the expression is computed, and is explained there.


def _bind_columns(tree: Node, work: StepContext, read: dict[str, str]) -> None:
    """Point each name at its column under an alias of ours, so that no column's name is ever part of a query."""
    for node in _nodes(tree):
        if node["class"] == "COLUMN_REF":
            name = ".".join(node["column_names"])
            advice = _REPEATABLE if name.lower().startswith(("current_date", "current_time")) else _QUOTING
            node["column_names"] = [read.setdefault(work.column(name, advice), f"c{len(read)}")]


def _keep_whole(tree: Node, session: duckdb.DuckDBPyConnection) -> None:
    """One gap makes floats of whole numbers. That must not turn `5 // 2` into 2.5, nor the text of 12 into '12.0'."""
    for node in _nodes(tree):
        function = node.get("function_name", "").lower()
        if function == "//":
            node.update(_call("quotient", [argument["expression"] for argument in node["arguments"]], session))
        elif function in ("||", "concat", "concat_ws"):
            for argument in node["arguments"]:
                if argument["expression"].get("function_name") != "||":
                    argument["expression"] = _call("spelt", [argument["expression"]], session)
        elif function == "format" and len(node["arguments"]) > 1:
            template, *values = node["arguments"]
            fields = _FIELD.findall(template["expression"].get("literal", {}).get("text", "").replace("{{", ""))
            shaped = {int(place or number) for number, (place, shape) in enumerate(fields) if shape}
            for argument in (each for number, each in enumerate(values) if fields and number not in shaped):
                argument["expression"] = _call("spelt", [argument["expression"]], session)
        elif node["class"] == "CAST" and node["type_expr"]["type_name"].lower() in _TEXT_TYPES:
            node["child"] = _call("spelt", [node["child"]], session)


def _call(function: str, inputs: list[Node], session: duckdb.DuckDBPyConnection) -> Node:
    call = _parse(f"{function}({', '.join('x' * len(inputs))})", session)
    return call | {"arguments": [{"name": "", "expression": value} for value in inputs]}


def _match_any_spelling(
    tree: Node, work: StepContext, read: dict[str, str], session: duckdb.DuckDBPyConnection
) -> None:
    """Once `NAO` has become `Não`, `answer = 'NAO'` and `answer LIKE 'NA%'` must still find those rows."""
    if not any(work.merged_labels.values()):
        return
    names = {alias: name for name, alias in read.items()}
    for node in reversed(_nodes(tree)):
        function, operands = node.get("function_name", "").lower(), _children(node)
        columns = [names[part["column_names"][0]] for part in _nodes(node) if part["class"] == "COLUMN_REF"]
        others = [side for side in operands if side["class"] != "CONSTANT"]
        if function not in _SEARCHES and function != "nullif" and node["type"] not in _EQUALITIES:
            continue
        respelt = all(kind_of(work.table[name]) == "text" for name in columns) and any(
            _holds_merged_labels(name, work) for name in columns
        )
        # What is cut from a label, as by left(town, 3), is no label whose spellings could be looked up.
        cut = [side["class"] for side in others] == ["FUNCTION"] and function != "nullif"
        literals = [side.get("literal", {}).get("kind") for side in operands if side["class"] == "CONSTANT"]
        merged = any(_is_merged_label(side, columns, work) for side in operands)
        if respelt and (function in _SEARCHES or (cut and not merged and set(literals) == {"STRING"})):
            for side in operands:
                _become(side, _call("unaccented", [dict(side)], session))
        elif function not in _SEARCHES:
            # A label, or a second column, becomes what the first side holds, where that is a spelling of it.
            paired = respelt and all(side["class"] == "COLUMN_REF" for side in operands)
            labels = [side for side in operands if len(others) == 1 and _is_merged_label(side, columns, work)]
            for side in operands[1:] if paired else labels:
                _become(side, _call("spelt_like", [dict(side), deepcopy(others[0])], session))


def _holds_merged_labels(column: str, work: StepContext) -> bool:
    if column in work.merged_labels:
        return bool(work.merged_labels[column])
    return any(work.is_merged(label, column) for label in work.table[column].dropna().unique()[:_SAMPLED_ROWS])


def _is_merged_label(node: Node, columns: list[str], work: StepContext) -> bool:
    literal = node.get("literal", {})
    return literal.get("kind") == "STRING" and any(work.is_merged(literal["text"], name) for name in columns)


def _become(node: Node, other: Node) -> None:
    node.clear()
    node.update(other)


def _keep_defined(tree: Node, session: duckdb.DuckDBPyConnection) -> None:
    """DuckDB's 0/0 is NaN, which is not NULL and is greater than every number. Here it is unknown where it arises."""
    for node in _nodes(tree):
        function = node.get("function_name", "").lower()
        to_float = node["class"] == "CAST" and node["type_expr"]["type_name"].lower() in _FLOAT_TYPES
        if function in _DIVISIONS and len(node["arguments"]) == 2:
            divisor = node["arguments"][1]
            if not re.fullmatch(r"[0.]*[1-9][\d.]*", str(divisor["expression"].get("literal", {}).get("text"))):
                divisor["expression"] = _call("nonzero", [divisor["expression"]], session)
        elif to_float or _PARTIAL_FUNCTIONS.fullmatch(function):
            _become(node, _call("finite", [dict(node)], session))


def _meets_undefined(node: Node, session: duckdb.DuckDBPyConnection) -> str | None:
    """Return SQL for whether a row reaches a result that `_keep_defined` made unknown; `None` if no row can."""

    def sql(part: Node) -> str:
        _keep_unknown(copy := deepcopy(part), session)
        return f"({_to_sql(copy, session)})"

    function, parts = node.get("function_name", "").lower(), _children(node)
    within = [_meets_undefined(part, session) for part in parts]
    if function in ("nonzero", "finite"):
        within.append(f"{sql(parts[0])} = 0" if function == "nonzero" else f"NOT isfinite({sql(parts[0])})")
    if not any(within):
        return None
    if node["class"] == "CASE" or (function == "if" and len(parts) == 3):
        # A branch that is not taken meets nothing.
        met = [each or "false" for each in within]
        branches = [
            f"WHEN {met[at]} THEN true WHEN {sql(parts[at])} THEN {met[at + 1]}" for at in range(0, len(parts) - 1, 2)
        ]
        return f"CASE {' '.join(branches)} ELSE {met[-1]} END"
    anywhere = " OR ".join(f"({each})" for each in within if each)
    return f"({anywhere}) AND {sql(node)} IS NULL" if node["class"] == "CONJUNCTION" else anywhere


def _children(node: Node) -> list[Node]:
    """Return the expressions right under this one. Those of a CASE are each condition and result, then the ELSE."""

    def within(part: Any) -> list[Node]:
        if isinstance(part, dict) and "class" in part:
            return [part]
        values = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
        return [child for value in values for child in within(value)]

    return within(list(node.values()))


def _keep_unknown(tree: Node, session: duckdb.DuckDBPyConnection) -> None:
    """SQL sends an unknown condition to ELSE, which would call a day with no reading dry. Here it stays unknown."""
    for node in _nodes(tree):
        function = node.get("function_name", "").lower()
        if node["class"] == "CASE":
            conditions = [check["when_expr"] for check in node["case_checks"]]
            node["else_expr"] = _unless_unknown(conditions, node["else_expr"], session)
        elif function == "if" or function in _BLIND_TO_GAPS:
            arguments = [argument["expression"] for argument in node["arguments"]]
            _become(node, _unless_unknown(arguments[:1] if function == "if" else arguments, dict(node), session))


def _unless_unknown(inputs: list[Node], result: Node, session: duckdb.DuckDBPyConnection) -> Node:
    if not inputs:
        return result
    guard = _parse(f"CASE {'WHEN x IS NULL THEN NULL ' * len(inputs)} END", session)
    for check, value in zip(guard["case_checks"], inputs, strict=True):
        check["when_expr"]["children"] = [value]
    return guard | {"else_expr": result}


def _arrow(table: pd.DataFrame, read: dict[str, str]) -> pa.Table:
    """An infinity that a file stored is unknown too, or the difference of two would be NaN."""
    given = {alias: countable(table[name]) for name, alias in read.items()}
    known = {alias: cells.mask(np.isinf(cells)) if cells.dtype == float else cells for alias, cells in given.items()}
    columns = {alias: pa.array(cells, from_pandas=True) for alias, cells in known.items()}
    return pa.table(columns or {"c0": pa.nulls(len(table), pa.int8())})


def _to_series(result: pa.ChunkedArray, expression: str, work: StepContext) -> pd.Series:
    if pa.types.is_nested(result.type) or pa.types.is_interval(result.type):
        raise StudyError(
            text(
                "{where}: `{expression}` gives neither a number, a text nor a date. For the time between two dates "
                "write date_diff('day', first, last), and for one part of a text split_part(column, ',', 1).",
                where=work.place.where,
                expression=expression,
            )
        )
    if pa.types.is_boolean(result.type):
        result = result.cast(pa.int8())
    elif pa.types.is_decimal(result.type):
        result = result.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_date(result.type):
        result = result.cast(pa.timestamp("us"))
    return plain(result.to_pandas()).set_axis(work.table.index)


def _explain(failure: Exception) -> str:
    """Keep DuckDB's first sentence and its spelling suggestion: the rest is about settings that are locked here."""
    message = re.sub(r"^[\w ]+ Error: ", "", str(failure))
    suggestion = re.search(r"Did you mean .*\?", message)
    sentence = re.split(r"\. |\n| in expression| when casting from", message)[0].rstrip(".!")
    return f"{sentence}. {suggestion[0] if suggestion else ''}".rstrip()
