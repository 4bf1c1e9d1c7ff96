"""Which rows are one record, and that an archive tells the same story as its files."""

import random

import polars as pl
import pytest

import dealprints
from dealprints import audit, duplicates, import_deals
from tests.archives.making import deals, game, pbn, saved
from tests.formats.making import frame_of, random_records, written

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

DEALS = deals(160)
BAD = "N:AK.. .. .. .."
NAMES = {"north": "Ann", "east": "Bo", "south": "Cy", "west": "Di"}


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "archive"


def table(auction="1NT Pass 3NT AP", **tags):
    return game(DEALS[0], auction, **{"board": 1, "dealer": "S", "result": 9, **NAMES, **tags})


def held(archive, *columns):
    """The records, which `find`, SQL and any engine that reads `*.parquet` must agree on."""
    found = dealprints.find("", archive).select(columns)
    assert dealprints.sql("FROM deals", archive=archive).select(columns).equals(found)
    assert pl.read_parquet(archive / "*.parquet").select(columns).equals(found)
    return found.rows()


def story(source):
    result, groups = (
        audit(source),
        duplicates(source).group_by("group").agg(pl.format("{}:{}", "file", "line")),
    )
    figures = (
        result.verdict,
        result.records,
        result.deals,
        result.repeated_deals,
        result.skipped,
        result.unreadable,
    )
    return figures, sorted(map(sorted, groups["file"].to_list()))


def test_repeats_and_skips_are_remembered_once(cli, tmp_path, archive):
    club = tmp_path / "club"
    saved(club / "jan.pbn", pbn([*DEALS[:120], *[BAD] * 40]))
    saved(club / "feb.pbn", pbn([*DEALS[:24], *DEALS[120:]]))
    saved(club / "torn.zip", b"PK\x03\x04 cut short")
    assert import_deals(club / "jan.pbn", into=archive).added == 120
    assert import_deals(club, into=archive).added == 40
    before = sorted(archive.iterdir())
    assert import_deals(club / ".." / "club", into=archive).added == 0
    assert sorted(archive.iterdir()) == before
    assert story(archive) == story(club)
    assert story(archive)[0] == ("repeated", 184, 160, 24, 40, 1)
    assert import_deals(archive, into=tmp_path / "copy", strict=True).added == 160
    assert story(tmp_path / "copy") == story(club)
    cli("audit", archive, "-o", tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert page.count("jan.pbn:") >= 40 and f"jan.pbn:{3 * 160 - 1}: " in page and "torn.zip" in page


def test_a_mended_file_loses_its_skips_but_another_file_of_that_name_does_not(tmp_path, archive):
    path = tmp_path / "today.pbn"
    for boards, skipped in ([DEALS[0], BAD, BAD], 2), ([DEALS[0], DEALS[1], BAD], 1), ([DEALS[5]], 1):
        import_deals(saved(path, pbn(boards)), into=archive)
        assert dealprints.sql("SELECT count(*) FROM skipped", archive=archive).item() == skipped


def test_an_archives_own_export_adds_nothing(cli, tmp_path, archive):
    played = written("pbn", frame_of([each | {"notes": "a {b}"} for each in random_records(20)]))
    bare = (game(DEALS[0], board=1) * 2 + game(DEALS[1])).encode()
    import_deals(saved(tmp_path / "a.pbn", played + bare), into=archive)
    before = held(archive, "file", "line")
    exports = [tmp_path / f"out.{ending}" for ending in ("pbn", "lin", "csv", "json", "parquet", "oneline")]
    assert cli("find", "", archive, *(word for path in exports for word in ("-o", path))).status == 0
    for path in exports:
        again = import_deals(path, into=archive)
        assert (again.read, again.added, again.replaced) == (23, 0, 0), path
    assert held(archive, "file", "line") == before


def test_a_fuller_reading_replaces_its_twin_and_undoing_it_brings_that_back(tmp_path, archive):
    path = saved(tmp_path / "a.pbn", game(DEALS[0], board=1) + game(DEALS[1], board=2))
    import_deals(path, into=archive)
    done = import_deals(saved(path, table() + table("1C AP") + game(DEALS[1], board=2)), into=archive)
    assert (done.added, done.replaced) == (1, 1)
    assert held(archive, "board", "contract") == [(2, None), (1, "3NT"), (1, "1C")]
    assert story(archive) == story(path)
    max(archive.glob("*.parquet")).unlink()
    assert dealprints.find("", archive).select("board", "contract").rows() == [(2, None), (1, None)]
    assert dealprints.sql("SELECT count(*) FROM deals", archive=archive).item() == audit(archive).records == 2
    import_deals(saved(tmp_path / "b.pbn", game(DEALS[2], board=3)), into=archive)
    assert held(archive, "board", "contract") == [(2, None), (1, None), (3, None)]


def test_undoing_an_import_keeps_what_a_later_one_saw_too(tmp_path, archive):
    for name in "abc":
        import_deals(saved(tmp_path / f"{name}.pbn", table(event=name)), into=archive)
    min(archive.glob("*.parquet")).unlink()
    assert dealprints.find("", archive)["event"].to_list() == ["b"]
    assert audit(archive).records == 2
    assert import_deals(tmp_path / "c.pbn", into=archive).added == 0
    assert held(archive, "event") == [("b",)]


@pytest.mark.parametrize(
    ("other", "records", "repeats"),
    [
        (table(event="Bermuda Bowl 1999 final", date="2000.01.??", board=17), 1, 0),
        (table(event="The Bowl", date="2000.01.23", north="ANN."), 1, 0),
        (table(event="The Bowl", result=None), 1, 0),
        (table(event="The Bowl", date="2000.03.21"), 2, 1),
        (table(event="The Bowl", result=10), 2, 1),
        (table(event="The Bowl", north="Eve"), 2, 1),
        (table("1NT Pass 2NT Pass 3NT AP", event="The Bowl"), 2, 1),
        (table(event="Bowl", date="2000.01.21", north="Eve"), 2, 0),
    ],
)
def test_one_result_in_two_collections(tmp_path, archive, other, records, repeats):
    first = saved(tmp_path / "all" / "1.pbn", table(event="Bowl", date="2000.01.21"))
    second = saved(tmp_path / "all" / "2.pbn", other)
    assert sum(import_deals(path, into=archive).added for path in (first, second)) == records
    assert audit(archive).repeated_deals == audit(tmp_path / "all").repeated_deals == repeats
    query = "SELECT s.event FROM deals JOIN sightings s USING (digest, occurrence) ORDER BY s.file"
    assert (
        dealprints.sql(query, archive=archive)["event"].to_list()
        == dealprints.find("", first, second)["event"].to_list()
    )


def test_the_other_tables_of_a_board_in_two_collections_are_no_repeat(tmp_path):
    saved(tmp_path / "1.pbn", table(event="Bowl") + table("1C AP", event="Bowl", north="Smith"))
    saved(tmp_path / "2.pbn", table(event="The Bowl") + table("1C AP", event="The Bowl", north="J. Smith"))
    assert duplicates(tmp_path).is_empty()


def test_equal_results_of_one_file_or_of_robots_are_several_tables(tmp_path, archive):
    robots = dict.fromkeys(NAMES, "Robot")
    saved(tmp_path / "all" / "1.pbn", table() * 2)
    saved(tmp_path / "all" / "2.pbn", table(event="Monday", **robots))
    saved(tmp_path / "all" / "3.pbn", table(event="Friday", **robots))
    assert import_deals(tmp_path / "all", into=archive).added == 4


@pytest.mark.parametrize("at_once", [True, False])
def test_a_twin_with_no_result_neither_hides_one_nor_joins_two(tmp_path, archive, at_once):
    wordy = table(event="Bowl", date="2000.01.21", result=None)
    games = [wordy, table(board=None, result=9), table(board=None, result=10)]
    files = [saved(tmp_path / f"{number}.pbn", each) for number, each in enumerate(games)]
    for sources in [files] if at_once else files:
        import_deals(sources, into=archive)
    assert sorted(dealprints.find("", archive)["tricks"]) == [9, 10]


def test_one_board_at_many_tables_keeps_each_table_once(tmp_path, archive):
    results = [8 + number % 3 for number in range(300)]
    nameless = dict.fromkeys(NAMES)
    files = {
        "bare": [game(DEALS[0], board=1)] * 310,
        "nameless": [table(result=result, **nameless) for result in results],
        "named": [table(result=result, north=f"n{at}", event="Daily") for at, result in enumerate(results)],
    }
    done = [
        import_deals(saved(tmp_path / name, "".join(games)), into=archive) for name, games in files.items()
    ]
    assert [(each.added, each.replaced) for each in done] == [(310, 0), (0, 300), (0, 300)]
    found = dealprints.find("", archive).select("north", "tricks").rows()
    assert found == [(None, None)] * 10 + [(f"n{at}", result) for at, result in enumerate(results)]


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_imports_keeps_each_table_once_and_every_sighting(tmp_path, archive, seed):
    """Files hold overlapping samples of some tables, each under its own event, with or without the play."""
    rng, tables = random.Random(seed), random_records(12, seed, whole_play=True)
    tables += [each | {"north": "other"} for each in tables[:6]]
    best = {}
    for number in range(5):
        sample, has_play = rng.sample(range(len(tables)), 9), rng.random() < 0.5
        rows = [
            tables[at] | {"event": f"cup {number % 3}"} | ({} if has_play else {"play": None})
            for at in sample
        ]
        saved(tmp_path / "all" / f"{number}.pbn", written("pbn", frame_of(rows)))
        for row in rows:
            best[row["deal"], row["north"]] = best.get((row["deal"], row["north"])) or row.get("play")
    files = sorted((tmp_path / "all").iterdir())
    for _ in range(3):
        import_deals(rng.sample(files, 2), into=archive)
    import_deals(files, into=archive)
    assert sorted(held(archive, "deal", "north", "play")) == sorted(
        (*key, play) for key, play in best.items()
    )
    assert story(archive) == story(tmp_path / "all")
    assert audit(archive).records == 45 > len(best)
