"""What real hosts do, which `fetch`, `sql` and `verify` must all survive."""

import errno
import os
import time
from base64 import b64encode
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace

import pytest

import dealprints
from dealprints import DealprintsError
from dealprints.dataset.release import gather_release
from dealprints.dataset.web import RETRIES
from tests.datasets import DEALS_OF_FIVE_RANKS, copy_tables
from tests.servers import use_s3_endpoint
from tests.web import ENDLESS_BYTES, serving

FITS = "fits.parquet"
TOTAL = "SELECT sum(deals) FROM fits"


@pytest.fixture
def site(dataset, tmp_path):
    with serving(copy_tables(dataset, tmp_path / "site", ["fits"])) as site:
        yield site


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait between tries, none of which is taken."""
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=waits.append, time=time.time))
    return waits


@pytest.fixture(params=["fetch", "sql", "verify"])
def read(request, tmp_path):
    """Reads a remote dataset by one of the commands, and checks what comes."""

    def run(url):
        if request.param == "verify":
            assert set(dealprints.verify(url).filter(table="fits")["result"]) == {"ok"}
            return
        if request.param == "fetch":
            dealprints.fetch(url, "fits", out=(out := tmp_path / "out"))
        assert dealprints.sql(TOTAL, out=url if request.param == "sql" else out).item() == DEALS_OF_FIVE_RANKS

    return run


def tries(site):
    return sum(name == FITS for name, _ in site.log)


def test_every_request_names_us_and_asks_for_plain_bytes(site, read):
    site.gzips = "if asked"
    read(site.url)
    sent = {(headers["User-Agent"], headers["Accept-Encoding"]) for _, headers in site.log}
    assert sent == {(f"dealprints/{dealprints.__version__}", "identity")}


def test_a_host_that_compresses_whatever_is_asked(site, read):
    site.gzips = "always"
    read(site.url)


@pytest.mark.parametrize("name", ["manifest.json", FITS])
def test_passing_faults_are_tried_again(site, read, name):
    site.refusals[name] = [(500, {}), (502, {}), (429, {"Retry-After": "soon"}), (504, {})]
    read(site.url)
    assert not site.refusals[name]


def test_retry_after_is_honoured(site, read, waits):
    site.refusals[FITS] = [(503, {"Retry-After": 7})]
    read(site.url)
    assert waits == [7]


def test_the_waits_grow_and_the_tries_end(site, read, waits):
    site.refusals[FITS] = [(503, {})] * 99
    with pytest.raises(DealprintsError, match=rf"{FITS}: the server answers 503"):
        read(site.url)
    assert tries(site) == RETRIES + 1 and waits[-1] == 2 * waits[-2] > 0


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        ((429, {"Retry-After": 3600}), "left alone for 3,600 s"),
        ((503, {"Retry-After": formatdate(2**32, usegmt=True)}), "left alone"),
        ((403, {}), "answers 403 Forbidden"),
    ],
)
def test_a_refusal_that_will_last_is_not_tried_again(site, read, refusal, words):
    site.refusals[FITS] = [refusal] * 99
    with pytest.raises(DealprintsError, match=words):
        read(site.url)
    assert tries(site) == 1


def test_a_cut_reply_is_taken_up_again(site, tmp_path):
    site.most_a_request = 300
    assert dealprints.sql(TOTAL, out=site.url).item() == DEALS_OF_FIVE_RANKS


def test_netrc_is_read_unless_the_address_has_a_password(site, read, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password kept\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    site.authorization = f"Basic {b64encode(b'me:kept').decode()}"
    read(site.url)
    site.authorization = f"Basic {b64encode('you:tÿped'.encode()).decode()}"
    read(site.url.replace("//", "//you:tÿped@"))


def test_a_redirect_to_another_server_carries_no_password(site, read):
    with serving(site.folder) as front:
        front.refusals[FITS] = [(302, {"Location": f"{site.url}/{FITS}"})] * 99
        read(front.url.replace("//", "//me:kept@"))
    assert {headers["Authorization"] for _, headers in site.log} == {None}


@pytest.mark.parametrize("name", ["manifest.json", FITS])
def test_an_oversized_reply_is_not_read_out(site, read, name):
    site.endless = name
    with pytest.raises(DealprintsError, match=name):
        read(site.url)
    assert site.endless_sent < ENDLESS_BYTES / 4  # some of it fills the sockets' buffers


@pytest.fixture
def bucket(dataset, monkeypatch):
    with serving(dataset.parent) as site:
        use_s3_endpoint(monkeypatch, site.url)
        yield site


def test_a_500_from_s3_is_tried_again(bucket):
    bucket.refusals[f"dataset/{FITS}"] = [(500, {})]
    assert dealprints.sql(TOTAL, out="s3://dataset").item() == DEALS_OF_FIVE_RANKS
    assert not bucket.refusals[f"dataset/{FITS}"]


def test_an_oversized_manifest_on_s3_is_not_read(bucket):
    bucket.endless = "dataset/manifest.json"
    with pytest.raises(DealprintsError, match=r"manifest\.json has more than"):
        dealprints.sql(TOTAL, out="s3://dataset")
    assert not bucket.endless_sent


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize(
    ("call", "code"),
    [("pathlib.Path.mkdir", errno.EACCES), ("os.fsync", errno.ENOSPC)],
    ids=["read-only", "full"],
)
def test_a_failed_write_in_a_fetch_names_its_file(cli, site, tmp_path, monkeypatch, call, code):
    (out := tmp_path / "out").mkdir()
    monkeypatch.setattr(call, failing(code))
    outcome = cli("fetch", site.url, "fits", "--out", out)
    assert (outcome.status, outcome.err) == (1, f"error: cannot write {out}/{FITS}: {os.strerror(code)}\n")


def test_a_failed_write_in_a_build_names_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", failing(errno.ENOSPC))
    with pytest.raises(DealprintsError, match=r"cannot write .*shapes\.parquet.*: No space"):
        dealprints.build("shapes", out=tmp_path, ranks=2)


@pytest.mark.parametrize("name", [FITS, "fits.csv", "manifest.json", "SHA256SUMS"])
def test_a_failed_write_in_a_release_names_its_file(dataset, tmp_path, monkeypatch, name):
    write, fail = Path.write_bytes, failing(errno.ENOSPC)
    monkeypatch.setattr(
        Path, "write_bytes", lambda path, data: (fail if path.name == name else write)(path, data)
    )
    with pytest.raises(DealprintsError) as failure:
        gather_release(dataset, tmp_path / "dist")
    assert str(failure.value).startswith(f"cannot write {tmp_path / 'dist' / name}: No space")
