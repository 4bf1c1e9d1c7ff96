"""`verify` of the whole dataset, beside the build of the two dealprint tables."""

import tempfile
from pathlib import Path

from measuring import DEALPRINTS, best_of, print_table, run

BIG_TABLES = ("specific_dealprints", "generic_dealprints")

with tempfile.TemporaryDirectory() as folder:
    out = Path(folder, "outputs")
    run([DEALPRINTS, "build", "--out", out])
    verify = best_of(2, [DEALPRINTS, "verify", "--out", out])
    build = best_of(2, [DEALPRINTS, "build", *BIG_TABLES, "--force", "--out", out])

print_table(
    ["Command", "Seconds", "CPU seconds", "Peak MB", "Builds", "Target"],
    [
        [
            name,
            f"{each.wall:.1f}",
            f"{each.cpu:.1f}",
            f"{each.peak_mb:.0f}",
            f"{each.wall / build.wall:.1f}",
            target,
        ]
        for name, each, target in [
            ("`build` of the two dealprint tables", build, ""),
            ("`verify`, every row of every table", verify, "3 builds at most"),
        ]
    ],
)
