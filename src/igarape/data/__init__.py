"""From a source to training and test rows: fetching, reading, checks, preparation, splitting and export."""
