"""A filter read back in plain words."""

from collections.abc import Iterator
from fractions import Fraction

from dealprints.cards.seats import Seat
from dealprints.conditions.ranges import Range
from dealprints.conditions.tree import Filter
from dealprints.double_dummy.contracts import Strain
from dealprints.filters.metrics import BY_NAME, Scope
from dealprints.filters.syntax import (
    ALL_SUITS,
    Alternatives,
    And,
    Attribute,
    Clause,
    Definition,
    Expression,
    Extreme,
    Node,
    Not,
    NumberTest,
    Or,
    Parsed,
    Some,
    Use,
    ValueTest,
    open_choices,
)
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import listed, printable
from dealprints.queries.load import LoadedFilter, Loader, load_filter

_AMOUNTS = {"<": "fewer than {}", "<=": "at most {}", ">": "more than {}", ">=": "at least {}"}
_RELATIONS = {**_AMOUNTS, "<": "less than {}", "=": "{}", "<>": "not {}"}
_SAME = {"seat": "that player", "side": "that side", "suit": "that suit"}


def describe(source: Filter | PathLike | None, *, system: PathLike = "standard") -> list[str]:
    """The filter in plain words: a sentence for each statement, and one to name a system that it uses."""
    loaded = load_filter(source, system=system, records=True)
    lines = _statements(loaded)
    for name, part in {use.name: part for use, part in loaded.parts.items()}.items():
        lines += [f"'{name}' asks this:", *(f"  {line}" for line in _statements(part))]
    if loaded.loader.has_system:
        lines.append(system_in_words(loaded.loader))
    return [printable(line) for line in lines]


def system_in_words(loader: Loader) -> str:
    ours, theirs = loader.names
    if theirs == ours:
        return f"Calls are those of the system '{ours}'."
    return f"North-South bid by the system '{ours}', and East-West by '{theirs}'."


def _statements(loaded: LoadedFilter) -> list[str]:
    if not isinstance(loaded.written, Parsed):
        from dealprints.scripts.describe import describe as describe_script

        return describe_script(loaded.written)
    lines = [sentence for _, sentence in sentences(loaded.written)]
    return lines + ["Every deal passes."] * all(clause.accepts for clause in loaded.written.clauses)


def sentences(parsed: Parsed) -> Iterator[tuple[Clause | Definition, str]]:
    escaped = False
    for statement in parsed.statements:
        words = in_words(statement.body)
        if isinstance(statement, Definition):
            yield statement, f"A hand is '{statement.name}' if {words}."
        elif statement.accepts:
            yield statement, f"If {words}, the deal passes at once."
            escaped = True
        else:
            yield statement, f"Otherwise: {words}." if escaped else f"{words[0].upper()}{words[1:]}."


def number_in_words(expression: Expression) -> str:
    """Of one that leaves no seat or suit to choose."""
    return _Phrasing(every=False).sum(expression)


def in_words(node: Node, nested: bool = False) -> str:
    match node:
        case And(parts) | Or(parts):
            text = (", and " if isinstance(node, And) else ", or ").join(
                in_words(part, True) for part in parts
            )
        case Not(part):
            text = f"it is not true that {in_words(part, isinstance(part, And | Or))}"
        case Some(name, suits, body):
            text = f"for some suit {name} among {listed(map(_suit_name, suits), 'and')}, {in_words(body)}"
        case Use(name):
            return f"the deal passes '{name}'"
        case _:
            return _Phrasing(every=node.quantifier == "every").sentence(node)
    return f"({text})" if nested else text


def _suit_name(suit: int) -> str:
    return Strain(suit).name.lower()


def _option(choice: Alternatives, option: int) -> str:
    if choice.of == "suit":
        return _suit_name(option)
    seats = [Seat(option), Seat(option).partner] if choice.of == "side" else [Seat(option)]
    return "-".join(seat.name.title() for seat in seats)


def _number(number: Fraction) -> str:
    return f"{float(number):.3f}".rstrip("0").rstrip(".")


def _ranges(ranges: tuple[Range, ...]) -> str:
    return listed(
        _number(low) if low == high else f"{_number(low)} to {_number(high)}" for low, high in ranges
    )


def _partners(expression: Expression) -> str | None:
    """The players, if the expression adds up one quantity over several of them."""
    attributes = expression.attributes
    if not expression.is_sum or not attributes or attributes[0].metric.solved:
        return None
    seats = [attribute.seats[0] for attribute in attributes if len(attribute.seats) == 1]
    plain_sum = not expression.constant and all(factor == 1 for factor, _ in expression.multiples)
    alike = (
        len({(each.metric, each.suits) for each in attributes}) == 1 and not attributes[0].metric.yes_or_no
    )
    if plain_sum and alike and attributes[0].metric.of_shape is None and len(set(seats)) == len(attributes):
        return listed((seat.name.title() for seat in seats), "and")
    return None


class _Phrasing:
    """One comparison. A lone attribute names its choices in place; a sum announces them first."""

    def __init__(self, *, every: bool) -> None:
        self._every = every
        self._announced: dict[Alternatives, str] = {}

    def sentence(self, node: NumberTest | ValueTest) -> str:
        if isinstance(node, ValueTest):
            return self._match(node)
        alone, right = node.left.lone_attribute, node.right
        if isinstance(right, Expression) and not right.multiples:
            right = (Range(right.constant, right.constant),)
        if alone and isinstance(right, tuple) and alone.metric.scope not in (Scope.DEAL, Scope.RECORD):
            if not alone.metric.yes_or_no:
                return f"{self._who(alone)} has {self._amount(alone, node.operator, right)}"
            if node.operator in ("=", "<>") and _ranges(right) in ("0", "1"):
                return self._kind(alone, (node.operator == "=") == (right[0].low == 1))
        if isinstance(right, tuple) and (partners := _partners(node.left)):
            amount = self._amount(node.left.attributes[0], node.operator, right)
            return f"{partners} have {amount} between them"
        opening = self._announce(open_choices(node.attributes))
        other = _ranges(right) if isinstance(right, tuple) else self.sum(right)
        return f"{opening}{self.sum(node.left)} is {_RELATIONS[node.operator].format(other)}"

    def _announce(self, several: tuple[Alternatives, ...]) -> str:
        phrases = []
        for choice in several:
            alike = [each for each in several if each.of == choice.of]
            label = f"{choice.of} {alike.index(choice) + 1}" if len(alike) > 1 else ""
            self._announced[choice] = label or _SAME[choice.of]
            options = listed((_option(choice, option) for option in choice.options), "and")
            phrases.append(
                f"{'each' if self._every else 'at least one'} of {options}{f' ({label})' * bool(label)}"
            )
        return f"for {listed(phrases, 'and')}, " if phrases else ""

    def _chosen(self, choice: Alternatives) -> str:
        if choice in self._announced:
            return self._announced[choice]
        options = [_option(choice, option) for option in choice.options]
        if len(options) == 4:
            return f"{'every' if self._every else 'some'} {'suit' if choice.of == 'suit' else 'player'}"
        return f"each of {listed(options, 'and')}" if self._every and options[1:] else listed(options)

    def _who(self, attribute: Attribute) -> str:
        return self._chosen(attribute.seat_choice) if attribute.seat_choice else "it"

    def _where(self, attribute: Attribute) -> str:
        if isinstance(attribute.suits, str):
            return f" in suit {attribute.suits}"
        if attribute.suit_choice:
            return f" in {self._chosen(attribute.suit_choice)}"
        if attribute.suits == ALL_SUITS:
            return ""
        suits = listed(map(_suit_name, attribute.suits), "and")
        if len(attribute.suits) == 1:
            return f" in {suits}"
        return f" among {suits}" if attribute.metric.scope is Scope.SIDE else f" in {suits} together"

    def _things(self, attribute: Attribute) -> str:
        """What is counted: `losers in hearts`, and `hearts` for `cards in hearts`."""
        if attribute.metric.trumps and not attribute.metric.solved:
            return f"{attribute.metric.words} for{self._where(attribute).removeprefix(' in')}"
        one_suit = isinstance(attribute.suits, tuple) and len(attribute.suits) == 1
        if one_suit and (attribute.metric.words == "cards" or attribute.metric is BY_NAME["fit"]):
            return self._where(attribute).removeprefix(" in ")
        return attribute.metric.words + self._where(attribute)

    def _amount(self, attribute: Attribute, operator: str, ranges: tuple[Range, ...]) -> str:
        amount, things = _ranges(ranges), self._things(attribute)
        if amount == "1":
            things = _singular(things)
        if operator == "<>":
            return f"other than {amount} {things}"
        if operator == "=" and amount == "0":
            return f"no {things}"
        exactly = "exactly {}" if len(ranges) == 1 and ranges[0].low == ranges[0].high else "{}"
        return f"{_AMOUNTS.get(operator, exactly).format(amount)} {things}"

    def _kind(self, attribute: Attribute, truth: bool) -> str:
        metric = attribute.metric
        kind = f"'{metric.name}'" if isinstance(metric, Definition) else metric.words
        return f"{self._who(attribute)} is {'' if truth else 'not '}{kind}{self._where(attribute)}"

    def sum(self, expression: Expression) -> str:
        parts = [
            (factor, f"{_number(abs(factor))} times " * (abs(factor) != 1) + self._quantity(attribute))
            for factor, attribute in expression.multiples
        ]
        if expression.constant or not parts:
            parts.append((expression.constant, _number(abs(expression.constant))))
        return " ".join(f"{'minus' if sign < 0 else 'plus'} {text}" for sign, text in parts).removeprefix(
            "plus "
        )

    def _quantity(self, attribute: Attribute | Extreme) -> str:
        if isinstance(attribute, Extreme):
            which = "greatest" if attribute.name == "max" else "least"
            return f"the {which} of ({listed(map(self.sum, attribute.operands), 'and')})"
        if attribute.metric.yes_or_no:
            return f"(1 if {self._kind(attribute, True)})"
        if attribute.metric.scope in (Scope.DEAL, Scope.RECORD):
            return f"the {attribute.metric.words}"
        owner = f"{self._who(attribute)}'s" if attribute.seats else "its"
        things = self._things(attribute)
        return f"{owner} {'count' if 'points' in things else 'number'} of {things}"

    def _match(self, node: ValueTest) -> str:
        metric, attribute = node.metric, node.attribute
        says = metric.says if node.values[1:] else metric.idioms.get(node.values[0], metric.says)
        return says[node.operator == "<>"].format(
            who=self._who(attribute),
            words=metric.words,
            values=metric.show(node.values),
            where=self._where(attribute),
        )


def _singular(things: str) -> str:
    """`losers in hearts` as `loser in hearts`: the noun is the first word that ends in s."""
    words = things.split()
    place = next((place for place, word in enumerate(words) if word.endswith("s")), 0)
    return " ".join([*words[:place], words[place].removesuffix("s"), *words[place + 1 :]])
