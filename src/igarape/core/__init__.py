"""What every package shares: errors, findings, translatable text, names, chart values and the kind contract."""
