"""What the cards are worth in tricks, estimated from `solved_deals`; and the Laws' scores."""

from collections.abc import Iterator
from itertools import groupby, product

from dealprints.tables.columns import FIT, HCP, SAMPLES, TRICKS
from dealprints.tables.declaration import Column, Inputs, Row, Table

_PLAYED_IN = Column("played_in", "text", "`notrump`, or `suit` for the side's longest combined suit.")
_GREATEST_SWING = 2 * 7600  # 7NT redoubled and vulnerable takes no trick, at both tables


def _estimates(name: str, meaning: str, key: tuple[Column, ...], **figures: str) -> Table:
    """Its rows come from the function of the same name in `tricks.worth`."""
    columns = [*key, SAMPLES]
    for figure, words in figures.items():
        ends = {f"{figure}_{end}": f"The {end} end of its 95% interval." for end in ("low", "high")}
        columns += [
            Column(each, "float64", text, True, "share" if figure.endswith("_rate") else None)
            for each, text in {figure: words, **ends}.items()
        ]

    def make(inputs: Inputs) -> Iterator[Row]:
        from dealprints.tricks import worth

        yield from getattr(worth, name)(worth.Sides.of(inputs.tables["solved_deals"]))

    return Table(
        name,
        meaning,
        tuple(columns),
        make,
        key=tuple(column.name for column in key),
        inputs=("solved_deals",),
        full_deck_only=True,
    )


TRICKS_BY_STRENGTH = _estimates(
    "tricks_by_strength",
    "A side's double-dummy tricks with the better declarer, by its points and fit: estimates.",
    (HCP, FIT),
    suit_tricks="Mean tricks in the fit, or in the higher of two as long.",
    notrump_tricks="Mean tricks at notrump.",
    game_rate="How often some game makes, from 0 to 1.",
    slam_rate="How often some slam makes.",
)
TOTAL_TRICKS = _estimates(
    "total_tricks",
    "The Law of Total Tricks, double dummy: estimates.",
    (Column("trumps", "int32", "The two sides' fits, added."),),
    mean_tricks="Both sides' tricks, each in its fit, added.",
    law_rate="How often tricks equal trumps, from 0 to 1.",
)
CARD_VALUES = _estimates(
    "card_values",
    "What one more of each feature adds to a side's double-dummy tricks, all else equal: a regression.",
    (
        _PLAYED_IN,
        Column("feature", "text", "An honour, a shortage outside trumps, or a card of the longest suit."),
    ),
    tricks_added="Its coefficient.",
)
EVALUATORS = _estimates(
    "evaluators",
    "How well two hands' counts, added, predict their double-dummy tricks. A line is fitted to the odd "
    "boards and judged on the even ones.",
    (Column("evaluator", "text", "A metric of filters."), _PLAYED_IN),
    tricks_per_unit="The line's slope.",
    rms_error="Its root mean square miss, in tricks.",
)


def _contract_scores(_: Inputs) -> Iterator[Row]:
    from dealprints.double_dummy.contracts import FROM_NOTRUMP_DOWN
    from dealprints.double_dummy.scoring import score

    cases = product(range(1, 8), FROM_NOTRUMP_DOWN[::-1], range(3), (False, True), range(14))
    for level, strain, doubled, vul, tricks in cases:
        yield f"{level}{strain.label}{'X' * doubled}", vul, tricks, score(level, strain, tricks, vul, doubled)


def _imp_scale(_: Inputs) -> Iterator[Row]:
    from dealprints.double_dummy.scoring import imps

    differences = range(-_GREATEST_SWING, _GREATEST_SWING + 1)
    worth = dict(zip(differences, imps(differences).tolist(), strict=True))
    runs = {value: list(run) for value, run in groupby(differences, worth.get)}
    return ((value, run[0], run[-1]) for value, run in runs.items())


CONTRACT_SCORES = Table(
    "contract_scores",
    "Every duplicate score, by Law 77.",
    (
        Column("contract", "text", "Such as 3NT, 4SX or 1CXX."),
        Column("declarer_vulnerable", "bool", "Whether the declaring side is vulnerable."),
        TRICKS,
        Column("declarer_score", "int32", "The declaring side's score."),
    ),
    _contract_scores,
    key=("contract", "declarer_vulnerable", "tricks"),
    full_deck_only=True,
)
IMP_SCALE = Table(
    "imp_scale",
    "The IMPs for a difference in points of either sign, by Law 78. Join with BETWEEN.",
    (
        Column("imps", "int32", "From -24 to 24."),
        Column("difference_from", "int32", "The least difference that gives them."),
        Column("difference_to", "int32", "The greatest."),
    ),
    _imp_scale,
    key=("imps",),
    full_deck_only=True,
)

TABLES = (TRICKS_BY_STRENGTH, TOTAL_TRICKS, CARD_VALUES, EVALUATORS, CONTRACT_SCORES, IMP_SCALE)
