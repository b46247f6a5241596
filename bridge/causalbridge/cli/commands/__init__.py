"""One module a command. Each has a docstring, `add_arguments(parser)` and `run(args) -> int`."""
