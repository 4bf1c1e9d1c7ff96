"""configs/build.toml, and the options that override it."""

import os
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any

from dealprints.dataset.manifest import MAX_RANKS
from dealprints.library.solved import shipped_size
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike, find_config, shipped, usable_cores
from dealprints.plumbing.text import quoted
from dealprints.plumbing.tomlfile import TomlFile, whole_number

MAX_WORKERS = 256
MAX_SOLVED_DEALS = 2_000_000  # a week of one core, and a table that still fits in memory
_RAREST_AUCTION = 0.000001  # below which the tree has no end in sight
_LOCAL = "configs/build.toml"
_GREATEST = {"ranks": MAX_RANKS, "workers": MAX_WORKERS, "solved_deals": MAX_SOLVED_DEALS}


@dataclass(frozen=True)
class BuildConfig:
    workers: int
    ranks: int = 13
    most_common_above: float = 0.001
    auctions_above: float = 0.002
    solved_deals: int = field(default_factory=shipped_size)


def load_config(path: PathLike | None, ranks: int | None, workers: int | None) -> BuildConfig:
    """From the given file, else `./configs/build.toml`, else the shipped one; then from the options."""
    if path is None:
        path = _LOCAL if os.path.isfile(_LOCAL) else shipped("configs", "build.toml")
    file = TomlFile.read(find_config(path, "", ".toml", "build config"))
    file.check_keys([each.name for each in fields(BuildConfig)])
    values: dict[str, Any] = {"workers": min(usable_cores(), MAX_WORKERS)}
    for key, value in file.data.items():
        with file.at(key):
            values[key] = _checked(key, value)
    options = {"ranks": ranks, "workers": workers}
    return BuildConfig(
        **values | {key: _checked(key, each) for key, each in options.items() if each is not None}
    )


def _checked(key: str, value: Any) -> Any:
    if key in _GREATEST:
        return whole_number(value, key, 1, _GREATEST[key])
    least = _RAREST_AUCTION if key == "auctions_above" else 0
    if type(value) not in (int, float) or not least <= value <= 1:
        wanted = f"a probability from {Decimal(str(least))} to 1, such as 0.001"
        raise InputError(f"{key} must be {wanted}, not {quoted(str(value))}")
    return float(value)
