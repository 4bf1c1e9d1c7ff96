"""Tables that are made in parts, on a table of squares."""

import shutil
from dataclasses import replace

import polars as pl
import pytest

from dealprints import DealprintsError, InputError, build
from dealprints.tables.declaration import Column, Parts, Table
from dealprints.tables.registry import TABLES
from tests.building.helpers import contents, edit_manifest
from tests.datasets import flip_byte, rewrite


class Squares:
    def __init__(self, monkeypatch, folder):
        self.monkeypatch, self.out, self.config = monkeypatch, folder / "out", folder / "build.toml"
        self.made, self.failing = [], False
        self.declare()

    def make(self, _, numbers):
        if self.failing and len(self.made) > 5:
            raise DealprintsError("stopped")
        self.made += numbers
        return {"number": list(numbers), "square": [number**2 for number in numbers]}

    def declare(self, code=(), **changes):
        parts = replace(Parts(self.make, "solved_deals", size=4), **changes)
        columns = (Column("number", "int32", ""), Column("square", "int32", ""))
        options = {"settings": ("solved_deals",), "parts": parts, "code": code}
        self.monkeypatch.setitem(
            TABLES, "squares", Table("squares", "", columns, None, ("number",), **options)
        )

    def build(self, count, **options):
        """The numbers that had to be made for the table to be right."""
        self.config.write_text(f"solved_deals = {count}\nranks = 2\nworkers = 1")
        self.made.clear()
        build("squares", out=self.out, config=self.config, **options)
        assert pl.read_parquet(self.out / "squares.parquet").rows() == [(n, n * n) for n in range(count)]
        return sorted(self.made)


@pytest.fixture
def squares(monkeypatch, tmp_path):
    return Squares(monkeypatch, tmp_path)


def test_a_table_grows_from_its_published_rows_to_the_same_bytes(squares):
    assert squares.build(6) == list(range(6))
    assert squares.build(13) == list(range(6, 13))
    grown = contents(squares.out)
    shutil.rmtree(squares.out)
    squares.build(13)
    assert contents(squares.out) == grown
    assert not (squares.out / ".staging").exists()


def test_a_smaller_table_loses_no_work(squares):
    squares.build(10)
    assert squares.build(3) == squares.build(3) == squares.build(7) == []
    assert squares.build(11) == [10]
    assert not (squares.out / ".staging").exists()


@pytest.mark.parametrize("count", [9, 18, 30])
def test_a_stopped_build_goes_on_whatever_its_size(squares, count):
    squares.build(2)
    squares.failing = True
    with pytest.raises(DealprintsError, match="stopped"):
        squares.build(18)
    finished, squares.failing = {0, 1, *squares.made}, False
    assert finished == set(range(8))
    assert squares.build(count) == sorted(set(range(count)) - finished)


def test_rows_outlast_the_code_but_not_the_version_damage_or_force(squares):
    squares.build(5)
    squares.declare(code=("splits",))
    assert squares.build(5) == []
    squares.declare(version=2)
    assert squares.build(5) == squares.build(5, force=True) == list(range(5))
    flip_byte(squares.out / "squares.parquet")
    assert squares.build(6) == list(range(6))


def test_a_fixed_number_of_parts(squares):
    squares.declare(count=7, size=3)
    assert squares.build(7) == list(range(7))
    squares.declare(count=7, size=3, code=("splits",))
    assert squares.build(7) == list(range(7))


def test_a_machine_that_cannot_do_the_work_is_refused_first(squares):
    def prepare():
        raise InputError("install it")

    squares.declare(prepare=prepare)
    with pytest.raises(InputError, match="install it"):
        squares.build(5)
    assert not squares.made


def test_numbers_that_are_known_need_no_preparing(squares):
    def prepare():
        raise InputError("install it")

    squares.declare(
        prepare=prepare, known=lambda: 9, make=lambda *given: parts.append(given[1]) or squares.make(*given)
    )
    parts = []
    squares.build(9)
    assert parts == [range(9)]
    with pytest.raises(InputError, match="install it"):
        squares.build(10)


def test_rows_that_format_1_published_are_kept_in_todays_types(squares):
    squares.build(5)
    rewrite(squares.out, "squares", lambda frame: frame.cast(pl.Int16))
    edit_manifest(squares.out, format_version=1)
    assert squares.build(7) == [5, 6]
    assert pl.read_parquet(squares.out / "squares.parquet").dtypes == [pl.Int32] * 2


def test_a_part_with_too_few_rows_is_refused(squares):
    squares.declare(make=lambda inputs, numbers: squares.make(inputs, numbers[1:]))
    with pytest.raises(DealprintsError, match="each number has one row"):
        squares.build(5)
