import csv
import io
import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dealprints
from dealprints.archives.folder import MARKER
from dealprints.cli.rows import RowFormat, print_rows
from dealprints.tables.registry import tables_of_deck
from tests.datasets import DEALS, DEALS_OF_FIVE_RANKS, built, copy_tables, flip_byte, manifest_of
from tests.servers import wait_until
from tests.web import serving, upload

TOTAL = "SELECT sum(combinations) AS total FROM specific_dealprints"
LARGEST = 2**127 - 1
DEAL = "N:AKQJ.T98.765.432 T98.765.432.AKQJ 765.432.AKQJ.T98 432.AKQJ.T98.765"


@pytest.fixture
def sql(cli, dataset):
    return lambda query, *options: cli("sql", query, "--out", dataset, *options)


def test_there_is_a_view_of_each_table(sql, dataset):
    assert {row["name"] for row in sql("SHOW TABLES", "--format", "json").rows} == set(tables_of_deck(5))
    for name, entry in manifest_of(dataset).tables.items():
        assert dealprints.sql(f"SELECT count(*) FROM {name.upper()}", out=dataset).item() == entry.rows


def test_big_numbers_are_exact_everywhere(cli, full_dataset):
    query = f"SELECT sum(deals) AS exact, {LARGEST}::HUGEINT AS huge, '{10**50}'::BIGNUM AS vast FROM fits"
    expected = [DEALS, LARGEST, 10**50]
    assert [int(value) for value in dealprints.sql(query, out=full_dataset).row(0)] == expected
    table, as_csv, as_json = (
        cli("sql", query, "--out", full_dataset, "--format", each) for each in ("table", "csv", "json")
    )
    assert table.out.splitlines()[2].split() == [f"{DEALS:,}", f"{LARGEST:,}", str(10**50)]
    assert as_csv.out.splitlines()[1] == ",".join(map(str, expected))
    assert list(as_json.rows[0].values()) == [str(value) for value in expected]


@pytest.mark.parametrize("row_format", RowFormat)
def test_rows_are_printed_as_every_other_command_prints_them(sql, capfd, row_format):
    cells = {
        "hands": ("7::BIGINT", 7),
        "small": ("-7", -7),
        "large": (f"{2**53 + 1}::BIGINT", 2**53 + 1),
        "decimal": ("1234.50", Decimal("1234.50")),
        "probability": ("2.5e-3", 2.5e-3),
        "flag": ("true", True),
        "nothing": ("NULL::VARCHAR", None),
        "it's, odd": ("""'a "b",' || chr(10) || 'c'""", 'a "b",\nc'),
        "=formula": ("'=1+1'", "=1+1"),
        "void": ("'-'", "-"),
        "escape": ("chr(27) || '[31m'", "\x1b[31m"),
        "calls": ("['1NT', 'Pass']", ["1NT", "Pass"]),
    }
    query = "SELECT " + ", ".join(f'{text} AS "{name}"' for name, (text, _) in cells.items())
    printed = sql(query, "--format", row_format).out
    kinds = {
        "hands": "count",
        "probability": "share",
        **dict.fromkeys(["small", "large", "decimal"], "number"),
    }
    print_rows(
        {name: kinds.get(name, "text") for name in cells},
        [{name: value for name, (_, value) in cells.items()}],
        row_format,
    )
    read = json.loads if row_format is RowFormat.JSON else str
    assert read(printed) == read(capfd.readouterr().out)


def test_unusual_types_and_repeated_names(sql, dataset):
    query = (
        f"SELECT 1 AS a, 2 AS a, 'nan'::DOUBLE AS n, [{DEALS}::DECIMAL(29,0)] AS l, {{'k': {DEALS}}} AS s, "
        "INTERVAL 3 DAY AS i, DATE '2020-01-02' AS d, NULL AS z, "
        "map{'a': 1} AS m, {'TIME': TIME '10:00'} AS t"
    )
    nested = {"l": [str(DEALS)], "s": {"k": str(DEALS)}, "m": {"a": 1}, "t": {"TIME": "10:00:00"}}
    assert sql(query, "--format", "json").rows == [
        {"a": 1, "a_1": 2, "n": None, **nested, "i": "3 days", "d": "2020-01-02", "z": None}
    ]
    assert sql(query).status == sql(query, "--format", "csv").status == 0
    assert dealprints.sql(query, out=dataset).select("a", "a_1", "i").row(0) == (1, 2, "3 days")


def test_a_result_of_many_pages_keeps_its_rows_and_their_order(sql):
    query, ids = "SELECT id FROM specific_dealprints ORDER BY dealprint DESC", list(range(40_176, 0, -1))
    assert [row["id"] for row in sql(query, "--format", "json").rows] == ids
    assert [int(row["id"]) for row in csv.DictReader(io.StringIO(sql(query, "--format", "csv").out))] == ids
    assert [int(word) for word in sql(query).out.split() if word.isdigit()] == ids


def test_no_rows_and_no_result(sql, dataset):
    query = "SELECT p, deals FROM multiplicities WHERE p = 7"
    assert sql(query, "--format", "json").rows == []
    assert sql(query, "--format", "csv").out == "p,deals\n"
    assert dealprints.sql(query, out=dataset).schema == {"p": pl.Int64, "deals": pl.Decimal(11, 0)}
    assert sql("CREATE TABLE t (a INT)").out == ""
    assert sql("CREATE MACRO twice(a) AS 2 * a; SELECT twice(4) AS b;", "--format", "json").rows == [{"b": 8}]


def test_a_table_whose_name_is_computed(sql):
    assert sql("SELECT count(*) AS n FROM query_table('sha' || 'pes')", "--format", "json").rows == [
        {"n": 56}
    ]


def test_people_get_large_floats_in_full_and_shares_as_percentages(sql):
    query = (
        "SELECT 1234567.8::DOUBLE, 999999.7::DOUBLE, 12.5::DOUBLE, 1e28, 0.25e0 AS probability_per_variant"
    )
    assert sql(query).out.splitlines()[2].split() == ["1,234,568", "1,000,000", "12.5", "1e+28", "25.00%"]


def test_a_plan_is_drawn(sql):
    assert "Parquet Scan" in sql("EXPLAIN SELECT * FROM fits").out.splitlines()[0]


def test_a_query_pasted_from_a_document_or_piped_in(sql, monkeypatch):
    query = "SELECT\u00a0hands – 1 AS a, '‘♠’' AS b FROM shapes WHERE shape = ‘5000’"
    assert sql(query, "--format", "json").rows == [{"a": 0, "b": "‘♠’"}]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"-- it's\r\n{query}".encode("utf-16"))))
    assert sql("-", "--format", "json").rows == [{"a": 0, "b": "‘♠’"}]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("SELECT * FROM longest_suits", "Did you mean 'longest_suit'?"),
        ("SELECT * FROM qqq", "The tables are: specific_dealprints"),
        ("SELECT * FROM hand_hcp", "build or fetch hand_hcp"),
        ("SELECT * FROM deals", "--archive"),
        ("SELECT ns_fitt FROM fits", '"ns_fit"'),
        ("SELEC 1", "^^^"),
        (" -- nothing", "empty"),
        ("SELECT deals * deals * deals * deals * deals FROM fits", "deals::DOUBLE"),
        ("SELECT shape::INT FROM (SELECT 'x' AS shape)", "Conversion Error"),
        ("SELECT * FROM 'no such file.csv'", "no such file.csv"),
        ("INSTALL httpfs", "extensions"),
        ("SELECT st_point(1, 2)", "Extensions are not loaded"),
    ],
)
def test_a_bad_query_gets_a_cause_and_a_hint(sql, dataset, query, words):
    outcome = sql(query, "--format", "csv")
    assert (outcome.status, outcome.out) == (2, "") and words in outcome.err
    with pytest.raises(dealprints.InputError):
        dealprints.sql(query, out=dataset)


def test_extensions_are_never_fetched(sql):
    query = "SELECT DISTINCT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
    assert sql(query, "--format", "json").rows == [{"value": "false"}]


def test_without_a_dataset_it_says_how_to_build_one(cli, tmp_path):
    outcome = cli("sql", "SELECT 1", "--out", tmp_path)
    assert outcome.status == 2 and "dealprints build" in outcome.err


@pytest.mark.parametrize(
    "part", ["manifest.json", "fits.parquet", "specific_dealprints", "specific_dealprints/part-000.parquet"]
)
def test_a_part_of_a_dataset_is_answered_with_its_folder(cli, dataset, part):
    outcome = cli("sql", "SELECT 1", "--out", dataset / part)
    assert outcome.status == 2 and outcome.err.endswith(f"Name its folder: {dataset}\n")
    assert "dealprints build" in cli("sql", "SELECT 1", "--out", dataset / "other").err


def test_a_lost_file_stops_only_the_queries_of_its_table(sql, dataset):
    (dataset / "fits.parquet").unlink()
    outcome = sql("SELECT * FROM fits")
    assert outcome.status == 1 and "fits" in outcome.err and "dealprints verify" in outcome.err
    assert sql(TOTAL).status == 0


@pytest.mark.parametrize("table", ["fits", "specific_dealprints"])
def test_a_flipped_bit_is_reported_before_any_row(sql, dataset, table):
    flip_byte(dataset / manifest_of(dataset).tables[table].files[0].path)
    for query in (
        f"SELECT sum(probability) FROM {table}",
        f"FROM query_table('{table[:2]}' || '{table[2:]}')",
    ):
        outcome = sql(query)
        assert (outcome.status, outcome.out) == (1, "") and "is damaged" in outcome.err
    assert sql("FROM shapes").status == sql("SHOW TABLES").status == 0


def test_a_flipped_bit_in_a_small_table_on_the_web(dataset):
    flip_byte(dataset / "fits.parquet")
    with serving(dataset) as site:
        with pytest.raises(dealprints.DealprintsError, match=r"fits\.parquet is damaged"):
            dealprints.sql("FROM fits", out=site.url)
        assert dealprints.sql("FROM shapes", out=site.url).height == 56


def test_parameters_stay_values(dataset):
    query = "SELECT hands FROM shapes WHERE shape = {}"
    assert dealprints.sql(query.format("?"), ["5000"], out=dataset).item() == 1
    assert dealprints.sql(query.format("$s"), params={"s": "' OR true --"}, out=dataset).is_empty()
    for params in ("5000", [], ["5000", 1], {"t": 1}):
        with pytest.raises(dealprints.InputError):
            dealprints.sql(query.format("?"), params, out=dataset)


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame, pd.DataFrame, pa.table])
def test_a_users_own_frame_joins_the_tables(dataset, kind, tmp_path, monkeypatch):
    frames = {"mine": kind({"shape": ["5000", "4100"]})}
    joined = dealprints.sql(
        "SELECT hands FROM mine JOIN shapes USING (shape) ORDER BY 1", frames=frames, out=dataset
    )
    assert joined["hands"].to_list() == [1, 25]
    monkeypatch.chdir(tmp_path)
    assert dealprints.sql("SELECT count(*) FROM mine", frames=frames).item() == 2


@pytest.mark.parametrize(
    ("frames", "words"), [({"Fits": pl.DataFrame({"a": [1]})}, "already"), ({"mine": [1]}, "a list")]
)
def test_a_frame_that_cannot_be_used(dataset, frames, words):
    with pytest.raises(dealprints.InputError, match=words):
        dealprints.sql("SELECT 1", frames=frames, out=dataset)


def test_a_cut_part_is_reported_before_any_row(cli, tmp_path_factory, tmp_path):
    folder = copy_tables(built(7, tmp_path_factory.getbasetemp()), tmp_path, ["specific_dealprints"])
    (folder / "specific_dealprints" / "part-002.parquet").write_bytes(b"PAR1")
    outcome = cli("sql", "FROM specific_dealprints", "--out", folder, "--format", "csv")
    assert (outcome.status, outcome.out) == (1, "") and "part-002.parquet" in outcome.err


def test_a_folder_with_an_odd_name(dataset, tmp_path):
    folder = copy_tables(dataset, tmp_path / "p=1" / "it's [a] *", ["fits"])
    assert dealprints.sql("FROM fits", out=folder).equals(dealprints.sql("FROM fits", out=dataset))


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_over_http_only_what_is_needed_is_read(dataset, knows_ranges):
    with serving(dataset, knows_ranges=knows_ranges) as site:
        assert dealprints.sql(TOTAL, out=site.url).item() == DEALS_OF_FIVE_RANKS
    (file,) = manifest_of(dataset).tables["specific_dealprints"].files
    assert {name for name, _, _ in site.requests} == {file.path}
    sent = sum(size for _, _, size in site.requests)
    # Without ranges: one reply that is dropped at its headers, and one that is kept.
    assert sent < file.bytes if knows_ranges else len(site.requests) == 2


def test_a_failing_server_is_named_without_the_secrets_in_its_address(cli, dataset):
    with serving(dataset, allowance=100) as site:
        outcome = cli("sql", TOTAL, "--out", site.url.replace("//", "//user:hidden@") + "?token=hidden")
    assert outcome.status == 1 and f"{site.url}/specific_dealprints" in outcome.err
    assert "hidden" not in outcome.err


def test_on_s3(dataset, s3_url):
    upload(dataset, s3_url)
    assert dealprints.sql(TOTAL, out=s3_url).item() == DEALS_OF_FIVE_RANKS


def test_an_archive_with_and_without_a_dataset(cli, full_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.pbn").write_text(f'[Board "3"]\n[Deal "{DEAL}"]\n')
    assert cli("import", "one.pbn", "--into", "club").status == 0
    assert dealprints.sql("SELECT board, deal FROM deals", archive="club").rows() == [(3, DEAL)]
    joined = "SELECT p FROM deals d JOIN generic_dealprints g ON d.generic = g.dealprint"
    assert dealprints.sql(joined, out=full_dataset, archive="club").item() == 24
    with pytest.raises(dealprints.InputError, match="dealprints build"):
        dealprints.sql(joined, archive="club")
    columns = dealprints.sql("FROM deals", archive="club").columns
    for path in (tmp_path / "club").iterdir():
        if path.name != MARKER:
            path.unlink()
    assert dealprints.sql("FROM deals", archive="club").columns == columns
    with pytest.raises(dealprints.InputError, match="not an archive"):
        dealprints.sql("FROM deals", archive=".")


def start(query, dataset):
    command = [sys.executable, "-m", "dealprints", "sql", query, "--out", dataset, "--format", "csv"]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )


def test_a_query_runs_on_any_thread_and_leaves_signals_as_they_were(dataset):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(dealprints.sql, TOTAL, out=dataset).result().item() == DEALS_OF_FIVE_RANKS
    dealprints.sql(TOTAL, out=dataset)
    assert signal.set_wakeup_fd(-1) == -1


def test_an_endless_result_streams_and_a_closed_pipe_ends_it_quietly(dataset):
    with start("SELECT * FROM range(1000000000000000)", dataset) as process:
        assert [process.stdout.readline() for _ in range(2)] == ["range\n", "0\n"]
        process.stdout.close()
        assert process.stderr.read() == ""


@pytest.mark.parametrize(
    ("stop", "seconds"), [(signal.SIGINT, 0), (signal.SIGINT, 0.3), (signal.SIGTERM, 0.3)]
)
def test_a_signal_ends_a_long_query_quietly(dataset, tmp_path, stop, seconds):
    started = tmp_path / "started.csv"
    endless = "SELECT count(*) FROM range(1000000000000000) WHERE hash(range) = 1"
    with start(f"COPY (SELECT 1) TO '{started}'; {endless}", dataset) as process:
        try:
            wait_until(started.exists, "the query")
            time.sleep(seconds)
            process.send_signal(stop)
            assert process.communicate(timeout=60) == ("", "") and process.returncode == 128 + stop
        finally:
            process.kill()
