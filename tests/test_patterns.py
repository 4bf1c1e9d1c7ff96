"""Before Python 3.11.5, as on Debian 12, `(?:…)*+` keeps half of a failed repetition. `(?>…)*+` is safe."""

import re
from pathlib import Path

import dealprints

TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\\n])*\]|\((?:\?>)?|\)(?:[*+?]\+)?")


def possessive_groups(source):
    """The opening of each group that is repeated possessively."""
    opened = []
    for token in TOKEN.findall(source):
        if token[0] == "(":
            opened.append(token)
        elif token[0] == ")" and opened:
            opening = opened.pop()
            if token != ")":
                yield opening


def test_every_possessive_group_is_atomic():
    assert list(possessive_groups(r"(?:a(?>[(]\))++)*+")) == ["(?>", "("]
    for path in Path(dealprints.__file__).parent.rglob("*.py"):
        assert "(" not in possessive_groups(path.read_text(encoding="utf-8")), path
