"""Times `split` and `show` as whole commands, beside the start-up that no command can avoid."""

import sys

from measuring import DEALPRINTS, best_of, print_table

TARGET = 0.5  # seconds
COMMANDS = (
    "split 4",
    "split QJxx --seen xx J",
    "split Qxxx --vacant 7 11 --seen x xx",
    "split AKQJTxxxxxxxx",
    "split AKQJT98765432",  # 8,192 rows, the most that there can be
    "show 4531-3244-4306-2362",
    "show 37478624",
)


def main() -> None:
    floor = best_of(10, [sys.executable, "-c", "import typer"]).wall
    walls = {command: best_of(10, [DEALPRINTS, *command.split()]).wall for command in COMMANDS}
    print_table(
        ("Command", "Measured", "Python importing typer", "Target", "Met"),
        (
            (
                f"`{command}`",
                f"{wall:.2f} s",
                f"{floor:.2f} s",
                f"{TARGET} s",
                "yes" if wall <= TARGET else "no",
            )
            for command, wall in walls.items()
        ),
    )


if __name__ == "__main__":
    main()
