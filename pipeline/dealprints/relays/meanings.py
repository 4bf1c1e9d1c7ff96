"""What a bid shows, in the words of a convention card: `4-5 hearts, 4+ spades or any 4441`."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations, product

from dealprints.cards.holdings import Suit
from dealprints.cards.shapes import BALANCED, SEMIBALANCED, Shape, all_shapes
from dealprints.plumbing.errors import InputError, did_you_mean
from dealprints.plumbing.text import plain, quoted
from dealprints.plumbing.tomlfile import whole_number
from dealprints.relays.odds import EVERY_SHAPE, MAJORS, Shapes, at_least

NO_CAP = 13
LEAST_CAP = 4
ELSE = "else"

_ELSE_WORDS = (ELSE, "other", "others", "relay")
_KINDS = {
    "balanced": frozenset(shape for shape in all_shapes() if shape.pattern in BALANCED),
    "unbalanced": frozenset(shape for shape in all_shapes() if shape.pattern not in BALANCED),
    "semibalanced": frozenset(shape for shape in all_shapes() if shape.pattern in SEMIBALANCED),
    "any": EVERY_SHAPE,
}
_SUITS: dict[str, tuple[Suit, ...]] = {
    **{name.lower(): (suit,) for suit in Suit for name in (suit.name, suit.name[:-1], suit.letter)},
    "major": MAJORS,
    "minor": (Suit.DIAMONDS, Suit.CLUBS),
}
_SHORTAGES = {"void": "0", "singleton": "1", "doubleton": "2"}
_HINT = "Write lengths (4-5 hearts, no 4-card major), shapes (5431, 54xx, any 4441), balanced or else."

_RANGE = r"\d\d?(?: ?(?:-|to) ?\d\d?| ?\+| or (?:more|fewer|less|\d\d?))?"
_LENGTHS = rf"{'|'.join(_SHORTAGES)}|no \d\d?\+?|no|{_RANGE}"
_PACKED = r"(?!\d[cd]\d[cd])[\da-dx]{4}"  # 5d4c is two suits
_SPACED = r"(?:\d\d?|x)(?:[-=](?:\d\d?|x)){3}"
_BRACKETED = r"\(LLLL\)|L\(LLL\)|\(LLL\)L|L\(LL\)L|(?:LL|\(LL\)){2}".replace("L", r"[\dx]")
_TOKEN = re.compile(
    rf"(?P<comma>,)|(?P<or>;|or\b)|(?P<and>&|and\b)"
    rf"|(?P<any>any )?(?P<shape>{_PACKED}|{_SPACED}|{_BRACKETED})(?!\w)"
    rf"|(?P<lengths>{_LENGTHS})(?:[ -]?cards?)?(?: in)? ?(?P<suit>{'|'.join(_SUITS)})(?![a-z])"
    rf"|(?P<kind>{'|'.join(_KINDS)})\b"
)


@dataclass(frozen=True)
class Meaning:
    text: str
    shapes: Shapes | None  # None for whatever no other bid at this turn shows


def parse_meaning(text: str, max_length: int = NO_CAP) -> Meaning:
    """`or` parts alternatives. Within one, all conditions hold, and shapes in a row are a list."""
    text = " ".join(text.split())
    words = " ".join(plain(text).lower().replace("semi-", "semi").split()).removesuffix(".")
    if words in _ELSE_WORDS:
        return Meaning(text, None)
    alternatives: list[list[re.Match[str]]] = [[]]
    for token in _tokens(words):
        if token["or"]:
            alternatives.append([])
        elif not token["comma"]:
            alternatives[-1].append(token)
    if not any(alternatives):
        raise InputError(f"the bid has no meaning. {_HINT}")
    return Meaning(text, frozenset().union(*(_all_of(part, max_length) for part in alternatives if part)))


def _tokens(words: str) -> list[re.Match[str]]:
    tokens, start = [], 0
    while start < len(words):
        token = _TOKEN.match(words, start)
        if token is None:
            rest = words[start:].partition(",")[0]
            word = re.search("[a-z]{3,}", rest)
            known = [*_SUITS, *_KINDS, *_SHORTAGES, ELSE]
            hint = did_you_mean(word[0], known) if word and word[0] not in known else ""
            raise InputError(f"{quoted(rest)} is not a meaning.{hint} {_HINT}")
        tokens.append(token)
        start = token.end() + words.startswith(" ", token.end())
    return tokens


def _all_of(tokens: list[re.Match[str]], max_length: int) -> Shapes:
    conditions: list[Shapes] = []
    in_list = False
    for token in tokens:
        if token["shape"]:
            listed = conditions.pop() if in_list else frozenset()
            orders = _orders(token["shape"])
            conditions.append(listed.union(*(_matching(each, bool(token["any"])) for each in orders)))
        elif token["suit"]:
            conditions.append(_of_lengths(token["lengths"], token["suit"], max_length))
        elif token["kind"]:
            conditions.append(_KINDS[token["kind"]])
        in_list = bool(token["shape"]) or (in_list and bool(token["and"]))
    shapes = EVERY_SHAPE.intersection(*conditions)
    if not shapes or not conditions:
        written = tokens[0].string[tokens[0].start() : tokens[-1].end()]
        raise InputError(f"no shape has {quoted(written)}. Put 'or' between alternatives.")
    return shapes


def _orders(word: str) -> list[str]:
    """Lengths in brackets may stand in any order: 54(31) is 5431 or 5413."""
    parts = re.split(r"\((\w+)\)", word)
    choices = [map("".join, permutations(part)) if place % 2 else [part] for place, part in enumerate(parts)]
    return ["".join(choice) for choice in product(*choices)]


@lru_cache(maxsize=2048)
def _matching(word: str, any_order: bool) -> Shapes:
    if "x" not in word:
        shape = Shape.parse(word)
        return frozenset(Shape(*order) for order in permutations(shape)) if any_order else frozenset([shape])
    parts = re.split("[-=]", word) if len(word) > 4 else [x if x == "x" else str(int(x, 16)) for x in word]
    shapes = set(all_shapes())
    for suit, part in zip(Suit, parts, strict=True):
        if part != "x":
            shapes &= at_least(int(part), suit) - at_least(int(part) + 1, suit)
    if not shapes:
        raise InputError(f"the shape {quoted(word)} cannot have 13 cards")
    if any_order:
        patterns = {shape.pattern for shape in shapes}
        return frozenset(shape for shape in all_shapes() if shape.pattern in patterns)
    return frozenset(shapes)


@lru_cache(maxsize=2048)
def _of_lengths(words: str, suit_name: str, max_length: int) -> Shapes:
    """`5+ major` asks it of either major, and `no 4-card major` means fewer than four in each."""
    written, suits = quoted(f"{words} {suit_name}"), _SUITS[suit_name]
    numbers = [int(number) for number in re.findall(r"\d+", _SHORTAGES.get(words, words))] or [1]
    if max(numbers) > max_length:
        limit = "a hand has 13 cards" if max_length == NO_CAP else f"max_length is {max_length}"
        raise InputError(f"{written} is too long: {limit}")
    if words.startswith("no"):
        if words == "no" and len(suits) > 1:
            raise InputError(f"{written} needs a length, as in no 4-card {suit_name}")
        return EVERY_SHAPE.difference(*(at_least(numbers[0], suit) for suit in suits))
    if words.endswith(("+", "more")):
        lengths: Container[int] = range(numbers[0], max_length + 1)
    elif words.endswith(("fewer", "less")):
        lengths = range(numbers[0] + 1)
    elif " or " in words:
        lengths = numbers
    elif not (lengths := range(numbers[0], numbers[-1] + 1)):
        raise InputError(f"the range {written} runs backward")
    return frozenset(
        shape for shape in all_shapes() for suit in suits if min(shape[suit], max_length) in lengths
    )


def check_max_length(max_length: object) -> int:
    return whole_number(max_length, "max_length", LEAST_CAP, NO_CAP)
