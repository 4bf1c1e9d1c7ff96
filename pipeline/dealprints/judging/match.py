"""One system against another, as teams of four on solved deals."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.bidding.bidder import NONE, Auctions, bid_deals
from dealprints.bidding.kernels import Array
from dealprints.bidding.position import auction_text
from dealprints.bidding.system_file import warned_system
from dealprints.cards.calls import CALLS
from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.conditions.tree import ALWAYS, Condition, Filter
from dealprints.double_dummy.contracts import Contract, Strain
from dealprints.double_dummy.scoring import imps, is_vulnerable, scores
from dealprints.filters.auctions import first_passes
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.progress import progress
from dealprints.plumbing.tomlfile import whole_number
from dealprints.queries.board_cycle import Setting, board_cycle, boards_in_words
from dealprints.queries.clusters import Sums
from dealprints.queries.headline import headline
from dealprints.queries.images import Drawn, library_images
from dealprints.queries.question import Question
from dealprints.queries.request import read_filter
from dealprints.queries.survey import GOLDEN

BOARDS = 100_000
MOST_BOARDS = 2_000_000
SWINGS = 10  # rows for the first calls that gain or lose most
_AT_ONCE = 1 << 14
_SCHEMA = {
    **dict.fromkeys(("auction", "a_call", "b_call"), pl.String),
    **dict.fromkeys(("boards", "samples"), pl.Int64),
    **dict.fromkeys(("imps", "imps_low", "imps_high"), pl.Float64),
}


def system_match(
    a: PathLike,
    b: PathLike,
    filter: Filter | PathLike | None = None,
    *,
    n: int = BOARDS,
    dealer: Seat | SeatName | None = None,
    vul: Vulnerability | VulnerabilityName | None = None,
    library: PathLike | None = None,
) -> pl.DataFrame:
    """The IMPs a board that system `a` gains on system `b`, with a 95% interval, scored double dummy.

    Each plays North-South at one table and East-West at the other, on at most `n` boards: images of the
    solved deals that pass the filter, whose calls are those of `a`. `samples` counts the solved deals.

    The first row is the whole match. The others add up to it: they part the boards by the `auction` at which
    the tables first differ, less its first passes, and the call that each system makes there.
    """
    tables = warned_system(a, b), warned_system(b, a)
    loaded = read_filter(filter, a)
    most = whole_number(n, "the number of boards", 2, MOST_BOARDS)
    boards = _boards(loaded.condition, board_cycle(dealer, vul, loaded), most, library)
    if len(np.unique(boards.sources)) < 2:
        raise InputError(
            "too few of the solved deals pass the filter for a match: loosen it, or give --library"
        )
    swings: dict[tuple[str, str, str] | None, int] = {None: 0}
    gains, rows = [], []
    with progress("Bidding", len(boards)) as advance:
        for start in range(0, len(boards), _AT_ONCE):
            some = boards[start : start + _AT_ONCE]
            first, second = (
                bid_deals(each, some.holdings, some.dealers, some.vulnerabilities) for each in tables
            )
            assert some.tricks is not None
            results = [
                north_south_scores(each, some.tricks, some.vulnerabilities) for each in (first, second)
            ]
            gains.append(imps(results[0] - results[1]))
            rows += [swings.setdefault(each, len(swings)) for each in _first_differences(first, second)]
            advance(len(some))
    return _table(boards.sources, np.concatenate(gains), np.array(rows), list(swings))


def match_headline(filter: Filter, dealer: SeatName | None, vul: VulnerabilityName | None) -> str:
    """The boards of a match, in plain words."""
    question = Question(filter.condition, boards=tuple(board_cycle(dealer, vul, filter))).where_allowed()
    return headline(filter, board=boards_in_words(question.boards, (), dealer=True, vulnerability=True))


def north_south_scores(auctions: Auctions, tricks: Array, vulnerabilities: Array) -> NDArray[np.int64]:
    """What each contract scores when all four play double dummy."""
    results, outcomes = np.zeros(len(tricks), np.int64), np.column_stack(auctions.outcomes())
    distinct, places = np.unique(outcomes, axis=0, return_inverse=True)
    for place, (bid, doubled, declarer) in enumerate(distinct.tolist()):
        if declarer != NONE:
            contract = Contract(int(CALLS[bid][0]), Strain.parse(CALLS[bid][1:]), Seat(declarer), doubled)
            rows = np.flatnonzero(places == place)
            vulnerable = is_vulnerable(contract.declarer, vulnerabilities[rows])
            score = scores(contract, tricks[rows, declarer, contract.strain], vulnerable)
            results[rows] = -score if declarer % 2 else score
    return results


def _boards(condition: Condition, cycle: list[Setting], most: int, library: PathLike | None) -> Drawn:
    """At most so many images that pass, spread evenly over the solved deals and the cycle of boards.

    Each image has a rank from 0 to 1 that owes nothing to its cards, and the lowest are kept.
    """
    dealers, vulnerabilities = np.array([(board.dealer, board.vulnerable) for board in cycle], np.int8).T
    kept: list[Drawn] = []
    seen, highest = 0, 1.0
    for images in library_images(ALWAYS, {cycle[0]: 1}, library):
        numbers = np.empty(len(images), np.int64)
        numbers[np.argsort(images.sources, kind="stable")] = seen + np.arange(len(images))
        seen, board = seen + len(images), numbers % len(cycle)
        ranked = replace(
            images,
            dealers=dealers[board],
            vulnerabilities=vulnerabilities[board],
            weights=numbers * GOLDEN % 1,
        )
        ranked = ranked[ranked.weights < highest]
        kept.append(ranked[ranked.meeting(condition)])
        if sum(map(len, kept)) > 2 * most:
            kept = [_lowest(kept, most)]
            highest = kept[0].weights.max()
    return _lowest(kept, most)


def _lowest(parts: list[Drawn], most: int) -> Drawn:
    """Here the weights hold the ranks."""
    joined = Drawn(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})
    return joined[np.sort(np.argsort(joined.weights)[:most])]


def _first_differences(first: Auctions, second: Auctions) -> list[tuple[str, str, str] | None]:
    """For each board the auction so far, then the calls of the first and the second North-South system."""
    width = min(first.calls.shape[1], second.calls.shape[1])
    differ = first.calls[:, :width] != second.calls[:, :width]
    found: list[tuple[str, str, str] | None] = [None] * len(differ)
    for board in np.flatnonzero(differ.any(axis=1)).tolist():
        turn = int(differ[board].argmax())
        *before, one = (CALLS[call] for call in first.calls[board, : turn + 1].tolist())
        calls = one, CALLS[second.calls[board, turn]]
        east_west = (first.dealers[board] + turn) % 2
        found[board] = (
            auction_text(before[first_passes(before) :]) or "opening",
            calls[east_west],
            calls[1 - east_west],
        )
    return found


def _table(
    sources: Array, gains: Array, rows: Array, swings: list[tuple[str, str, str] | None]
) -> pl.DataFrame:
    def row(labels: tuple[str | None, ...], among: Array) -> tuple[Any, ...]:
        mean = Sums.by_deal(sources, gains * among).mean()
        return *labels, int(among.sum()), len(np.unique(sources[among])), mean.value, mean.low, mean.high

    totals = np.abs(np.bincount(rows, gains))
    largest = [place for place in np.argsort(-totals, kind="stable")[:SWINGS].tolist() if totals[place]]
    others = (rows > 0) & ~np.isin(rows, largest)
    table = [row(("all", None, None), np.ones(len(rows), np.bool_))]
    table += [row(swings[place] or (), rows == place) for place in largest]
    table += [row(("other", None, None), others)] if others.any() else []
    return pl.DataFrame(table, _SCHEMA, orient="row")
