"""Preparation steps, which learn nothing from the data: the bounds of outlier rules are learnt after the split."""
