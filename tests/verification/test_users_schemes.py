"""A user's own schemes stand in the relay tables beside the planned ones."""

import polars as pl
import pytest

from dealprints.relays import table_rows
from dealprints.verification.claims import Dataset
from dealprints.verification.deck import Deck
from dealprints.verification.relay_checks import CHECKS

SCHEMES = {
    "leaves shapes out": '[bids]\n2D = "4333"\n2H = "5-7 hearts"',
    "says nothing": '[bids]\n2D = "0-13 hearts"',
    "sets trumps at once": '[bids]\n2D = "0-5 hearts"\n4C = "6-13 hearts"',
    "north sets trumps": '[bids]\n2D = "0-3 hearts"\n2H = "4-13 hearts"\n2H-4C = "4-13 hearts"',
    "a dialogue with a gap": 'dialogue = true\n[bids]\n2D = "0-13 hearts"\n2D-2H = "0-3 spades"',
    "filters south": 'hands = "s.balanced;"\n[bids]\n2D = "2-3 hearts"\n2H = "4 hearts"',
    "has its own words": '[bids]\n2D = "Balanced"\n2H = "any 4441 or 54xx"\n2S = "else"',
    "caps lengths": 'max_length = 5\n[bids]\n2D = "0-4 hearts"\n2H = "5 hearts"',
    "a long filter": 'hands = """s.hcp >= 15; # strong\n  s.balanced;"""\n[bids]\n2D = "2-5 hearts"',
    "filters north": 'hands = "n.h.length = 6;"\n[bids]\n2D = "0-1 hearts"\n2H = "2-7 hearts"',
}


@pytest.mark.parametrize("name", SCHEMES)
def test_a_sound_scheme_passes(tmp_path, monkeypatch, name):
    monkeypatch.setattr(table_rows, "_planned", list)
    path = tmp_path / "mine.toml"
    path.write_text(f'version = 1\nask = "2C"\n{SCHEMES[name]}\n')
    text = dict.fromkeys(["method", "north_shapes"], pl.String)
    schemes = pl.DataFrame(table_rows.auction_rows([path]), schema_overrides={**text, "deals": pl.Int128})
    scores = pl.DataFrame(table_rows.score_rows([path])).with_columns(
        pl.col("method", "filter").cast(pl.String)
    )
    tables = {"relay_schemes": schemes, "relay_scores": scores}
    dataset = Dataset(Deck(13), {}, tables.get, lambda *_: iter(()))
    claims = [claim for name, table in tables.items() for claim in CHECKS[name](table, dataset)]
    assert len(claims) > 10 and [claim for claim in claims if claim.problem] == []
