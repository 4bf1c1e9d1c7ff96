"""The build beside DuckDB's, and beside a general writer that has only to write the finished columns."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import DEALPRINTS, Run, best_of, print_table, run

HERE = Path(__file__).parent
WORKERS = 2
TABLES = ("specific_dealprints", "generic_dealprints")
BASELINE = (
    f"import duckdb, sys; duckdb.connect(config={{'threads': {WORKERS}}}).execute(open(sys.argv[1]).read())"
)

Row = tuple[str, str, str, str]


def row(what: str, measured: str, target: str = "", met: bool | None = None) -> Row:
    return what, measured, target, "" if met is None else "met" if met else "MISSED"


def fresh_build(out: Path, *arguments: object, times: int = 1, **options: Any) -> Run:
    def once() -> Run:
        shutil.rmtree(out, ignore_errors=True)
        return run([DEALPRINTS, "build", "--out", out, *arguments], **options)

    return min((once() for _ in range(times)), key=lambda each: each.wall)


def kernels_of_set_up(scratch: Path) -> dict[str, str]:
    """An environment in which only the kernels that the Makefile's set-up compiles are compiled."""
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(scratch / "set-up")}
    run([DEALPRINTS, "deal", "s.balanced", "-n", 1, "--seed", 1], env=environment)
    run([DEALPRINTS, "suit", "AQ", "xx"], env=environment)
    run([DEALPRINTS, "build", "--ranks", 2, "--out", scratch / "tiny"], env=environment)
    return environment


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.iterdir()) / 1e6


def write_time(writer: str, dataset: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    command = [sys.executable, HERE / "write_floor.py", writer, dataset, str(WORKERS)]
    seconds, size = map(float, subprocess.check_output(command).split())
    return seconds, size / 1e6


def against_peers(ours: Run, out: Path, scratch: Path) -> Iterator[Row]:
    duck = run([sys.executable, "-c", BASELINE, HERE / "baseline.sql"], cwd=scratch)
    size, faster = (scratch / "baseline.parquet").stat().st_size / 1e6, duck.wall / ours.wall
    yield row(
        "DuckDB baseline", f"{duck.wall:.1f} s, {duck.peak_mb:,.0f} MB of memory, {size:.0f} MB written"
    )
    yield row("against the baseline", f"{faster:.1f} times faster", "8 or more", faster >= 8)

    imports = best_of(2, [sys.executable, "-c", "import pyarrow.parquet, numba, dask"]).wall
    seconds, size = write_time("pyarrow", out)
    share = ours.wall / (imports + seconds)
    yield row("write floor: imports + pyarrow", f"{imports:.1f} + {seconds:.1f} s, {size:.0f} MB written")
    yield row("against the floor", f"{share:.2f} of its time", "1.3 at most", share <= 1.3)
    yield row(
        "polars' writer in pyarrow's place", "{:.1f} s, {:.0f} MB written".format(*write_time("polars", out))
    )


def scaling(ours: Run, scratch: Path) -> Iterator[Row]:
    out = scratch / "other"
    alone = fresh_build(out, *TABLES, "--workers", 1, times=2).wall
    gain = alone / ours.wall
    yield row(
        "2 workers against 1", f"{gain:.2f} times faster (1 takes {alone:.1f} s)", "1.7 or more", gain >= 1.7
    )
    yield row("peak memory", f"{ours.peak_mb:.0f} MB", "1,000 MB at most", ours.peak_mb <= 1000)
    large = fresh_build(out, *TABLES, "--workers", WORKERS, "--ranks", 15)
    measured = f"{large.peak_mb:.0f} MB, in {large.wall:.1f} s"
    yield row("peak memory at 15 ranks", measured, "nearly flat", large.peak_mb <= 1.3 * ours.peak_mb)
    no_cache = {**os.environ, "NUMBA_CACHE_DIR": str(scratch / "kernels")}
    more = fresh_build(out, *TABLES, "--workers", WORKERS, env=no_cache).wall - ours.wall
    yield row("first run, compiling the kernels", f"{more:.1f} s more", "15 s at most", more <= 15)


def other_commands(ours: Run, out: Path) -> Iterator[Row]:
    run([DEALPRINTS, "verify", "--out", out])  # compiles its kernels
    checking = run([DEALPRINTS, "verify", "--out", out]).wall
    builds = checking / ours.wall
    yield row(
        "`verify` of the two tables",
        f"{checking:.1f} s, or {builds:.1f} builds",
        "3 builds at most",
        builds <= 3,
    )
    first, everything = fresh_build(out, env=kernels_of_set_up(out.parent)).wall, fresh_build(out).wall
    yield row("`make all` after set-up", f"{first:.1f} s", "35 s at most", first <= 35)
    yield row("every table and report, once all kernels are compiled", f"{everything:.1f} s")
    yield row("`verify` of every table", f"{run([DEALPRINTS, 'verify', '--out', out]).wall:.1f} s")
    for what, arguments, limit in (
        ("the same with nothing to do", ["build", "--out", out], 2),
        ("`--help`", ["--help"], 0.3),
        ("`show`", ["show", "4531-3244-4306-2362"], 0.5),
    ):
        seconds = best_of(3, [DEALPRINTS, *arguments]).wall
        yield row(what, f"{seconds:.2f} s", f"{limit} s at most", seconds <= limit)


def rows(scratch: Path) -> Iterator[Row]:
    out = scratch / "outputs"
    fresh_build(out, *TABLES, "--ranks", 3)  # compiles the kernels
    ours = fresh_build(out, *TABLES, "--workers", WORKERS, times=3)
    yield row(f"`build {' '.join(TABLES)}`", f"{ours.wall:.1f} s ({ours.cpu:.1f} s of CPU)")
    size = megabytes(out / TABLES[0])
    yield row(f"size of `{TABLES[0]}`", f"{size:.0f} MB", "220 MB at most", size <= 220)
    yield from against_peers(ours, out, scratch)
    yield from scaling(ours, scratch)
    yield from other_commands(ours, out)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(("What", "Measured", "Target", "Result"), rows(Path(folder)))
