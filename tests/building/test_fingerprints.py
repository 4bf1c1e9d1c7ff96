from pathlib import Path

import pytest

import dealprints
from dealprints.dataset.builder.plan import imports_of


@pytest.mark.parametrize(
    ("source", "modules"),
    [
        ("from dealprints.cards.seats import Seat", ["cards.seats"]),
        (
            "from dealprints.cards import (\n    seats,  # (all four)\n    shapes as s,\n)",
            ["cards.seats", "cards.shapes"],
        ),
        (
            "import dealprints.plumbing.text, dealprints.cards.calls as calls",
            ["plumbing.text", "cards.calls"],
        ),
        ("from dealprints import cards, Seat, __version__", ["cards.__init__", "cards.seats", "__init__"]),
        ("from . import registry", ["tables.registry"]),
        ("from .columns import anything", ["tables.columns"]),
        ("from ..cards.calls import parse_call", ["cards.calls"]),
        (
            "def f():\n    try:\n        pass\n    except OSError:\n        from .. import cards",
            ["cards.__init__"],
        ),
        ("import json\nfrom numpy import text\n# from dealprints.plumbing.text import plain", []),
    ],
)
def test_every_form_of_import_is_followed(source, modules):
    path = Path(dealprints.__file__).parent / "tables" / "new.py"
    assert list(imports_of(path, source.encode())) == modules
