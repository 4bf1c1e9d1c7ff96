"""`dealprints import`."""

from typing import Annotated

import typer

from dealprints.cli.record_output import SourcesArgument, VerboseOption
from dealprints.plumbing.progress import note
from dealprints.plumbing.text import counted, printable

EXAMPLE = "dealprints deal -n 32 --format pbn | dealprints import - --into club-archive"


def command(
    sources: SourcesArgument,
    into: Annotated[
        str, typer.Option("--into", metavar="ARCHIVE", help="The archive's folder, made if need be.")
    ],
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Store nothing, and exit 2, if any record or file of deals is lost."),
    ] = False,
    verbose: VerboseOption = False,
) -> None:
    """Add deal files to an archive.

    Records that the archive holds already are not added again, and an import is stored wholly or not at all.
    """
    from dealprints.archives.importer import import_reading
    from dealprints.archives.sources import Reading

    reading = Reading(sources, leave_out=into, report=note, verbose=verbose, sightings=True)
    done = import_reading(reading, into, strict)
    already = f"; {done.read - done.added:,} there already" if done.read > done.added else ""
    already += f", of which {done.replaced:,} are now read more fully" if done.replaced else ""
    print(f"Added {counted(done.added, 'record')} to {printable(into)}{already}.", flush=True)
    note(reading.summary())
