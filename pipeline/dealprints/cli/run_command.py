import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import MAX_TEXT_BYTES
from dealprints.plumbing.progress import progress
from dealprints.plumbing.source import Source
from dealprints.plumbing.text import decode

EXAMPLE = 'echo "condition hcp(north) >= 30 action printoneline" | dealprints run -p 4'


def command(
    script: Annotated[
        str | None, typer.Argument(metavar="[SCRIPT]", help="A script's file; by default standard input.")
    ] = None,
    produce: Annotated[
        int | None, typer.Option("-p", "--produce", metavar="N", help="How many deals, however rare.")
    ] = None,
    generate: Annotated[
        int | None, typer.Option("-g", "--generate", metavar="N", help="How many tries, as in dealer.")
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option("-s", "--seed", metavar="SEED", help="In one release, it gives the same deals."),
    ] = None,
    brief: Annotated[bool, typer.Option("-v", help="Leave out the closing lines.")] = False,
    quiet: Annotated[bool, typer.Option("-q", help="Leave out what printpbn prints.")] = False,
    meter: Annotated[bool, typer.Option("-m", help="Show progress.")] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Count averages and frequencies over all deals that pass.")
    ] = False,
) -> None:
    """Run a script for the program dealer, and print what it would."""
    from dealprints.script_actions.run import ScriptRun
    from dealprints.scripts.load import Script, load_script

    loaded = Script(Source.pasted(_standard_input())) if script in (None, "-") else load_script(str(script))
    run = ScriptRun(loaded, produce, generate, seed, exact)
    sys.stdout.flush()
    with progress("dealing", run.produce) if meter else nullcontext() as advance:
        for piece in run.output(closing_lines=not brief, pbn=not quiet, advance=advance):
            sys.stdout.buffer.write(piece)


def _standard_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("name a script's file, or send the script to standard input")
    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"the script is larger than the limit of {MAX_TEXT_BYTES:,} bytes")
    return decode(data)
