"""Preparation steps, which learn nothing from the data."""
