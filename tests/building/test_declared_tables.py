"""Tables of odds from configs/tables: the user's own, and the shipped ones against the books."""

import json
from dataclasses import replace
from math import comb
from pathlib import Path

import polars as pl
import pytest

import dealprints
from dealprints.dataset.builder.plan import Step
from dealprints.dataset.builder.tasks import Job, check_worker
from dealprints.dataset.release import gather_release
from dealprints.double_dummy.contracts import Strain
from dealprints.library.solved import shipped_deals, shipped_size
from dealprints.reports.dictionary import dictionary_page
from dealprints.tables.registry import TABLES
from tests.building.helpers import reasons
from tests.datasets import DEALS, rewrite, with_cell

ACES = """description = "Aces opposite a strong hand."
given = "n.aces = 2"
filter = "s.s.length >= 1"

[by]
aces = "s.aces"
flat = "s.balanced"
"""
HEAD = 'description = "Mine."\n'
BY = '[by]\nhcp = "s.hcp"\n'


@pytest.fixture
def declare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("configs/tables").mkdir(parents=True)

    def write(text, name="mine", encoding="utf-8"):
        Path(f"configs/tables/{name}.toml").write_bytes(text.encode(encoding))

    return write


def test_a_table_with_givens_is_what_counting_by_hand_gives(declare):
    declare(f'{HEAD}given = "n.aces = 2"\n[by]\naces = "s.aces"\n')
    dealprints.build("mine")
    table = pl.read_parquet("outputs/mine.parquet")
    assert table.schema == {"aces": pl.Int32, "deals": pl.Decimal(29, 0), "probability": pl.Float64}
    souths = [comb(2, aces) * comb(37, 13 - aces) for aces in range(3)]
    others = comb(4, 2) * comb(48, 11) * comb(26, 13)
    assert table.rows() == [(aces, each * others, each / comb(39, 13)) for aces, each in enumerate(souths)]


def test_a_scripts_predeal_is_given_as_in_odds(declare):
    Path("top.dlr").write_text("predeal south SAK\ncondition hcp(south) >= 15\n")
    declare(f'{HEAD}filter = "top.dlr"\n[by]\nflat = "s.balanced"\n')
    dealprints.build("mine")
    table = pl.read_parquet("outputs/mine.parquet")
    assert [round(100 * share, 2) for share in table["probability"]] == [24.83, 20.35]
    assert "failed" not in dealprints.verify()["result"]


def test_means_are_exact_or_come_from_the_library_with_their_intervals(declare):
    means = '[mean]\npoints = "n.hcp"\ntricks = "s.nt.ddtricks"\ngame = "s.nt.ddtricks >= 9"'
    declare(f"{HEAD}{BY}{means}")
    dealprints.build("mine")
    table = pl.read_parquet("outputs/mine.parquet")
    assert table.columns[3:8] == ["samples", "points", "tricks", "tricks_low", "tricks_high"]
    assert table["points"].to_list() == pytest.approx([(40 - hcp) / 3 for hcp in range(38)])

    solved = shipped_deals(range(shipped_size()))
    points = sum((solved.holdings >> rank & 1).sum(axis=2) * (rank - 8) for rank in range(9, 13))
    tricks, row = solved.tricks[:, :, Strain.NOTRUMP][points == 15], table.row(15, named=True)
    assert row["samples"] == (points == 15).any(axis=1).sum()
    assert (row["tricks"], row["game"]) == pytest.approx((tricks.mean(), (tricks >= 9).mean()))
    assert 0 < row["tricks"] - row["tricks_low"] < 0.2 and 0 < row["tricks_high"] - row["tricks"] < 0.2
    assert table.select("samples", "tricks", "tricks_low").row(37) == (0, None, None)

    rewrite(Path("outputs"), "mine", lambda frame: with_cell(frame, "tricks", 15, lambda mean: mean + 0.01))
    with pytest.raises(dealprints.DealprintsError, match=r"(?s)^1 check failed.*for hcp 15, tricks is"):
        dealprints.verify()


def test_a_filter_whose_odds_depend_on_the_board_is_in_filter_odds(declare, monkeypatch):
    Path("first.filter").write_text("(dealer = s and s.hcp = 37) or s.s.length = 13")
    monkeypatch.setitem(
        TABLES, "filter_odds", replace(TABLES["filter_odds"], files=lambda: [Path("first.filter")])
    )
    dealprints.build("filter_odds")
    assert dealprints.sql("SELECT probability FROM filter_odds").item() == pytest.approx(
        2 / comb(52, 13), rel=1e-12, abs=0
    )


def test_each_kind_of_column(declare):
    columns = 'a = "s.qt"\nb = "s.pattern"\nexact = "s.hcp > 3"\nd = "-s.voids"\nagain = "s.pattern"'
    declare(f'{HEAD}filter = "yarborough"\n[by]\n{columns}\n[mean]\nx = "n.aces"\ny = "n.aces"')
    dealprints.build("mine")
    table = pl.read_parquet("outputs/mine.parquet")
    assert table.dtypes[:4] == [pl.Float64, pl.String, pl.Boolean, pl.Int32]
    assert table["again"].equals(table["b"]) and {*table["x"], *table["y"]} == {4 / 3}
    assert int(table["deals"].sum()) * comb(52, 13) == comb(32, 13) * DEALS
    assert set(dealprints.verify().filter(table="mine")["result"]) == {"ok"}


def test_a_users_table_goes_wherever_the_others_do_even_without_its_file(declare):
    declare(ACES.replace("\n", "\r\n").replace('"', "”"), "My-Aces", "utf-16")
    assert "my_aces" in dealprints.build(dry_run=True)["table"]
    assert "Aces opposite a strong hand." in dictionary_page({"my_aces": 6})
    dealprints.build("my_aces")
    Path("configs/tables/My-Aces.toml").unlink()
    assert "my_aces.csv" in gather_release(Path("outputs"), Path("dist"))
    dealprints.fetch("dist", out="copy")
    (resource,) = json.loads(Path("copy/datapackage.json").read_text())["resources"]
    assert resource["description"] == "Aces opposite a strong hand."
    assert resource["schema"]["primaryKey"] == ["aces", "flat"]
    assert dealprints.sql("SELECT count(*) FROM my_aces", out="copy").item() == 6
    assert dealprints.verify("copy").filter(table="my_aces", result="ok").height > 5


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: with_cell(frame, "probability", 2, lambda share: share * 1.001),
        lambda frame: frame.drop("flat"),
    ],
)
def test_verify_finds_damage_in_a_users_table(declare, monkeypatch, change):
    monkeypatch.setattr("dealprints.verification.tables.recounted", lambda *_: iter(()))
    declare(ACES)
    dealprints.build("mine")
    rewrite(Path("outputs"), "mine", change)
    with pytest.raises(dealprints.DealprintsError, match="failed, in mine"):
        dealprints.verify()


def test_it_is_rebuilt_when_its_meaning_changes_and_only_then(declare):
    Path("club.filter").write_text("use points")
    Path("points.filter").write_text("s.hcp >= 20")
    declare(f'{HEAD}filter = "club.filter"\n{BY}')
    dealprints.build("mine")
    declare(f'# a remark\n{HEAD}filter = "club.filter"\n{BY}')
    assert not reasons(dealprints.build("mine"))
    Path("points.filter").write_text("s.hcp >= 21")
    assert "points.filter changed" in reasons(dealprints.build("mine"))["mine"]
    Path("club.filter").write_text("s.hcp >= 36")
    assert "club.filter changed" in reasons(dealprints.build("mine"))["mine"]
    assert dealprints.sql("SELECT hcp FROM mine").rows() == [(36,), (37,)]
    declare(f'{HEAD}filter = "club.filter"\n{BY.replace("s.hcp", "s.aces")}')
    assert reasons(dealprints.build("mine")) == {"mine": "its columns changed"}


def test_every_file_that_it_reads_counts_even_two_of_one_name(declare):
    for folder, text in {"a": "least = 20", "b": "most = 22"}.items():
        Path(folder, "parts").mkdir(parents=True)
        Path(folder, "parts/limit.dlr").write_text(text)
    script = '#include "a/parts/limit.dlr"\n#include "b/parts/limit.dlr"\n'
    Path("main.dlr").write_text(f"{script}condition hcp(south) >= least and hcp(south) <= most")
    declare(f'{HEAD}filter = "main.dlr"\n{BY}')
    dealprints.build("mine")
    for folder, text, points in (("a", "least = 21", [21, 22]), ("b", "most = 21", [21])):
        Path(folder, "parts/limit.dlr").write_text(text)
        assert reasons(dealprints.build("mine")) == {"mine": f"{folder}/parts/limit.dlr changed"}
        assert dealprints.sql("FROM mine")["hcp"].to_list() == points


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BY, ":1: a table needs a description"),
        (HEAD, ":1: a table needs from 1 to 8 columns"),
        (f'{HEAD}filtre = "void"\n{BY}', ":2: unknown key 'filtre'. Did you mean 'filter'?"),
        (f'{HEAD}{BY}filter = "void"', ":4: filter must come before the line [by]"),
        (f'{HEAD}by = ["s.hcp"]', ":2: by must be a TOML table"),
        (f'{HEAD}[by]\ns.hcp = "s.hcp"', ":3: a column's name is a letter"),
        (f"{HEAD}[by]\nhcp = 4", ":3: the value of hcp must be text"),
        (f'{HEAD}{BY}Deals = "s.aces"', ":4: the table already has a column named deals"),
        (f'{HEAD}{BY}[meanings]\nhpc = "Points."', ":5: there is no column hpc"),
        (f'{HEAD}[by]\nhcp = "s.hpc"', ":3: in hcp, "),
        (f'{HEAD}{BY}[mean]\nshape = "s.shape"', ":5: in shape, "),
        (
            f'{HEAD}[by]\nx_low = "s.hcp"\n[mean]\nx = "n.hcp"',
            ":5: the table already has a column named x_low",
        ),
        (f'{HEAD}given = "s.hcp >"\n{BY}', ":2: in given, "),
        (f'{HEAD}dealer = "me"\n{BY}', ":2: in dealer, "),
        (f'{HEAD}given = "s.hcp > 37"\n{BY}', ":2: the table mine is refused: no deal meets the givens"),
        (f'{HEAD}filter = "s.hcp > 37"\n{BY}', ":2: the table mine is refused: no deal passes"),
        (f'{HEAD}[by]\ntricks = "s.nt.ddtricks"', ":2: the table mine is refused: it cannot be counted"),
        (f'{HEAD}filter = "opener = s"\n{BY}', ":3: the table mine is refused: it depends on the board"),
        (
            f'{HEAD}filter = "every nesw.zar = 20:30"\n{BY}',
            ":3: the table mine is refused: it cannot be counted",
        ),
    ],
)
def test_a_wrong_declaration_is_named_with_its_line(declare, cli, text, message):
    declare(text)
    outcome = cli("build", "mine")
    assert outcome.status == 2
    assert f"mine.toml{message}" in outcome.err
    assert not list(Path().glob("outputs/*.*"))


def test_a_wrong_declaration_stops_no_other_table(declare, cli):
    declare(HEAD)
    assert cli("build", "shapes").status == 0


@pytest.mark.parametrize("name", ["fits", "hand_honours", "reports", "deals", "my table", "2nt"])
def test_a_name_that_no_table_can_have(declare, name):
    declare(HEAD + BY, name)
    with pytest.raises(dealprints.InputError, match=f"{name}.toml: .* Rename the file"):
        dealprints.build(dry_run=True)


@pytest.mark.parametrize(
    ("table", "rows", "percent"),
    [
        ("hand_honours", "aces = 0", 30.38),
        ("hand_honours", "aces + kings + queens + jacks + tens = 0", 0.05),
        ("partnership_honours", "aces = 4", 5.52),
        ("partnership_hcp", "hcp = 20", 8.22),
        ("partnership_patterns", "side_pattern = '8765'", 23.60),
        ("partnership_patterns", "side_pattern = '7766'", 10.49),
        ("partnership_strength", "fit = 8", 45.74),
        ("suit_holdings", "length = 0", 1.28),
        ("deal_shortness", "voids > 0", 18.38),
    ],
)
def test_the_books_figures(full_dataset, table, rows, percent):
    share = dealprints.sql(f"SELECT sum(probability) FROM {table} WHERE {rows}", out=full_dataset).item()
    assert round(100 * share, 2) == percent


def test_a_worker_without_the_file_is_refused(declare):
    job = Job("outputs", 13, Step("mine", {}, "not built yet", None))
    with pytest.raises(dealprints.DealprintsError, match=r"does not know the table mine\. .* same configs"):
        check_worker("a build", job)
