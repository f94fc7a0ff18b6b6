"""How the built-in agents are trained."""
