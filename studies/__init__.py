"""The bundled case studies."""
