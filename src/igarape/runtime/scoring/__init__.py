"""The server of `igarape serve`."""
