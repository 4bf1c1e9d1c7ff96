import numpy as np

from dealprints.bidding.system_file import load_system
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.filters.auctions import read_auction
from tests.filters.helpers import HOLDINGS, with_south
from tests.filters.plain import passes

DEALERS = (np.arange(len(HOLDINGS)) % 4).astype(np.int8)
VULNERABILITIES = (np.arange(len(HOLDINGS)) // 4 % 4).astype(np.int8)


def souths_turn(system, auction="", vulnerable=Vulnerability.NONE):
    calls = read_auction(auction) if auction else ()
    return load_system(system).start(Seat.SOUTH.after(-len(calls)), vulnerable).after(*calls)


def call_of(system, hand, auction="", vulnerable=Vulnerability.NONE):
    """What this hand calls after the auction."""
    at, deal = souths_turn(system, auction, vulnerable), with_south(hand)
    (call,) = [call for call in at.named if passes(at.made([call]), deal)]
    return call
