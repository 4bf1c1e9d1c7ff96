"""Importing beside endplay, then searching, duplicates and the audit at scale. Needs 6 GB of scratch disk."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from measuring import DEALPRINTS, Run, print_table, run

from dealprints.formats.bulk import holdings_from_text
from dealprints.formats.write import open_writer

PLAYED = 200_000  # boards with auctions and play
FOR_ENDPLAY = 5_000
MILLION = 1_000_000
TWO_HANDS = "s.hcp = 15:17; s.balanced; n.hcp = 8:9; n.hs.length >= 5"
ENDPLAY = "import sys; from endplay.parsers import {0}; assert len({0}.load(open(sys.argv[1]))) == {1}"

CARDS = pl.Series([suit + rank for suit in "SHDC" for rank in "23456789TJQKA"])
SEATS = pl.Series(list("NESW"))
# Each with its contract, declarer's place after the dealer, and the trump suit's place in SHDC.
AUCTIONS = [
    ("1NT Pass 2C Pass 2D Pass 3NT Pass Pass Pass", "3NT", 0, -1),
    ("Pass 1S X 2S 3H 4S Pass Pass Pass", "4S", 1, 0),
    ("1D Pass 1H 1S 2H 2S 4H X Pass Pass Pass", "4HX", 2, 1),
    ("Pass Pass Pass 1C Pass 1D Pass 2C Pass 3C Pass 5C Pass Pass Pass", "5C", 3, 3),
]


def played_out(deals: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Dealt boards with names, an auction, and a random legal play of all 52 cards."""
    size, rows = len(deals), np.arange(len(deals))
    picks = rng.integers(len(AUCTIONS), size=size)
    calls, contracts, places, trumps = zip(*AUCTIONS, strict=True)
    declarer = (deals["dealer"].cast(pl.Enum(SEATS)).to_physical().to_numpy() + np.take(places, picks)) % 4
    held = (holdings_from_text(deals["deal"])[..., None] >> np.arange(13, dtype=np.uint16) & 1).astype(bool)
    liking = held.reshape(size, 4, 52) * rng.integers(1, 100, (size, 1, 52), np.uint8)
    play, leader, tricks = np.zeros((size, 52), np.uint8), (declarer + 1) % 4, np.zeros(size, np.int32)
    for start in range(0, 52, 4):
        for turn in range(4):
            hand = liking[rows, (leader + turn) % 4]
            follows = (hand > 0) & (np.arange(52) // 13 == play[:, start, None] // 13) & (turn > 0)
            play[:, start + turn] = (hand + follows * np.uint8(100)).argmax(axis=1)
            liking[rows, (leader + turn) % 4, play[:, start + turn]] = 0
        suits, ranks = np.divmod(play[:, start : start + 4], 13)
        strength = ranks + 13 * (suits == suits[:, :1]) + 26 * (suits == np.take(trumps, picks)[:, None])
        leader = (leader + strength.argmax(axis=1)) % 4
        tricks += leader % 2 == declarer % 2
    cards = CARDS.gather(play.ravel()).reshape((size, 52)).arr.to_list()
    return deals.select("board", "dealer", "vulnerable", "deal").with_columns(
        *(
            pl.format(f"{seat}{{}}", pl.col("board") % 97).alias(seat)
            for seat in ("north", "east", "south", "west")
        ),
        auction=pl.Series(calls).str.split(" ").gather(picks),
        contract=pl.Series(contracts).gather(picks),
        declarer=SEATS.gather(declarer),
        tricks=tricks,
        play=cards,
        lead=cards.list.first(),
    )


def write_files(records: pl.DataFrame, ending: str, folder: Path) -> None:
    """The records as one file, as a folder of sessions, and in two smaller files."""
    (folder / ending).mkdir()
    with open(folder / f"all.{ending}", "w+b") as whole, open_writer(whole, ending) as writer:
        for number, session in enumerate(records.iter_slices(100)):
            start = whole.tell()
            writer.write(writer.encode(session))
            whole.seek(start)
            (folder / ending / f"{number:05}.{ending}").write_bytes(whole.read())
    for name, size in (("tenth", PLAYED // 10), ("few", FOR_ENDPLAY)):
        sessions = sorted((folder / ending).iterdir())[: size // 100]
        (folder / f"{name}.{ending}").write_bytes(b"".join(map(Path.read_bytes, sessions)))


def dealt(count: int, folder: Path) -> Path:
    run([DEALPRINTS, "deal", "-n", count, "--seed", count, "-o", folder / f"{count}.parquet"])
    return folder / f"{count}.parquet"


def imported(source: Path) -> Run:
    return run([DEALPRINTS, "import", source, "--into", f"{source}.archive"])


def cost(each: Run) -> str:
    return f"{each.wall:.1f} s, {each.peak_mb:,.0f} MB"


def growth(name: str, small: Run, large: Run) -> tuple[str, ...]:
    times = f"{large.wall / small.wall:.1f} times the time"
    return name, f"{cost(small)}, then {cost(large)}: {times}", "10 times at most; level, under 1 GB"


def importing(folder: Path) -> Iterator[tuple[str, ...]]:
    records = played_out(pl.read_parquet(dealt(PLAYED, folder)), np.random.default_rng(1))
    for ending in ("pbn", "lin"):
        write_files(records, ending, folder)
        run([DEALPRINTS, "import", folder / f"few.{ending}", "--into", folder / "warm-up"])
        loading = [sys.executable, "-c", ENDPLAY.format(ending, FOR_ENDPLAY), folder / f"few.{ending}"]
        starting = run([sys.executable, "-c", f"from endplay.parsers import {ending}"])
        peer = FOR_ENDPLAY / (run(loading).wall - starting.wall)
        yield f"endplay reads {ending.upper()}, its start-up left out", f"{peer:,.0f} boards/s", ""
        tenth, whole, sessions = (
            imported(folder / name) for name in (f"tenth.{ending}", f"all.{ending}", ending)
        )
        for source, each in (("one file", whole), (f"a folder of {PLAYED // 100:,} files", sessions)):
            speed = f"{PLAYED / each.wall:,.0f} boards/s, {PLAYED / each.wall / peer:.0f} times endplay"
            yield (
                f"import {ending.upper()}, {source}",
                f"{speed}, on {each.cpu / each.wall:.1f} cores",
                "25 times",
            )
        yield growth(f"import {ending.upper()}, {PLAYED // 10:,} then {PLAYED:,} boards", tenth, whole)


def at_scale(folder: Path) -> Iterator[tuple[str, ...]]:
    sources = [dealt(count, folder) for count in (MILLION, 10 * MILLION)]
    yield growth("import Parquet, 1 then 10 million deals", *map(imported, sources))
    yield growth("the same again, which adds nothing", *map(imported, sources))
    archives = [f"{source}.archive" for source in sources]
    small, large = (run([DEALPRINTS, "find", TWO_HANDS, archive]) for archive in archives)
    yield "find, two hands, 10 million deals", cost(large), "10 s"
    yield growth("find, 1 then 10 million deals", small, large)
    [played] = (folder / "all.pbn.archive").glob("*.parquet")
    for copy in range(1, 10 * MILLION // PLAYED):
        shutil.copy(played, played.with_name(f"copy{copy}.parquet"))
    os.sync()  # so that writing the copies out is not timed
    yield (
        "the same, with auctions and play",
        cost(run([DEALPRINTS, "find", TWO_HANDS, played.parent])),
        "10 s",
    )
    for command in ("duplicates", "audit"):
        small, large = (run([DEALPRINTS, command, archive]) for archive in archives)
        yield f"{command}, 1 million deals", cost(small), "10 s"
        yield *growth(f"{command}, 1 then 10 million deals", small, large)[:2], "10 times at most"


def measurements(folder: Path) -> Iterator[tuple[str, ...]]:
    yield from importing(folder)
    yield from at_scale(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Work", "Measured", "Target"], measurements(Path(scratch)))
