"""Random records, made without any of the readers' code, and short ways to read and write."""

import io
import random

import numpy as np
import polars as pl

from dealprints.formats.bulk import Boards
from dealprints.formats.read import batches, read_drafts
from dealprints.formats.record import RECORD_SCHEMA, Batch
from dealprints.formats.write import open_writer

RANKS = "AKQJT98765432"
SEATS = "NESW"
BIDS = [f"{level}{strain}" for level in range(1, 8) for strain in ("C", "D", "H", "S", "NT")]
READ_BACK = [name for name in RECORD_SCHEMA if name not in ("file", "line", "raw", "dealprint", "generic")]

NORTH, EAST, SOUTH, WEST = HANDS = (
    "AKQ2.J54.T9.8763",
    "JT9.AKQ3.8762.54",
    "876.T98.AKQJ5.T9",
    "543.762.43.AKQJ2",
)
DEAL = f"N:{' '.join(HANDS)}"


def read_records(stream, name):
    return batches(read_drafts(stream, name))


def lettered(hand):
    return "".join(suit + ranks for suit, ranks in zip("SHDC", hand.split("."), strict=True))


MD = ",".join(map(lettered, (SOUTH, WEST, NORTH, EAST)))


def read(content, name="file"):
    data = content.encode() if isinstance(content, str) else content
    found = list(read_records(io.BytesIO(data), name))
    return Batch(
        pl.concat([RECORD_SCHEMA.to_frame(), *(batch.records for batch in found)]),
        [problem for batch in found for problem in batch.skipped],
        [problem for batch in found for problem in batch.warnings],
    )


def rows(content, *columns):
    """The named fields of each record of a file that has no fault."""
    batch = read(content)
    assert (batch.skipped, batch.warnings) == ([], [])
    return batch.records.select(columns).rows()


def skips(content):
    return [(problem.line, problem.kind) for problem in read(content).skipped]


def written(deal_format, *batches, **options):
    stream = io.BytesIO()
    with open_writer(stream, deal_format, **options) as writer:
        for batch in batches:
            writer.write(writer.encode(batch))
    return stream.getvalue()


def random_boards(count, seed=1, first=1):
    owners = np.random.default_rng(seed).permuted(np.tile(np.arange(52) // 13, (count, 1)), axis=1)
    hands = [((owners.reshape(count, 4, 13) == seat) << np.arange(13)).sum(axis=2) for seat in range(4)]
    numbers = np.arange(first, first + count)
    return Boards(
        np.stack(hands, 1).astype(np.uint16),
        numbers,
        (numbers % 4).astype(np.int8),
        (numbers // 4 % 4).astype(np.int8),
    )


def frame_of(records):
    return pl.DataFrame([dict.fromkeys(RECORD_SCHEMA) | record for record in records], schema=RECORD_SCHEMA)


def random_records(count, seed=1, *, whole_play=False):
    rng = random.Random(seed)
    return [_record(rng, board, whole_play) for board in range(1, count + 1)]


def _record(rng, board, whole_play):
    deck = rng.sample([suit + rank for suit in "SHDC" for rank in RANKS], 52)
    hands = [deck[start : start + 13] for start in range(0, 52, 13)]
    texts = [".".join("".join(r for r in RANKS if suit + r in hand) for suit in "SHDC") for hand in hands]
    dealer = rng.randrange(4)
    calls, contract, declarer = _auction(rng, dealer)
    record = {
        "board": board,
        "deal": f"N:{' '.join(texts)}",
        "dealer": SEATS[dealer],
        "vulnerable": rng.choice(["None", "NS", "EW", "All"]),
        **{seat: f"{seat}{rng.randrange(9)}" for seat in ("north", "east", "south", "west")},
        "auction": calls,
        "contract": contract,
    }
    if declarer is not None:
        cards, tricks = _play(rng, hands, declarer, contract[1])
        shown = 52 if whole_play else rng.choice([52, rng.randint(1, 52)])
        record |= {"declarer": SEATS[declarer], "lead": cards[0], "play": cards[:shown], "tricks": tricks}
    return record


def _auction(rng, dealer):
    calls, level, bidder, doubling, first_to_name = [], -1, None, "", {}
    while len(calls) < 4 or calls[-3:] != ["Pass"] * 3:
        seat, luck = (dealer + len(calls)) % 4, rng.random()
        if luck < 0.4 and level < 30:
            level, bidder, doubling = level + rng.randint(1, 4), seat, ""
            first_to_name.setdefault((seat % 2, BIDS[level][1:]), seat)
            calls.append(BIDS[level])
        elif luck > 0.85 and bidder is not None and doubling == ("X" if (seat - bidder) % 2 == 0 else ""):
            doubling += "X"
            calls.append(doubling)
        else:
            calls.append("Pass")
    if bidder is None:
        return calls, "Pass", None
    return calls, BIDS[level] + doubling, first_to_name[bidder % 2, BIDS[level][1:]]


def _play(rng, hands, declarer, trumps):
    cards, tricks, leader = [], 0, (declarer + 1) % 4
    for _ in range(13):
        trick = []
        for turn in range(4):
            hand = hands[(leader + turn) % 4]
            trick.append(rng.choice([card for card in hand if trick and card[0] == trick[0][0]] or hand))
            hand.remove(trick[-1])
        best = max(trick, key=lambda card: (card[0] == trumps, card[0] == trick[0][0], -RANKS.index(card[1])))
        leader = (leader + trick.index(best)) % 4
        tricks += leader % 2 == declarer % 2
        cards += trick
    return cards, tricks
