"""The steps. Any subclass of `Action` with a `key` in a module here is one."""
