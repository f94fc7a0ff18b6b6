"""Finding features that give the target away."""
