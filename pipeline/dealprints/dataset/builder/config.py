"""configs/build.toml, and the options that override it."""

import os
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from dealprints.dataset.manifest import MAX_RANKS
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.files import PathLike, find_config, shipped, usable_cores
from dealprints.plumbing.text import quoted
from dealprints.plumbing.tomlfile import TomlFile

MAX_WORKERS = 256
MAX_SOLVED_DEALS = 2_000_000  # a week of one core, and a table that still fits in memory
_LOCAL = "configs/build.toml"
_GREATEST = {"ranks": MAX_RANKS, "workers": MAX_WORKERS, "solved_deals": MAX_SOLVED_DEALS}


@dataclass(frozen=True)
class BuildConfig:
    workers: int
    ranks: int = 13
    most_common_above: float = 0.001
    solved_deals: int = 1000


def load_config(path: PathLike | None, ranks: int | None, workers: int | None) -> BuildConfig:
    """From the given file, else `./configs/build.toml`, else the shipped one; then from the options."""
    if path is None:
        path = _LOCAL if os.path.isfile(_LOCAL) else shipped("configs", "build.toml")
    file = TomlFile.read(find_config(path, "", ".toml", "build config"))
    known = [field.name for field in fields(BuildConfig)]
    values: dict[str, Any] = {"workers": min(usable_cores(), MAX_WORKERS)}
    for key, value in file.data.items():
        if key not in known:
            hint = did_you_mean(key, known) or f" The keys are {', '.join(known)}, each at the top level."
            raise file.error(f"unknown key {quoted(key)}.{hint}", key)
        if fault := _fault(key, value):
            raise file.error(fault, key)
        values[key] = value if key in _GREATEST else float(value)
    for key, value in {"ranks": ranks, "workers": workers}.items():
        if value is not None:
            if fault := _fault(key, value):
                raise InputError(fault)
            values[key] = int(value)
    return BuildConfig(**values)


def _fault(key: str, value: Any) -> str | None:
    if key in _GREATEST:
        wanted = f"a whole number from 1 to {_GREATEST[key]:,}"
        good = isinstance(value, Integral) and 1 <= int(value) <= _GREATEST[key]
    else:
        wanted = "a probability from 0 to 1, such as 0.001"
        good = isinstance(value, int | float) and 0 <= value <= 1
    if good and not isinstance(value, bool):
        return None
    shown = f"the text {quoted(value)}" if isinstance(value, str) else quoted(str(value).lower())[1:-1]
    return f"{key} must be {wanted}, not {shown}"
