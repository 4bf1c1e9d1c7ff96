"""`make library`: solves the boards that the shipped library lacks, and writes its file."""

import sys
from dataclasses import replace
from pathlib import Path

import polars as pl

from dealprints.cards.seats import Seat
from dealprints.dataset.builder.config import load_config
from dealprints.dataset.builder.run import run_build
from dealprints.double_dummy.contracts import Strain
from dealprints.library.solved import packed, shipped_file, shipped_size
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.files import replacing
from dealprints.plumbing.progress import note, show_progress
from dealprints.plumbing.text import counted


def make_library(deals: int, out: Path, scheduler: str | None = None) -> None:
    """The work is a build of `solved_deals` in `out`, so a run that was stopped goes on."""
    if deals <= shipped_size():
        note(f"The library already has {counted(shipped_size(), 'deal')}.")
        return
    config = replace(load_config(None, 13, None), solved_deals=deals)
    run_build(["solved_deals"], out, config, scheduler, force=False, dry_run=False)
    columns = [f"{seat.letter}_{strain.label}".lower() for seat in Seat for strain in Strain]
    tricks = pl.read_parquet(out / "solved_deals.parquet", columns=columns).to_numpy()
    with replacing(shipped_file(), updating=True) as file:
        file.write(packed(tricks))


if __name__ == "__main__":
    show_progress(True)
    try:
        make_library(int(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
    except DealprintsError as error:
        sys.exit(f"error: {error}")
