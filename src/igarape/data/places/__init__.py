"""Brazil's states and municipalities: their codes, their names and their boundaries."""
