"""DLM, for Duplimate machines: Windows text that always lists 99 boards, of which a range counts."""

from functools import reduce
from operator import xor

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.formats.writers.machines import MachineWriter, owners
from dealprints.plumbing.text import printable

FILLER = "aaaaaabffffffkkkkkklpppppp"  # a whole suit to each hand


def checksum(board: int, letters: str) -> int:
    return reduce(xor, letters.encode(), board)


class FormatWriter(MachineWriter):
    holds = MachineWriter.holds | {"title"}
    name = "DLM"
    last_board = 99
    _deals: tuple[str, ...] = ()

    def add(self, holdings: Holdings) -> None:
        seats = owners(holdings)
        letters = (ord("a") + 4 * seats[:, ::2] + seats[:, 1::2]).astype(np.uint8)
        self._deals += tuple(row.tobytes().decode() for row in letters)

    def finish(self) -> None:
        first, last = self.numbers.start, self.numbers.stop - 1
        lines = [
            "[Document]",
            f"Headline={printable(self.title) or 'Bridge deals'}",
            *("Status=Show", "Duplicates=0", f"From board={first}", f"To board={last}"),
            *("Next board to duplimate=0", "PrintOuts=0", "Crypto key=0"),
            f"Checksum={first ^ last ^ 1}",  # the 1 stands for Status=Show
        ]
        for number in range(1, self.last_board + 1):
            deal = self._deals[number - first] if number in self.numbers else FILLER
            lines += [f"Duplicates {number:02}=0", f"Board {number:02}={deal}{checksum(number, deal):03}"]
        self.stream.write("".join(f"{line}\r\n" for line in lines).encode("cp1252", errors="replace"))
