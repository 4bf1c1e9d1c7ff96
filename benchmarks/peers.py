"""Debian's `dealer`, and the filters that the benchmarks put to it and to us."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass

from measuring import run

DEALER = shutil.which("dealer", path=f"{os.environ['PATH']}{os.pathsep}/usr/games")
NO_DEALER = "`dealer` is absent, so it is left out: apt-get install dealer"


@dataclass(frozen=True)
class Case:
    name: str
    filter: str
    condition: str  # the same, in dealer's language


def points(seat: str, low: int, high: int = 37) -> str:
    return f"hcp({seat}) >= {low} and hcp({seat}) <= {high}"


SEATS = ("north", "east", "south", "west")
BALANCED = "shape(south, any 4333 + any 4432 + any 5332)"
NOTRUMP = Case("15-17 balanced", "s.hcp = 15:17; s.balanced;", f"{points('south', 15, 17)} and {BALANCED}")
STAYMAN = Case(
    "15-17 balanced, opposite Stayman",
    f"{NOTRUMP.filter} n.hcp >= 8; n.hs.length = 4;",
    f"{NOTRUMP.condition} and hcp(north) >= 8 and (spades(north) == 4 or hearts(north) == 4)",
)
MAJORS = Case(
    "20-21 balanced, opposite 5-5 in the majors",
    "s.hcp = 20:21; s.balanced; n.hcp >= 8; n.distribution = 55xx;",
    f"{points('south', 20, 21)} and {BALANCED} and hcp(north) >= 8 and shape(north, 55xx)",
)
FLAT = Case(
    "every hand 4333 with 10 points",
    "every nesw.hcp = 10; every nesw.shape = 4333;",
    " and ".join(f"hcp({seat}) == 10 and shape({seat}, any 4333)" for seat in SEATS),
)


def dealer_seconds(case: Case, generate: int, action: str) -> float:
    """The CPU time that dealer takes to examine so many deals."""
    with tempfile.NamedTemporaryFile("w") as script:
        condition = f"condition {case.condition}" if case.condition else ""
        script.write(f"generate {generate}\nproduce {generate}\n{condition}\naction {action}\n")
        script.flush()
        return run([DEALER, "-s", 1, script.name], stdin=subprocess.DEVNULL).cpu
