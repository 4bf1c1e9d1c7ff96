import json
import re
from base64 import b64encode
from dataclasses import replace

import pytest

import dealprints
from dealprints.dataset.location import open_location
from dealprints.dataset.lock import locked
from tests.datasets import DEALS_OF_FIVE_RANKS, built, describe, flip_byte, manifest_of
from tests.web import serving, upload

SPECIFIC = "specific_dealprints"
PART = f"{SPECIFIC}/part-000.parquet"


@pytest.fixture
def site(dataset):
    with serving(dataset) as site:
        yield site


@pytest.fixture
def out(tmp_path):
    return tmp_path / "home" / "out"


def contents(folder):
    """But for the page, which a fetch makes itself and adds to the manifest."""
    found = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    found.pop("reports/index.html", None)
    return found | {"manifest.json": replace(manifest_of(folder), reports=None).to_json()}


def test_a_fetched_folder_is_the_built_one(cli, site, out):
    rows = cli("fetch", site.url, "--out", out, "--format", "json").rows
    assert {row["action"] for row in rows} == {"fetched"}
    assert contents(out) == contents(site.folder)
    assert set(dealprints.verify(out)["result"]) == {"ok"}
    assert dealprints.sql("SELECT sum(deals) FROM fits", out=out).item() == DEALS_OF_FIVE_RANKS


def test_tables_can_be_fetched_a_few_at_a_time(site, out):
    dealprints.fetch(f"{site.url}/manifest.json", "Most-Common", out=out)
    assert dealprints.verify(out).filter(table="fits")["result"].to_list() == ["absent"]
    fetched = dealprints.fetch(f"{site.url}/", ["fits", "most_common"], out=out)
    assert fetched.select("table", "action").rows() == [("fits", "fetched"), ("most_common", "up to date")]
    assert [name for name, _, _ in site.requests] == ["most_common.parquet", "fits.parquet"]
    assert set(dealprints.sql("SHOW TABLES", out=out)["name"]) == {"fits", "most_common"}


def test_a_fetched_dataset_has_a_page_of_its_own_tables(site, out):
    for table in ("fits", "specific_dealprints"):
        dealprints.fetch(site.url, table, out=out)
        links = re.findall(
            r'href="\.\./([^"]+parquet)"', (out / "reports/index.html").read_text(encoding="utf-8")
        )
        assert sorted(links) == sorted(file.path for file in manifest_of(out).files)


def test_a_users_own_page_stays(site, out):
    (out / "reports").mkdir(parents=True)
    (out / "reports/index.html").write_text("my own")
    dealprints.fetch(site.url, "shapes", out=out)
    assert (out / "reports/index.html").read_text() == "my own"


def test_only_a_damaged_file_is_fetched_again(tmp_path_factory, out):
    with serving(built(7, tmp_path_factory.getbasetemp())) as site:
        dealprints.fetch(site.url, out=out)
        flip_byte(out / PART)
        site.requests.clear()
        dealprints.fetch(site.url, out=out)
    assert [name for name, _, _ in site.requests] == [PART]
    assert contents(out) == contents(site.folder)


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_cut_download_shows_no_table_and_the_next_goes_on(cli, site, out, knows_ranges):
    site.allowance, site.knows_ranges = 5000, knows_ranges
    outcome = cli("fetch", site.url, "--out", out)
    assert outcome.status == 1 and "Run the same command" in outcome.err
    assert not list(out.rglob("*.parquet")) and not (out / "manifest.json").exists()
    site.allowance, site.requests = float("inf"), []
    dealprints.fetch(site.url, out=out)
    assert site.requests[0][:2] == (PART, 5000 if knows_ranges else 0)
    assert contents(out) == contents(site.folder)


def test_a_connection_that_keeps_dropping_is_taken_up_again(site, out):
    site.most_a_request = 20_000
    dealprints.fetch(site.url, out=out)
    assert contents(out) == contents(site.folder)


def test_a_spoilt_start_is_thrown_away(cli, site, out):
    site.allowance = 5000
    cli("fetch", site.url, "--out", out)
    flip_byte(next(out.rglob("*.staged")))
    site.allowance = float("inf")
    dealprints.fetch(site.url, out=out)
    assert contents(out) == contents(site.folder)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (flip_byte, "checksum"),
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(path.read_bytes() * 2), "checksum"),
        (lambda path: path.write_bytes(b"short"), "ends after 5 of"),
    ],
)
def test_a_bad_file_at_the_source_leaves_the_folder_as_it_was(cli, site, out, damage, words):
    dealprints.fetch(site.url, "shapes", out=out)
    damage(site.folder / "fits.parquet")
    outcome = cli("fetch", site.url, "--out", out)
    assert outcome.status == 1 and "fits.parquet" in outcome.err and words in outcome.err
    assert [path.name for path in out.rglob("*.parquet")] == ["shapes.parquet"]
    dealprints.verify(out)


@pytest.mark.parametrize("name", ["../escaped.parquet", "a/../../escaped.parquet", "ROOT/escaped", "..\\x"])
@pytest.mark.parametrize("place", ["file", "table", "retired"])
def test_a_name_in_a_manifest_cannot_reach_outside_the_folder(cli, site, out, name, place):
    name = name.replace("ROOT", str(out.parent))
    manifest = json.loads((site.folder / "manifest.json").read_text())
    if place == "file":
        manifest["tables"]["fits"]["files"][0]["path"] = name
    elif place == "table":
        manifest["tables"][name] = manifest["tables"]["fits"]
    else:
        manifest["retired"] = [name]
    (site.folder / "manifest.json").write_text(json.dumps(manifest))
    assert cli("fetch", site.url, "--out", out).status == 1
    assert not out.parent.exists()


def test_a_manifest_cannot_replace_or_remove_a_users_files(cli, site, out):
    out.mkdir(parents=True)
    mine = dict.fromkeys(["notes.txt", "mine.parquet"], b"my own")
    for name, data in mine.items():
        (out / name).write_bytes(data)
    manifest = manifest_of(site.folder)
    (site.folder / "fits.parquet").rename(site.folder / "notes.txt")
    fits = manifest.tables["fits"]
    fits = replace(fits, fingerprint="../../..", files=(replace(fits.files[0], path="notes.txt"),))
    describe(site.folder, replace(manifest, tables={"fits": fits, "mine": fits}, retired=("notes.txt",)))
    assert cli("fetch", site.url, "fits", "--out", out).status == 0
    outcome = cli("fetch", site.url, "mine", "--out", out)
    assert outcome.status == 2 and "mine.parquet is in the way" in outcome.err
    assert mine.items() <= contents(out).items() and (out / "fits.parquet").exists()


def test_bad_requests(cli, site, out, tmp_path_factory):
    def refusal(*arguments):
        outcome = cli("fetch", *arguments)
        assert outcome.status == 2
        return outcome.err

    assert "Did you mean 'fits'?" in refusal(site.url, "fit", "--out", out)
    assert "no manifest.json" in refusal(f"{site.url}/nowhere", "--out", out)
    assert "a folder on this machine" in refusal(site.url, "--out", site.url)
    dealprints.fetch(built(2, tmp_path_factory.getbasetemp()), out=out)
    assert "holds a dataset of 2 ranks" in refusal(site.url, "--out", out)


def test_a_folder_that_a_build_is_writing_is_refused(site, out):
    with locked(open_location(out)), pytest.raises(dealprints.DealprintsError, match="is writing"):
        dealprints.fetch(site.url, out=out)


def test_a_password_is_sent_but_never_shown_or_stored(cli, site, out):
    site.authorization = f"Basic {b64encode(b'user:hid@den').decode()}"
    url, site.allowance = site.url.replace("//", "//user:hid%40den@"), 100
    outcome = cli("fetch", url, "--out", out)
    assert outcome.status == 1 and "hid" not in outcome.err
    site.allowance = float("inf")
    dealprints.fetch(url, out=out)
    assert contents(out) == contents(site.folder)


def test_from_s3(dataset, s3_url, out):
    upload(dataset, s3_url)
    dealprints.fetch(s3_url, out=out)
    assert contents(out) == contents(dataset)
