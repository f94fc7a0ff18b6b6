"""Describing a table before any model."""
