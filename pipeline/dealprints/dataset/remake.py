"""Makes a stored table again for `verify`, from the texts that its manifest keeps.

Names in filters are looked up from the current folder, so this is a process of its own:
python -m dealprints.dataset.remake ROOT. Each line of its input names a folder of ROOT, where it finds
asked.json and the inputs. It leaves its answers there, and prints an empty line.
"""

import gc
import json
import os
import sys
import warnings
from contextlib import chdir
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from dealprints.dataset.builder.plan import Fingerprinter
from dealprints.dataset.encoders.derived import make_frame, typed_frame
from dealprints.dataset.manifest import DECLARATION
from dealprints.dataset.sources import digest_of, name_of
from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.files import files_read
from dealprints.plumbing.text import quoted
from dealprints.tables.declaration import Inputs, Table
from dealprints.tables.odds_files import forget_tables, stored_table
from dealprints.tables.registry import FULL_DECK, TABLES


def lay_out(texts: dict[str, str], root: Path) -> Path:
    """Writes the files under `root`, and gives the folder that their names start from."""
    start = root.joinpath(*"_" * max((PurePosixPath(name).parts.count("..") for name in texts), default=0))
    start.mkdir(parents=True)
    for name, text in texts.items():
        path = Path(os.path.abspath(start / name))
        if not path.is_relative_to(root):
            raise InputError(f"{quoted(name)} cannot be the name of a source")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
    return start


def remake(name: str, made_from: dict[str, Any], folder: Path, code: Fingerprinter) -> dict[str, Any]:
    forget_tables()
    digests = made_from.get("files", {})
    with files_read() as read:
        table = stored_table(name, made_from[DECLARATION]) if DECLARATION in made_from else TABLES[name]
    # A later release ships more filters and systems than the table has rows for.
    files = [path for path in table.files() if name_of(path) in digests]
    if lacking := [each for each in table.inputs if not (folder / f"{each}.input").exists()]:
        raise InputError(f"it is made from {lacking[0]}, which is absent or damaged")
    settings = {key: made_from["config"][key] for key in table.settings}
    inputs = Inputs(
        FULL_DECK, settings, {each: pl.read_ipc(folder / f"{each}.input") for each in table.inputs}, files
    )
    with files_read(read) as read:
        _made(table, inputs).write_ipc(folder / "rows.arrow")
    for path in filter(None, read.values()):
        if not path.resolve().is_relative_to(folder) and digest_of(path) not in digests.values():
            raise InputError(f"the dataset does not carry the {path.name} that it was made from")
    if table.simulate:
        rows, names = list(table.simulate(inputs)), [*table.key, "_hits", "_tries"]
        simulated = pl.DataFrame(rows, names, orient="row", strict=False, infer_schema_length=None)
        simulated.write_ipc(folder / "simulated.arrow")
    return {"same_code": code.code_of(table) == made_from.get("code", {}).get("dealprints")}


def _made(table: Table, inputs: Inputs) -> pl.DataFrame:
    if table.make:
        return make_frame(table, inputs)
    assert table.parts and isinstance(table.parts.count, int)
    parts = (table.parts.make(inputs, range(part, part + 1)) for part in range(table.parts.count))
    return pl.concat(typed_frame(table, rows, FULL_DECK) for rows in parts)


def serve(root: Path) -> None:
    warnings.simplefilter("ignore")  # the build gave them
    code = Fingerprinter(FULL_DECK)
    for line in sys.stdin:
        folder = root / line.strip()
        asked = json.loads((folder / "asked.json").read_bytes())
        try:
            with chdir(lay_out(asked["sources"], folder / "sources")):
                outcome = remake(asked["name"], asked["made_from"], folder, code)
        except (DealprintsError, OSError) as error:
            outcome = {"hindrance": str(error).partition("\n")[0]}
        (folder / "outcome.json").write_text(json.dumps(outcome))
        print(flush=True)


if __name__ == "__main__":
    gc.set_threshold(200_000)  # as for the program itself
    serve(Path(sys.argv[1]).resolve())
