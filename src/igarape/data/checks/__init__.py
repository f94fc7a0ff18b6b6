"""Data checks, run by Great Expectations."""
