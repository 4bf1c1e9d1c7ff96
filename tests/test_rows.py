"""--digits and --format markdown, which every command that prints rows shares."""

from decimal import Decimal
from fractions import Fraction

import pytest
import typer

from dealprints.cli.app import make_app
from dealprints.cli.rows import RowFormat, print_rows
from dealprints.plumbing.rows import percent_text, table_lines
from tests.datasets import dataset  # noqa: F401

# ruff: noqa: F811


@pytest.mark.parametrize(
    ("probability", "digits", "text"),
    [
        (Fraction(2, 3), 4, "66.6667%"),
        (Fraction(1, 3), 20, "33.33333333333333333333%"),
        (0.1, 20, "10.00000000000000000000%"),
        (0.25, 0, "25%"),
        (0, 2, "0.00%"),
        (1e-9, 2, "<0.01%"),
        (1 - 1e-9, 2, ">99.99%"),
        (1e-9, None, "1.00e-07%"),
    ],
)
def test_percentages(probability, digits, text):
    assert percent_text(probability, digits) == text


def test_digits_touch_only_what_has_decimal_places(capsys):
    row = {
        "deals": Decimal(10**28 + 1),
        "mean": 1234.5678,
        "exact": Decimal("0.126"),
        "makes": 0.12345,
        "n": 7,
    }
    for row_format in (RowFormat.TABLE, RowFormat.CSV):
        print_rows({**dict.fromkeys(row, "number"), "makes": "share"}, [row], row_format, 2)
    lines = capsys.readouterr().out.splitlines()
    assert lines[2].split() == [f"{10**28 + 1:,}", "1,234.57", "0.13", "12.34%", "7"]
    assert lines[4] == f"{10**28 + 1},1234.57,0.13,0.12,7"


def test_markdown_keeps_text_as_text():
    page = [["a|b <i>*c*</i> _d_\n"], [1234]]
    assert next(table_lines({"my_event": "text", "boards": "number"}, [page], markdown=True)) == [
        r"| my_event                     | boards |",
        r"| ---------------------------- | -----: |",
        r"| a\|b \<i>\*c\*\</i> \_d\_\\n |  1,234 |",
    ]


def test_years_have_no_separator_but_counts_do(cli, dataset):
    query = "SELECT year(DATE '1895-01-01'), 2024 AS season, 2024 AS boards, 3000 AS other"
    assert cli("sql", query, "--out", dataset).out.split()[-4:] == ["1895", "2024", "2,024", "3,000"]


@pytest.mark.parametrize("row_format", ["table", "markdown"])
@pytest.mark.parametrize(
    ("query", "rows"),
    [("FROM range(60005)", 60_005), ("SELECT ns_fit >= 4, sum(probability) FROM fits GROUP BY 1", 2)],
)
def test_an_answer_is_one_table(cli, dataset, row_format, query, rows):
    lines = cli("sql", query, "--out", dataset, "--format", row_format).out.splitlines()
    assert len(lines) == 2 + rows and all(lines)


def test_sql_rounds_and_spells_out_control_characters_in_csv(cli, dataset):
    query = "SELECT 2 / 3 AS share, chr(27) || '[2J' || chr(13) || chr(8238) AS text"
    printed = cli("sql", query, "--out", dataset, "--format", "csv", "--digits", 3).out
    assert printed.splitlines()[1] == r"0.667,\x1b[2J\r\u202e"


def test_the_words_under_a_split_have_the_digits_too(cli):
    assert "40.6957% (234/575)" in cli("split", "Qxxx", "--digits", 4).out


def test_every_command_that_offers_a_table_offers_markdown_and_digits():
    def commands(group):
        for command in group.commands.values():
            yield from commands(command) if hasattr(command, "commands") else [command]

    offering = {}
    for command in commands(typer.main.get_command(make_app())):
        options = {option.opts[0]: option for option in command.params}
        formats = getattr(options["--format"].type, "choices", ()) if "--format" in options else ()
        if "table" in formats:
            offering[command.name] = "markdown" in formats and "--digits" in options
    assert len(offering) > 10
    assert [name for name, offers in offering.items() if not offers] == []


@pytest.mark.parametrize(
    ("row_format", "last_line"),
    [
        (RowFormat.TABLE, "=1+1\\x1b  1,000  100,000,000,000,000,000,000       25.00%"),
        (RowFormat.CSV, "'=1+1\\x1b,1000,100000000000000000000,0.25"),
        (
            RowFormat.JSON,
            '[{"name": "=1+1\\u001b", "hands": "1000", "sum": "100000000000000000000", "probability": 0.25}]',
        ),
    ],
)
def test_rows_keep_counts_exact_and_text_inert(capsys, row_format, last_line):
    row = {"name": "=1+1\x1b", "hands": 1000, "sum": Decimal(10**20), "probability": Fraction(1, 4)}
    print_rows({"name": "text", "hands": "count", "sum": "number", "probability": "share"}, [row], row_format)
    assert capsys.readouterr().out.split("\n")[-2] == last_line
