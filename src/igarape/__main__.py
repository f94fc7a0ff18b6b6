"""The entry point. It imports the command only if no forkserver takes it over."""

import sys

from igarape.runtime.forkserver_client import run_in_forkserver

SLOW_TO_START = ("run", "predict")


def main() -> None:
    arguments = sys.argv[1:]
    wanted = arguments and arguments[0] in SLOW_TO_START and not {"--verbose", "--dask"} & set(arguments)
    if wanted and (status := run_in_forkserver(arguments)) is not None:
        sys.exit(status)
    from igarape.cli.main import execute

    execute(arguments)


if __name__ == "__main__":
    main()
