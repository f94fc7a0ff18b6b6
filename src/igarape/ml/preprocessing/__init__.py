"""Filling, encoding and scaling, fitted on training rows only."""
