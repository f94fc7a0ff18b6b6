"""A study's `features`."""

from igarape.settings import Column, Settings


class Treatment(Settings):
    """How one column becomes numbers."""


FeatureList = dict[Column, Treatment]
"""Columns and their treatments. A study may give a plain list of columns."""
