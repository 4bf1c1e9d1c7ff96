"""Times the relay commands, whole process. No other program does this job, so there is no peer."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import DEALPRINTS, best_of, print_table

METHODS = ("simple", "probability", "binary", "golden", "dialogue", "best-dialogue")
NOTRUMP = "s.hcp = 15:17; s.balanced;"
BOTH_HANDS = "n.hcp >= 20; s.hcp >= 5;"


def cases(folder: Path) -> Iterator[list[str]]:
    yield ["capacity"]
    for method in METHODS:
        yield ["plan", "--ask", "2C", "--method", method]
    for method in ("probability", "best-dialogue"):
        yield ["plan", "--ask", "1C", "--ceiling", "7NT", "--method", method, "-o", f"{folder / method}.toml"]
        yield ["score", f"{folder / method}.toml"]
        yield ["plan", "--ask", "1NT", "--method", method, "--hands", NOTRUMP]
    yield ["plan", "--ask", "2C", "--method", "best-dialogue", "--hands", BOTH_HANDS]
    yield ["score", "romex"]
    yield ["score", "stayman-relay"]
    yield ["score", "romex", "--hands", BOTH_HANDS]
    yield ["bid", "romex", "5431", "2344"]


def row(arguments: list[str]) -> list[str]:
    measured = best_of(2, [DEALPRINTS, "relay", *arguments])  # the first run may compile kernels
    target = 10 if "best-dialogue" in arguments else 3
    shown = " ".join(f'"{word}"' if " " in word else Path(word).name for word in arguments)
    verdict = "met" if measured.wall <= target else "missed"
    return [
        f"`relay {shown}`",
        f"{measured.wall:.2f} s",
        f"{measured.peak_mb:.0f} MB",
        f"{target} s",
        verdict,
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Command", "Time", "Memory", "Target", ""), map(row, cases(Path(folder))))


if __name__ == "__main__":
    main()
