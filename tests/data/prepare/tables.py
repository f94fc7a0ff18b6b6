"""Short ways to write and read the tests' tables."""

import pandas as pd


def days(*dates):
    return pd.to_datetime(list(dates), format="ISO8601")


def cells(column):
    return [None if pd.isna(value) else value for value in column]


def said(prepared):
    return " ".join(map(str, prepared.findings))
