"""From a source's address to its bytes."""
