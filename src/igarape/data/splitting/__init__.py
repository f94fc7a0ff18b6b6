"""Choosing the training and the test rows."""
