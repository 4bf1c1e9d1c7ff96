"""`odds`: how often a deal passes a filter."""

from collections.abc import Iterable

from dealprints.bidding.system_file import load_system
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.conditions.tree import DEALS_TO_SOLVE, Condition
from dealprints.counting.tallies import conjuncts
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import listed
from dealprints.plumbing.tomlfile import whole_number
from dealprints.queries.answer import answer, on_first_board
from dealprints.queries.board_cycle import Setting
from dealprints.queries.question import Question, read_question
from dealprints.queries.request import MOST_DEALS, MOST_SEED
from dealprints.queries.result import Odds

_ROUGH = 1.5  # the ratio of an interval's ends


def odds(
    filter: PathLike | None = None,
    *,
    given: PathLike | None = None,
    by: str | Iterable[str] = (),
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    dealer: Seat | str | None = None,
    vul: Vulnerability | str | None = None,
    simulate: int | None = None,
    seed: int = 0,
    mean: str | Iterable[str] = (),
    n: int = DEALS_TO_SOLVE,
) -> Odds:
    """How often a deal passes a filter: its text, a file, a dealer script or a shipped name.

    The odds are among the deals that pass the filter `given` and hold each `preset`, such as
    "s=AKQ2.J54.T9.8763". Each expression in `by`, such as "s.hcp", breaks them down into rows, and each in
    `mean` is averaged over the passing deals: see `Odds`. All is exact unless counting would cost too much,
    `simulate` asks for so many random deals instead, or double-dummy results are asked for, which `n` deals
    are solved to estimate. An estimate is the same for the same `seed`. Where the dealer or the
    vulnerability matters and `dealer` or `vul` is not given, the first board that the filter allows is used.
    """
    seed = whole_number(seed, "the seed", 0, MOST_SEED)
    n = whole_number(n, "the number of deals to solve", 1, MOST_DEALS)
    if simulate is not None:
        simulate = whole_number(simulate, "the number of deals to simulate", 1, MOST_DEALS)
    question = read_question(
        filter, given=given, by=by, mean=mean, preset=preset, system=system, dealer=dealer, vul=vul
    )
    if simulate is not None and question.is_slow:
        raise InputError("double-dummy results are always estimated: give -n in place of --simulate")
    found, board = on_first_board(question, seed, n, simulate)
    if board:
        _warn_of_board(board, _opener(question.on(board), board, system) if dealer is None else None)
    if simulate is None and not question.is_slow and found.high > _ROUGH * found.low:
        warn("the filter is both too costly to count and very rare, so this estimate is a rough one")
    return found


def odds_on_first_board(condition: Condition) -> Odds:
    return answer(Question(condition))


def _opener(question: Question, board: Setting, system: PathLike) -> Seat | None:
    """The seat that the question makes open after the dealer has passed, if it does."""
    asked, bidding = set(conjuncts(question.passing)), load_system(system)
    later = (board.dealer.after(turn) for turn in (1, 2, 3))
    return next((seat for seat in later if asked >= set(conjuncts(bidding.opener(board.dealer, seat)))), None)


def _warn_of_board(board: Setting, opener: Seat | None) -> None:
    message = (
        f"these are the odds on board {board.number} (dealer {board.dealer.name.title()}, vulnerable "
        f"{board.vulnerable.label}), the first that the filter allows. "
    )
    if opener is None:
        message += "Choose with --dealer and --vul."
    else:
        seats = [board.dealer.after(turn).name.title() for turn in range((opener - board.dealer) % 4)]
        passed = f"{listed(seats, 'and')} {'are passed hands' if seats[1:] else 'is a passed hand'}"
        message += (
            f"There {passed}, too weak to open. For {opener.name.title()} to open in first seat, "
            f"add --dealer {opener.letter.lower()}."
        )
    warn(message)
