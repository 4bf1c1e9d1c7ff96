"""Tables that come from filters and systems, which only the generator can read.

It makes each again in a process of its own, from the texts in the manifest. That shows any changed cell. A
mistake of the counter would come again, so the rows are also held against shuffled deals.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from dealprints.dataset.manifest import Manifest
from dealprints.verification.claims import Claim, each_row, same_rows
from dealprints.verification.storage import exact_frame

_AGAIN = "every cell is as the build's own code recounts it from its sources"
_ROUNDING = 1e-9  # of long sums of floats, from one machine to another
# By Chernoff's bound, a right row strays so far with a chance under 2 exp(-25), or 3e-11.
_MOST_SURPRISE = 25


def recounted(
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
    with TemporaryDirectory(prefix="dealprints-") as scratch:
        folder, asked = Path(scratch), {"name": name, "made_from": entry.made_from, "sources": entry.sources}
        (folder / "asked.json").write_text(json.dumps(asked))
        for needed in filter(manifest.tables.__contains__, entry.made_from.get("inputs", ())):
            if (frame := other(needed)) is not None:
                frame.write_ipc(folder / f"{needed}.input")
        command = [sys.executable, "-P", "-m", "dealprints.dataset.remake", scratch]
        ended = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        if ended.returncode:
            cause = ended.stderr.strip().rpartition("\n")[2] or f"exit status {ended.returncode}"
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
    return not (is_estimated or name.startswith("relay_"))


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
