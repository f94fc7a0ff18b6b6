"""One YAML study takes an open-data file to a checked, tracked, scheduled model."""
