"""`odds`: how often a deal passes a filter."""

from collections.abc import Iterable
from dataclasses import replace

from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.tomlfile import whole_number
from dealprints.queries.answer import answer
from dealprints.queries.board_cycle import boards_in_words
from dealprints.queries.headline import headline
from dealprints.queries.load import load_filter
from dealprints.queries.question import read_question
from dealprints.queries.request import MOST_DEALS, MOST_SEED, as_list
from dealprints.queries.result import Odds

_ROUGH = 1.5  # the ratio of an interval's ends


def odds(
    filter: PathLike | None = None,
    *,
    given: PathLike | None = None,
    by: str | Iterable[str] = (),
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    dealer: Seat | SeatName | None = None,
    vul: Vulnerability | VulnerabilityName | None = None,
    simulate: int | None = None,
    seed: int | None = None,
    mean: str | Iterable[str] = (),
    n: int | None = None,
    opponents: PathLike | None = None,
    library: PathLike | None = None,
) -> Odds:
    """How often a deal passes a filter: its text, a file, a dealer script or a shipped name.

    The odds are among the deals that pass the filter `given` and hold each `preset`, such as
    "s=AKQ2.J54.T9.8763". Each expression in `by`, such as "s.hcp", breaks them down into rows, and each in
    `mean` is averaged over the passing deals: see `Odds`. Unless `dealer` and `vul` fix them, the answer is
    the average over the boards that the filter allows. East-West bid by `opponents`, if that is given.

    All is exact unless counting would cost too much, `simulate` asks for so many random deals instead, or
    double-dummy results are asked for. With neither `n` nor `seed`, those come from a `library` of solved
    deals (ours, or a .zrd, GIB or Parquet file) if 500 of its deals have an image that passes. Otherwise `n`
    (1,000) new deals are solved. An estimate is the same for the same `seed` (0).
    """
    seed = None if seed is None else whole_number(seed, "the seed", 0, MOST_SEED)
    n = None if n is None else whole_number(n, "the number of deals to solve", 1, MOST_DEALS)
    if simulate is not None:
        simulate = whole_number(simulate, "the number of deals to simulate", 1, MOST_DEALS)
    loaded, givens = (load_filter(each, system=system, opponents=opponents) for each in (filter, given))
    presets = as_list(preset)
    question = read_question(
        loaded, given=givens, by=by, mean=mean, preset=presets, system=system, opponents=opponents,
        dealer=dealer, vul=vul,
    ).where_allowed()  # fmt: skip
    if simulate is not None and question.is_slow:
        raise InputError("double-dummy results are always estimated: give -n in place of --simulate")
    found = answer(question, seed=seed, solve=n, library=library, simulate=simulate)
    if simulate is None and not question.is_slow and found.high > _ROUGH * found.low:
        warn("the filter is both too costly to count and very rare, so this estimate is a rough one")
    texts = [each.text for each in (*question.groupings, *question.means)]
    board = boards_in_words(question.boards, question.parts)
    return replace(found, question=headline(loaded, given=givens, presets=presets, by=texts, board=board))
