"""The command line: one module for each command, each a thin view of a library function."""

from dealprints.cli.app import main

__all__ = ["main"]
