"""Tables that come from filters and systems, which only the generator can read.

It makes each again in another process, from the texts in the manifest. That shows any changed cell. A
mistake of the counter would come again, so the rows are also held against shuffled deals.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import polars as pl

from dealprints.dataset.manifest import Manifest
from dealprints.verification.claims import Claim, each_row, same_rows
from dealprints.verification.storage import exact_frame

_AGAIN = "every cell is as the build's own code recounts it from its sources"
_ROUNDING = 1e-9  # of long sums of floats, from one machine to another
# By Chernoff's bound, a right row strays so far with a chance under 2 exp(-25), or 3e-11.
_MOST_SURPRISE = 25


class Remaker(ExitStack):
    """The generator's process. One makes all the tables in turn, since they share much of their work."""

    _process: subprocess.Popen[bytes] | None = None
    _scratch: Path | None = None

    def new_folder(self) -> Path:
        self._scratch = self._scratch or Path(self.enter_context(TemporaryDirectory(prefix="dealprints-")))
        return Path(mkdtemp(dir=self._scratch))

    def run(self, folder: Path) -> str | None:
        """Has it answer what is asked in a new folder. Gives the cause if it stops instead."""
        errors = folder.with_name("errors")
        process = self._process = self._process or self._start(errors)
        assert process.stdin and process.stdout
        with suppress(OSError):  # it has ended
            process.stdin.write(f"{folder.name}\n".encode())
        if process.stdout.readline():
            return None
        self._process, status = None, process.wait()
        return errors.read_text(errors="replace").strip().rpartition("\n")[2] or f"exit status {status}"

    def _start(self, errors: Path) -> subprocess.Popen[bytes]:
        with errors.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "dealprints.dataset.remake", errors.parent],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ},  # idle threads would spin
            )
        self.enter_context(process)
        self.callback(process.kill)
        return process


def recounted(
    remaker: Remaker,
    manifest: Manifest,
    other: Callable[[str], pl.DataFrame | None],
    name: str,
    table: pl.DataFrame,
    key: Sequence[str],
) -> Iterator[Claim]:
    """`other` gives another table of the dataset, for one that is made from it."""
    entry = manifest.tables[name]
    if manifest.format_version == 1 and not entry.declaration:
        yield Claim(_AGAIN, "format 1 does not keep them, so build it again", "recount", checked=False)
        return
    folder = remaker.new_folder()
    asked = {"name": name, "made_from": entry.made_from, "sources": entry.sources}
    (folder / "asked.json").write_text(json.dumps(asked))
    for needed in filter(manifest.tables.__contains__, entry.made_from.get("inputs", ())):
        if (frame := other(needed)) is not None:
            frame.write_ipc(folder / f"{needed}.input")
    if cause := remaker.run(folder):
        yield Claim(_AGAIN, f"the recount stopped: {cause}", "recount")
        return
    outcome = json.loads((folder / "outcome.json").read_text())
    frames = {path.stem: exact_frame(pl.read_ipc(path.read_bytes())) for path in folder.glob("*.arrow")}
    if hindrance := outcome.get("hindrance"):
        yield Claim(_AGAIN, hindrance, "recount", checked=False)
        return
    is_exact = _is_only_counts(name, table)
    claim = same_rows(_AGAIN, table, frames["rows"], key, slack=0 if is_exact else _ROUNDING)
    if claim.problem and not outcome["same_code"] and not is_exact:
        claim = replace(claim, problem=f"another release made it, and {claim.problem}", checked=False)
    yield claim
    if (simulated := frames.get("simulated")) is not None and simulated.height:
        yield _held_against(simulated, table, key, has_intervals=name == "filter_odds")


def _is_only_counts(name: str, table: pl.DataFrame) -> bool:
    """An estimate or a plan may differ between releases, and both be right."""
    is_estimated = "samples" in table or (name == "filter_odds" and not table["exact"].all())
    return not (is_estimated or name in ("relay_schemes", "relay_scores"))


def _held_against(
    simulated: pl.DataFrame, table: pl.DataFrame, key: Sequence[str], has_intervals: bool = False
) -> Claim:
    """A row that was dealt but is not in the table has a probability of 0."""
    rows = simulated.cast({name: table[name].dtype for name in key}).join(table, on=list(key), how="left")
    seen, stated = pl.col("_hits") / pl.col("_tries"), pl.col("probability").fill_null(0)
    if has_intervals:  # an estimate is as near as its interval allows
        stated = seen.clip(pl.col("low").fill_null(0), pl.col("high").fill_null(0))
    terms = (
        pl.when(a > 0).then(a * (a / b).log()).otherwise(0)
        for a, b in ((seen, stated), (1 - seen, 1 - stated))
    )
    holds = pl.col("_tries") * pl.sum_horizontal(terms) <= _MOST_SURPRISE
    text = f"a simulation of {int(simulated['_tries'].to_numpy().max()):,} deals agrees"
    return replace(each_row(text, rows, holds, key), method="simulation")
