"""A first study for a data file: what to put in it, and how to write it out."""
