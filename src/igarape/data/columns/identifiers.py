"""Telling a column that names its rows from one that measures them."""

import re
from dataclasses import dataclass

import pandas as pd

from igarape.core.names import is_code_name, words_of
from igarape.core.row_hashes import hash_rows
from igarape.data.columns.values import glance, is_whole, natural_encoding

FEWEST_VALUES = 10
NEARLY_ALL = 0.95
SURE_WORDS = re.compile(
    "id|ids|uid|uuid|guid|identifier|key|code|serial|protocol|ticket|isbn|sku|rowid|objectid|fid"
    "|identificador|identificacao|chave|codigo|cod|cd|protocolo|matricula|inscricao|prontuario"
    "|cpf|cnpj|rg|nis|cns|cnes|renavam"
)
DOUBTFUL_WORDS = re.compile(
    "n|no|nr|nro|nu|num|number|index|idx|row|line|record|order|seq|sequence|unnamed|instant|case|name|email"
    "|numero|indice|linha|registro|ordem|sequencia|sequencial|processo|pedido|caso|nome|co"
)
"""These also open the names of counts and measures, such as `num_casos`: the values must look like serial numbers."""


@dataclass(frozen=True)
class Identifier:
    """A column whose values could be an identifier's. With `named`, its name says so too."""

    distinct: int
    consecutive: bool
    named: bool


def identifier(name: str, table: pd.DataFrame, *rest: pd.DataFrame) -> Identifier | None:
    """Judge a column of `table`. `rest` holds the table's other rows, without which a series of numbers has gaps."""
    column, words = table[name], words_of(name)
    whole = is_whole(column)
    if not (whole or natural_encoding(column) == "onehot"):
        return None
    seen = glance(column)
    if seen.nunique() < max(FEWEST_VALUES, len(seen) / 4):
        return None
    column = pd.concat([column, *(rows[name] for rows in rest)], ignore_index=True)
    distinct = column.nunique()
    sure, doubtful = (any(map(pattern.fullmatch, words)) for pattern in (SURE_WORDS, DOUBTFUL_WORDS))
    if distinct < NEARLY_ALL * column.count() and not (sure and _repeats_only_with_its_row(table, name)):
        return None
    if not whole:
        return Identifier(distinct, False, sure or doubtful)
    low, high = int(column.min()), int(column.max())
    consecutive = distinct >= 0.9 * (high - low + 1)
    long_and_alike = low >= 10**6 and high < 1.1 * low
    named = sure or (doubtful and (consecutive or long_and_alike))
    return Identifier(distinct, consecutive, named) if named or consecutive else None


def holds_codes(column: pd.Series) -> bool:
    """Whether whole numbers stand for categories: the name says so, as `codigo_bairro` does, and they come back."""
    if not (is_code_name(str(column.name)) and is_whole(column)):
        return False
    distinct = column.nunique()
    return distinct < max(FEWEST_VALUES, NEARLY_ALL * column.count())


def _repeats_only_with_its_row(table: pd.DataFrame, name: str) -> bool:
    """Whole rows that were copied, as when a file is stacked twice, repeat their identifiers."""
    distinct = table[name].nunique()
    if distinct < len(table) / 4 or table.shape[1] < 3:
        return False
    return distinct >= NEARLY_ALL * len(pd.unique(hash_rows(table, table.columns)))
