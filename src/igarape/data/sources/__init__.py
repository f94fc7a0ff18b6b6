"""Getting a publisher's bytes and reading them as a table."""
