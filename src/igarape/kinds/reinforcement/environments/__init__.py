"""The simulations. Each module here defines `WORLD`, and has its keys under its name in `settings.Environment`."""
