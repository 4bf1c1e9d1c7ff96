"""Gathers the commands, and turns errors into messages and exit statuses."""

import atexit
import gc
import os
import signal
import sys
import threading
import warnings
from collections import Counter
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from dealprints import __version__
from dealprints.cli.streams import drop_output, set_up_streams
from dealprints.plumbing.errors import DealprintsError, DealprintsWarning, InputError
from dealprints.plumbing.files import files_read
from dealprints.plumbing.progress import show_progress
from dealprints.plumbing.text import printable

# `NAME_command.py` offers `command` (a function, or a Typer for a group) and `EXAMPLE`, which ends its help.
# It imports its library inside the function, so that `--help` loads nothing heavy.
_GROUPS = {
    "The dataset": ("build", "fetch", "verify", "sql", "show"),
    "Odds and dealing": ("odds", "explain", "deal", "run"),
    "Bidding": ("system", "relay"),
    "Tricks": ("solve", "compare", "lead", "suit", "split"),
    "Real deals": ("import", "find", "similar", "duplicates", "audit"),
}
COMMANDS = tuple(name for names in _GROUPS.values() for name in names)
_SIGNALLED = 128  # plus the signal's number is the exit status, as in shells


class _GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for title, names in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), self.commands[name].get_short_help_str(limit=200)) for name in names]
                )


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of `--given A --given B`, typer would keep only B, and so answer another question."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter[Any](given).items():
            if times > 1 and not (option.multiple or option.is_flag):
                hint = ': join the filters, as in "A; B"' * (option.metavar == "FILTER")
                raise InputError(f"{max(option.opts, key=len)} can be given only once{hint}")
        return super().parse_args(ctx, args)


def example(command_line: str) -> str:
    """The end of a command's help; the backspace mark keeps the line from being wrapped."""
    return f"\b\nExample:\n{command_line}"


def _print_version(asked: bool) -> None:
    if asked:
        print(f"dealprints {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Exact tables, odds, dealing and search for contract bridge deals."""


def make_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedCommands,
        callback=_options,
        epilog=example('dealprints odds "s.hcp = 15:17; s.balanced;"'),
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in names:
        module = import_module(f"dealprints.cli.{name}_command")
        if isinstance(module.command, typer.Typer):
            for inner in module.command.registered_commands:
                inner.cls = _Command
            app.add_typer(module.command, name=name, epilog=example(module.EXAMPLE))
        else:
            app.command(name, cls=_Command, epilog=example(module.EXAMPLE))(module.command)
    return app


def _report(kind: str, message: object) -> None:
    print(f"{kind}:", "\n".join(map(printable, str(message).split("\n"))), file=sys.stderr)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _report("warning", message)


def _fail(message: object, status: int) -> NoReturn:
    _report("error", message)
    sys.exit(status)


def main() -> None:
    """The program: sets the process up for one short run."""
    # Libraries load a great many lasting objects. Searching those for garbage, while they load and again
    # on exit, would be a quarter of the start-up.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Counting runs its own threads, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    set_up_streams()
    stopped_by: int = signal.SIGINT

    def interrupt(number: int, _: object) -> NoReturn:
        nonlocal stopped_by
        stopped_by = number
        raise KeyboardInterrupt

    # Being told to end tidies up as Ctrl-C does. Under nohup, SIGHUP is ignored and stays so.
    for number in filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None))):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, interrupt)
    try:
        run(sys.argv[1:])
    except SystemExit as stop:
        if stop.code != _SIGNALLED + signal.SIGINT:
            raise
        if threading.active_count() > 1:  # a solver's search or a build's task cannot be stopped
            sys.stderr.flush()
            os._exit(_SIGNALLED + stopped_by)
        sys.exit(_SIGNALLED + stopped_by)


def run(arguments: list[str]) -> None:
    app = make_app((arguments[0],) if arguments and arguments[0] in COMMANDS else COMMANDS)
    show_progress(True)
    try:
        with warnings.catch_warnings(), files_read():
            warnings.simplefilter("always", DealprintsWarning)
            warnings.showwarning = _show_warning
            try:
                app(arguments, prog_name="dealprints")
            finally:
                sys.stdout.flush()
    except InputError as error:
        _fail(error, 2)
    except DealprintsError as error:
        _fail(error, 1)
    except SystemExit as stop:
        if not isinstance(stop.__context__, BrokenPipeError):  # which typer would report as a failure
            raise
        drop_output()
    except BrokenPipeError:
        drop_output()
    except OSError as error:
        drop_output()
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error, 1)
    except MemoryError:
        _fail("there is not enough memory", 1)
    except KeyboardInterrupt:
        sys.exit(_SIGNALLED + signal.SIGINT)
    finally:
        show_progress(False)
