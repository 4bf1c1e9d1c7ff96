"""What a bid shows, in the words of a convention card: `4-5 hearts, 4+ spades or any 4441`."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

from dealprints.cards.holdings import Suit
from dealprints.cards.shapes import Shape, all_shapes
from dealprints.errors import InputError, did_you_mean
from dealprints.relays.odds import EVERY_SHAPE, Shapes, at_least
from dealprints.text import plain, quoted

NO_CAP = 13
LEAST_CAP = 4
ELSE = "else"

_ELSE_WORDS = (ELSE, "other", "others", "relay")
_PATTERNS = {"balanced": "4333 4432 5332", "semibalanced": "4333 4432 5332 5422 6322"}
_SUITS = {name: suit for suit in Suit for name in (suit.name.lower(), suit.name.lower()[:-1])}
_SUITS |= {suit.letter.lower(): suit for suit in Suit}
_HINT = "Write lengths (4-5 hearts, 6+ spades), shapes (5431, 54xx, any 4441), balanced or else."

_LENGTHS = r"no|\d\d?(?: ?(?:-|to) ?\d\d?| ?\+| or (?:more|fewer|less|\d\d?))?"
_SHAPE = r"[\da-dx]{4}|(?:\d\d?|x)(?:[-=](?:\d\d?|x)){3}"
_TOKEN = re.compile(
    rf"(?P<comma>,)|(?P<or>;|or\b)|(?P<and>&|and\b)"
    rf"|(?P<any>any )?(?P<shape>{_SHAPE})\b"
    rf"|(?P<lengths>{_LENGTHS}) ?(?P<suit>{'|'.join(_SUITS)})\b"
    rf"|(?P<word>{'|'.join(_PATTERNS)}|any)\b"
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
            known = [*_SUITS, *_PATTERNS, ELSE]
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
            conditions.append(listed | _matching(token["shape"], any_order=bool(token["any"])))
        elif token["suit"]:
            conditions.append(_of_lengths(token["lengths"], _SUITS[token["suit"]], max_length))
        elif token["word"]:
            patterns = _PATTERNS.get(token["word"], "xxxx").split()
            conditions.append(frozenset().union(*(_matching(each, any_order=True) for each in patterns)))
        in_list = bool(token["shape"]) or (in_list and bool(token["and"]))
    shapes = EVERY_SHAPE.intersection(*conditions)
    if not shapes or not conditions:
        written = tokens[0].string[tokens[0].start() : tokens[-1].end()]
        raise InputError(f"no shape has {quoted(written)}. Put 'or' between alternatives.")
    return shapes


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
def _of_lengths(words: str, suit: Suit, max_length: int) -> Shapes:
    written = quoted(f"{words} {suit.name.lower()}")
    numbers = [int(number) for number in re.findall(r"\d+", words)] or [0]
    if max(numbers) > max_length:
        limit = "a hand has 13 cards" if max_length == NO_CAP else f"max_length is {max_length}"
        raise InputError(f"{written} is too long: {limit}")
    if words.endswith(("+", "more")):
        lengths: Container[int] = range(numbers[0], max_length + 1)
    elif words.endswith(("fewer", "less")):
        lengths = range(numbers[0] + 1)
    elif " or " in words:
        lengths = numbers
    elif not (lengths := range(numbers[0], numbers[-1] + 1)):
        raise InputError(f"the range {written} runs backward")
    return frozenset(shape for shape in all_shapes() if min(shape[suit], max_length) in lengths)


def check_max_length(max_length: object) -> int:
    if type(max_length) is not int or not LEAST_CAP <= max_length <= NO_CAP:
        raise InputError(
            f"the longest length must be a number from {LEAST_CAP} to {NO_CAP}, not {quoted(str(max_length))}"
        )
    return max_length
