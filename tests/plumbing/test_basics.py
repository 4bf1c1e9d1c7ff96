"""The helpers that every part uses."""

from fractions import Fraction

import pytest

from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.files import find_config, read_text, replacing
from dealprints.plumbing.text import decode, one_in, percent
from dealprints.plumbing.threads import in_threads
from dealprints.plumbing.tomlfile import TomlFile


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode(f"“é”{line_end}x\x1a".encode(encoding)) == "“é”\nx"


@pytest.mark.parametrize(
    ("probability", "words"),
    [
        (Fraction(0), ("0%", "never")),
        (Fraction(1), ("100%", "always")),
        (Fraction(12, 23), ("52.17%", "1 in 1.92")),
        (Fraction(1, 1828), ("0.0547%", "1 in 1,828")),
        (1 - Fraction(1, 10**20), (">99.9999%", "1 in 1")),
    ],
)
def test_odds_for_people(probability, words):
    assert (percent(probability), one_in(probability)) == words


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(DealprintsError, match="No space"), replacing(path) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_name_is_a_path_then_a_local_config_then_a_shipped_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    local = tmp_path / "configs" / "filters" / "stayman.filter"
    local.parent.mkdir(parents=True)
    found = []
    for made in (local, tmp_path / "stayman", tmp_path / "other"):
        found.append(read_text(find_config("stayman", "filters", ".filter", "filter")))
        made.write_text(made.name)
    assert "n.hcp" in found[0] and found[1:] == ["stayman.filter", "stayman"]
    with pytest.raises(InputError, match="Did you mean 'stayman'"):
        find_config("staymen", "filters", ".filter", "filter")


def test_threads_keep_the_order_and_read_only_a_little_ahead():
    items = iter(range(100))
    squares = in_threads(lambda item: item * item, items, 2)
    assert [next(squares) for _ in range(3)] == [0, 1, 4]
    assert next(items) <= 6


@pytest.mark.parametrize(
    ("text", "value"), [('a\u00a0= "the “big” club"', "the “big” club"), ("a\u00a0= “big”", "big")]
)
def test_toml_from_a_word_processor(text, value):
    assert TomlFile.parse(text, "a.toml").data == {"a": value}
