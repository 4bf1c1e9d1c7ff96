"""Datasets to read, copy and damage. Import a fixture to use it: `from tests.datasets import dataset`."""

import hashlib
import shutil
from dataclasses import replace
from decimal import Decimal
from functools import cache

import polars as pl
import pytest

from dealprints import build
from dealprints.dataset.catalog import descriptions
from dealprints.dataset.location import open_location
from dealprints.dataset.manifest import Manifest, read_manifest
from dealprints.tables.registry import tables_of_deck

DEALS_OF_FIVE_RANKS = 11_732_745_024
DEALS = 53_644_737_765_488_792_839_237_440_000


@cache
def built(ranks, under):
    """Every table of a small deck, built once in a process. Tests only read it."""
    build(list(tables_of_deck(ranks)), out=under / f"ranks-{ranks}", ranks=ranks)
    return under / f"ranks-{ranks}"


@pytest.fixture
def dataset(tmp_path_factory, tmp_path):
    """A copy of the five-rank dataset, to change at will."""
    return shutil.copytree(built(5, tmp_path_factory.getbasetemp()), tmp_path / "dataset")


def manifest_of(folder):
    return read_manifest(open_location(folder))


def describe(folder, manifest):
    for name, text in {**descriptions(manifest), "manifest.json": manifest.to_json()}.items():
        (folder / name).write_bytes(text.encode())


def copy_tables(source, folder, names):
    """A dataset of just these tables of another."""
    whole = manifest_of(source)
    part = Manifest(whole.config, {name: whole.tables[name] for name in names})
    for file in part.files:
        (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file.path, folder / file.path)
    describe(folder, part)
    return folder


def rewrite(folder, name, change, part=0):
    """Put `change(frame)` in place of one of a table's files, with fresh checksums and row counts."""
    path = folder / manifest_of(folder).tables[name].files[part].path
    frame = change(pl.read_parquet(path))
    frame.write_parquet(path)
    rehash(folder, name, part, frame.height)


def rehash(folder, name, part, rows):
    manifest = manifest_of(folder)
    files = list(manifest.tables[name].files)
    data = (folder / files[part].path).read_bytes()
    files[part] = replace(files[part], rows=rows, bytes=len(data), sha256=hashlib.sha256(data).hexdigest())
    entry = replace(manifest.tables[name], rows=sum(file.rows for file in files), files=tuple(files))
    describe(folder, replace(manifest, tables={**manifest.tables, name: entry}))


def with_cell(frame, column, row, change):
    values = frame[column].to_list()
    values[row] = change(values[row])
    if frame[column].dtype.is_decimal():
        values[row] = Decimal(values[row])
    return frame.with_columns(pl.Series(column, values, frame[column].dtype))


def flip_byte(path, place=None):
    data = bytearray(path.read_bytes())
    data[place or len(data) // 2] ^= 1
    path.write_bytes(data)
