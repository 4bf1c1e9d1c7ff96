"""Each kind of damage gives exit 1, and names the table and the check."""

import json
import shutil

import polars as pl
import pytest

from dealprints.tables.registry import BUILT_IN, tables_of_deck
from dealprints.verification import odds_checks, point_checks, split_checks
from dealprints.verification.deck import Deck
from dealprints.verification.specific import RowChecker
from tests.datasets import built, copy_tables, flip_byte, manifest_of, rehash, rewrite, with_cell

SPECIFIC = "specific_dealprints"
PART = f"{SPECIFIC}/part-000.parquet"
RELAYS = ["relay_schemes", "relay_scores"]

# What users type into their configs, which only a recount from those can check.
# A filter's deals are known only as far as the digits of its probability go.
FREE_CELLS = {
    "filter_odds": {"name", "filter", "deals"},
    "relay_scores": {"description", "max_length"},
}


@pytest.fixture
def failures(cli):
    def run(folder):
        outcome = cli("verify", "--out", folder)
        failed = [line[8:] for line in outcome.out.splitlines() if line.startswith("FAILED")]
        assert outcome.status == 1 and failed and failed[0] in outcome.err, outcome
        return failed

    return run


@pytest.fixture(autouse=True)
def without_the_generator(monkeypatch):
    """These are the verifier's own checks. test_recounts.py has those for which it runs the build's code."""
    monkeypatch.setattr("dealprints.verification.tables.recounted", lambda *_: iter(()))


def naming(failed, table, words):
    return any(line.startswith(f"{table}: ") and words in line for line in failed)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-10])


@pytest.mark.parametrize("path", [PART, "generic_dealprints.parquet", "fits.parquet"])
@pytest.mark.parametrize(
    ("damage", "words"),
    [(flip_byte, "another SHA-256"), (lambda path: path.unlink(), "is missing"), (cut_short, "bytes, not")],
)
def test_a_damaged_file(failures, dataset, path, damage, words):
    damage(dataset / path)
    (failed,) = failures(dataset)
    assert (
        failed.startswith(path.split("/")[0].removesuffix(".parquet")) and path in failed and words in failed
    )


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("combinations", lambda count: count + 1, "combinations are as recomputed: not so at row 1,235"),
        (
            "generic_id",
            lambda number: number % 461 + 1,
            "class that generic_id points to: not so at row 1,235",
        ),
        ("generic_id", lambda _: 0, "generic_id points to"),
        ("generic_id", lambda _: 2**31 - 1, "generic_id points to"),
        ("generic_id", lambda _: None, "no cell is null"),
        ("west_clubs", lambda _: -1, "each hand and each suit is whole"),
        ("dealprint", lambda text: text.replace("-", " "), "text agrees"),
        ("dealprint", lambda text: text[:-1] + "9", "text agrees"),
        ("probability", lambda _: float("nan"), "share of all deals"),
    ],
)
def test_one_wrong_cell_under_fresh_hashes(failures, dataset, column, change, words):
    rewrite(dataset, SPECIFIC, lambda frame: with_cell(frame, column, 1234, change))
    failed = failures(dataset)
    assert naming(failed, SPECIFIC, words)
    assert all(line.startswith(SPECIFIC) for line in failed)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda frame: pl.concat([frame[:100], frame[99:]]), "none twice: not so at row 101"),
        (lambda frame: pl.concat([frame[:100], frame[99], frame[101:]]), "none twice: not so at row 101"),
        (lambda frame: frame[:-1], "count by matrices: found 40,175"),
        (lambda frame: frame.clear(), "count by matrices: found 0"),
        (lambda frame: frame.drop("east_hearts"), "east_hearts"),
        (lambda frame: frame.with_columns(pl.col("west_spades") + 0.5), "hold this table's columns"),
    ],
    ids=["added", "in place of another", "lost", "all lost", "no column", "another type"],
)
def test_wrong_rows_under_fresh_hashes(failures, dataset, change, words):
    rewrite(dataset, SPECIFIC, change)
    assert naming(failures(dataset), SPECIFIC, words)


def test_errors_that_cancel_in_every_total(failures, dataset):
    def swap(frame):
        return frame.with_columns(frame.select("combinations", "generic_id")[[1, 0, *range(2, frame.height)]])

    rewrite(dataset, SPECIFIC, swap)
    failed = failures(dataset)
    assert len(failed) == 2 and all(line.endswith("not so at row 1") for line in failed)


def test_a_row_doubled_across_two_files(failures, tmp_path_factory, tmp_path):
    folder = copy_tables(built(7, tmp_path_factory.getbasetemp()), tmp_path, [SPECIFIC])
    first = pl.read_parquet(folder / PART)
    rewrite(folder, SPECIFIC, lambda frame: pl.concat([first[-1], frame[1:]]), part=1)
    assert naming(failures(folder), SPECIFIC, f"none twice: not so at row {first.height + 1:,}")


def test_a_count_that_is_wrong_only_past_64_bits(full_dataset, tmp_path):
    checker = RowChecker(Deck(13), [])
    rows = pl.read_parquet(full_dataset / PART, n_rows=10)
    with_cell(rows, "combinations", 5, lambda count: int(count) + 2**64).write_parquet(tmp_path / "part")
    problems = checker.scan((tmp_path / "part").read_bytes(), 1).problems
    assert problems == {"the combinations are as recomputed": "not so at row 6"}


def test_a_stray_part_that_a_glob_would_read(failures, dataset):
    shutil.copy(dataset / PART, dataset / SPECIFIC / "part-000 copy.parquet")
    assert naming(failures(dataset), SPECIFIC, "part-000 copy.parquet' is not in the manifest")


@pytest.mark.parametrize("table", [SPECIFIC, "fits"])
def test_a_file_that_is_not_parquet(failures, dataset, table):
    (dataset / manifest_of(dataset).tables[table].files[0].path).write_text("<html>Not found</html>")
    rehash(dataset, table, 0, rows=1)
    assert naming(failures(dataset), table, "hold this table's columns")


def test_counts_kept_as_floats(failures, dataset):
    rewrite(dataset, "fits", lambda frame: frame.cast({"deals": pl.Float64}))
    assert naming(failures(dataset), "fits", "deals is")


def test_a_column_that_nothing_would_check(failures, dataset):
    rewrite(dataset, "fits", lambda frame: frame.with_columns(more=1))
    assert naming(failures(dataset), "fits", "it has another column, 'more'")


def test_a_wrong_row_count_in_the_manifest(failures, dataset):
    manifest = json.loads((dataset / "manifest.json").read_text())
    manifest["tables"]["fits"]["rows"] += 1
    (dataset / "manifest.json").write_text(json.dumps(manifest))
    assert naming(failures(dataset), "fits", "the manifest gives 8 rows")


@pytest.mark.parametrize("name", ["SHA256SUMS", "catalog.sql", "datapackage.json"])
def test_a_describing_file_that_disagrees(failures, dataset, name):
    (dataset / name).write_text((dataset / name).read_text().replace("fits.parquet", "fist.parquet"))
    assert failures(dataset) == [f"{name}: it agrees with the manifest: they differ on 'fist.parquet'"]


@pytest.mark.parametrize(
    ("table", "scheme", "column", "change", "words"),
    [
        ("relay_schemes", "stayman-relay", "shows", lambda _: "7 clubs", "does not show '7 clubs'"),
        ("relay_schemes", "stayman-relay", "shows", lambda _: "0-13 clubs", "does not show"),
        (
            "relay_schemes",
            "simple: 2H to 3H",
            "shows",
            lambda text: text.replace(" and ", " and 1"),
            "not show",
        ),
        ("relay_schemes", "romex", "shows", lambda text: text.replace("hearts", "clubs"), "does not show"),
        ("relay_scores", "romex", "dialogue", lambda _: False, "just in a dialogue"),
        ("relay_scores", "romex-relay", "dialogue", lambda _: True, "just in a dialogue"),
        ("relay_scores", "spade-opening", "left_out", lambda _: 1, "left out just where"),
        ("relay_scores", "romex", "room", lambda _: "2C to 3H", "the room names"),
        ("relay_scores", "stayman-relay", "room", lambda text: text.replace("15", "12"), "the room names"),
    ],
)
def test_a_wrong_word_about_a_scheme(failures, full_dataset, tmp_path, table, scheme, column, change, words):
    folder = copy_tables(full_dataset, tmp_path, RELAYS)
    for each in RELAYS:
        rewrite(folder, each, lambda frame: frame.filter(scheme=scheme))
    rewrite(folder, table, lambda frame: with_cell(frame, column, 0, change))
    assert naming(failures(folder), table, words)


def slightly_wrong(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, float):
        return value * (1 + 1e-7)
    return f"{value or ''}0" if isinstance(value, str | None) else int(value) + 1


# These take too long to verify once for each column, and are damaged in the tests of their own subjects.
SLOW = {
    "auctions",
    "suit_combinations",
    "solved_deals",
    *(name for name, table in BUILT_IN.items() if "solved_deals" in table.inputs),
}
COMPARED_WHOLE = {*odds_checks.CHECKS, *point_checks.CHECKS, *split_checks.CHECKS}


@pytest.mark.parametrize("name", [name for name in tables_of_deck(13) if name not in SLOW])
def test_one_wrong_cell_in_any_column(cli, request, tmp_path_factory, tmp_path, name):
    if name in tables_of_deck(4):
        source = built(4, tmp_path_factory.getbasetemp())
    else:
        source = request.getfixturevalue("full_dataset")
    folder = copy_tables(source, tmp_path, RELAYS if name in RELAYS else [name])
    if name in RELAYS:  # one scheme is enough, and quicker
        for each in RELAYS:
            rewrite(folder, each, lambda frame: frame.filter(scheme="dialogue: 2C to 3H"))
    sound = pl.read_parquet(folder / manifest_of(folder).tables[name].files[0].path)
    row = sound["exact"].arg_max() if "exact" in sound else sound.height // 2
    missed = set()
    assert cli("verify", "--out", folder).status == 0
    for column in sound.columns:
        rewrite(folder, name, lambda _, column=column: with_cell(sound, column, row, slightly_wrong))
        outcome = cli("verify", "--out", folder)
        if not (outcome.status == 1 and f"FAILED  {name}: " in outcome.out):
            missed.add(column)
    assert missed == FREE_CELLS.get(name, set())
    assert name not in COMPARED_WHOLE or f"{name}: every cell is as recomputed: for" in outcome.out
