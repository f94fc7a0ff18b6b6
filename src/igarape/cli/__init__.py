"""The `igarape` command. Each module translates arguments and imports its work only when called."""
