"""A study's way through its stages: what each reads, when it can be reused, and what a run leaves."""
