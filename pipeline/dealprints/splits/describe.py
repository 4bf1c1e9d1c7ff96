"""A split in words, for people."""

from collections import Counter
from fractions import Fraction

from dealprints.cards.holdings import CARD_NAMES, cards_in
from dealprints.plumbing.rows import percent_text
from dealprints.plumbing.text import counted
from dealprints.splits.chances import Lie, chance_on_left
from dealprints.splits.evidence import Defender, Evidence


def fraction_text(chance: Fraction) -> str:
    return f"{chance.numerator}/{chance.denominator}"


def either_way(lies: list[Lie]) -> dict[str, Fraction]:
    """Each split with its mirror image, such as "3-1", from the most even down."""
    weights: Counter[int] = Counter()
    for lie in lies:
        weights[max(len(lie.left), len(lie.right))] += lie.weight
    cards = len(lies[0].left) + len(lies[0].right)
    return {f"{most}-{cards - most}": Fraction(weights[most], weights.total()) for most in sorted(weights)}


def heading(known: Evidence) -> str:
    """The question as it was understood."""
    missing = counted(len(known.missing), "card") if known.by_number else known.missing
    left, right = known.left, known.right
    text = f"Missing {missing}. Vacant places: {left.vacant} on the left, {right.vacant} on the right."
    return f"{text}\nThe left hand {_play(left)}; the right hand {_play(right)}." if known.has_play else text


def conclusion(known: Evidence, lies: list[Lie], digits: int | None) -> str:
    """The mirrored splits, what counting places is worth here, and last the answer."""
    left_lengths = {len(lie.left) for lie in lies}
    splits = {_split_name(name, left_lengths): chance for name, chance in either_way(lies).items()}
    width = max(len(name) + len(percent_text(chance, digits)) for name, chance in splits.items()) + 2
    paragraphs = [
        "\n".join(name + _odds(chance, digits, width - len(name)) for name, chance in splits.items())
    ]
    if known.has_play or known.missing.named or len(known.missing) == 1:
        paragraphs.append(_counting_places(known, lies))
    answers = [
        _whereabouts(CARD_NAMES[card], chance_on_left(lies, card), digits)
        for card in cards_in(known.unseen.named)
    ]
    if not answers and len(known.unseen) == 1:
        answers = [
            _whereabouts("last card" if known.has_play else "card", _last_on_left(known, lies), digits)
        ]
    if not answers:
        likeliest = " or ".join(name for name, chance in splits.items() if chance == max(splits.values()))
        answers = [f"the likeliest split is {likeliest}, {_odds(max(splits.values()), digits)}"]
    return "\n\n".join([*paragraphs, "So " + ";\nand ".join(answers) + "."])


def _counting_places(known: Evidence, lies: list[Lie]) -> str:
    left, right, unseen = known.left, known.right, known.unseen
    places = left.vacant - len(left.played), right.vacant - len(right.played)
    count = f"{places[0]} to {places[1]}"
    if not unseen:
        return "Every card has been seen."
    if left.showed_out or right.showed_out:
        return (
            f"There is no need to count places: the {'left' if left.showed_out else 'right'} hand showed out."
        )
    if not known.has_play:
        return f"No card of the suit has been played, so any one card lies by the vacant places, {count}."
    if len(unseen) > 1:
        reason = f"that needs every other card of the suit to have been seen, and {unseen} are still unseen"
    elif (chance := _last_on_left(known, lies)) == Fraction(places[0], sum(places)):
        return f"Every other card has been seen, so counting places applies: {count}."
    elif chance in (0, 1):
        reason = f"the {'right' if chance else 'left'} hand would have played the last card sooner"
    else:
        reason = "a hand that also held the last card had a choice of plays (restricted choice)"
    return f"Counting places ({count}) does not apply:\n{reason}."


def _last_on_left(known: Evidence, lies: list[Lie]) -> Fraction:
    """The chance that the one unseen card is on the left."""
    on_left = sum(lie.weight for lie in lies if lie.left != known.left.played)
    return Fraction(on_left, sum(lie.weight for lie in lies))


def _whereabouts(card: str, on_left: Fraction, digits: int | None) -> str:
    if on_left in (0, 1):
        return f"the {card} is with the {'left' if on_left else 'right'} hand {_odds(Fraction(1), digits)}"
    left, right = _odds(on_left, digits), _odds(1 - on_left, digits)
    return f"the {card} is with the left hand {left}, with the right hand {right}"


def _play(hand: Defender) -> str:
    if not hand.played:
        return "showed out at once" if hand.showed_out else "has not played"
    return f"played {hand.played}" + (", then showed out" if hand.showed_out else "")


def _split_name(split: str, left_lengths: set[int]) -> str:
    """It says "either way" only if the longer holding can be on either side."""
    longer, shorter = map(int, split.split("-"))
    return f"{split} either way" if longer != shorter and {longer, shorter} <= left_lengths else split


def _odds(chance: Fraction, digits: int | None, width: int = 0) -> str:
    return f"{percent_text(chance, digits):>{width}} ({fraction_text(chance)})"
