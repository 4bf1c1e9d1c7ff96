"""Random deals, fair and unfair, and deal files written without the project's own writers."""

import numpy as np

from dealprints.cards.deals import deal_of
from dealprints.cards.shapes import all_shapes

_FREAKNESS = np.zeros((14, 14, 14), np.int8)
for _shape in all_shapes():
    _FREAKNESS[_shape[:3]] = _shape.freakness


def fair(count, rng):
    """Holdings by [deal, seat, suit], from a plain shuffle."""
    owners = rng.permuted(np.tile(np.repeat(np.arange(4, dtype=np.uint8), 13), (count, 1)), axis=1)
    held = owners.reshape(count, 1, 4, 13) == np.arange(4, dtype=np.uint8).reshape(1, 4, 1, 1)
    return (held @ (1 << np.arange(13, dtype=np.uint16))).astype(np.uint16)


def picked(count, rng, share, wilder):
    """In this share of the deals, the wilder or the flatter of two fair ones is kept."""
    first, second = fair(count, rng), fair(count, rng)
    better = _freakness(second) > _freakness(first) if wilder else _freakness(second) < _freakness(first)
    return np.where((better & (rng.random(count) < share))[:, None, None], second, first)


def _freakness(holdings):
    lengths = np.bitwise_count(holdings)
    return _FREAKNESS[lengths[..., 0], lengths[..., 1], lengths[..., 2]].sum(axis=1)


def texts(holdings):
    return [str(deal_of(deal)) for deal in holdings.tolist()]


def deals(count, seed=1):
    return texts(fair(count, np.random.default_rng(seed)))


def turned(deal, steps=0, suits=(0, 1, 2, 3)):
    """The deal with each hand moved so many seats clockwise, and its suits in another order."""
    hands = [".".join(hand.split(".")[suit] for suit in suits) for hand in deal[2:].split()]
    return "N:" + " ".join(hands[(seat - steps) % 4] for seat in range(4))


def game(deal, auction=None, **tags):
    lines = [f'[{name.title()} "{value}"]' for name, value in {**tags, "deal": deal}.items() if value]
    if auction:
        lines += [f'[Auction "{tags["dealer"]}"]', auction]
    return "\n".join(lines) + "\n\n"


def pbn(deals, first=1, **tags):
    return "".join(game(deal, board=board, **tags) for board, deal in enumerate(deals, first))


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
