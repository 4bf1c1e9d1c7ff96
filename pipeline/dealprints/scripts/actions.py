"""Reads the actions of a script: `dealer`'s own, and those of DealerV2 and Dealer3."""

from collections.abc import Iterator, Mapping
from math import prod

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat
from dealprints.plumbing.source import Token
from dealprints.scripts import vocabulary as words
from dealprints.scripts.expressions import ExpressionReader
from dealprints.scripts.syntax import Action, Measure, Node

MAX_ACTIONS = 1_000
MAX_CELLS = 2_000_000  # of all frequency tables

_ACTIONS = (*words.PRINTING, *words.STATISTICS, *words.V2_ACTIONS)
_HANDS = {
    **{name: (seat,) for name, seat in words.SEATS.items()},
    **{name: (seat, seat.partner) for name, seat in words.SIDES.items()},
    "deal": tuple(Seat),
}
_USAGE = {
    **dict.fromkeys(("printoneline", "printcompact"), "hcp(north)"),
    **dict.fromkeys(("csvrpt", "printrpt"), '"points", hcp(north), NS, trix(south)'),
    "print": "east, west",
    "printes": '"points ", hcp(north), \\n',
    "printside": "NS",
    "evalcontract": "NS, z3N, nv",
}
_SEEN_FROM = {"ns": Seat.SOUTH, "ew": Seat.WEST}  # the declarer in DealerV2, and the hand on the left


class ActionReader(ExpressionReader):
    def __init__(self, tokens: list[Token], definitions: Mapping[str, Node]) -> None:
        super().__init__(tokens, definitions)
        self._actions = self._cells = 0

    def at_action(self) -> bool:
        return self._at_word(*_ACTIONS) and not self.at(("=",), 1)

    def _at_word(self, *texts: str) -> bool:
        return self.at(texts) and self.peek().text not in self._definitions

    def actions(self) -> Iterator[Action]:
        while self.at_action():
            self._actions += 1
            if self._actions > MAX_ACTIONS:
                cause = f"there are more actions than the limit of {MAX_ACTIONS:,}"
                raise self.peek().error(cause, "One `frequency` can take the place of many averages.")
            yield self._action(self.take().text)
            if not self.accept(","):
                break

    def _action(self, name: str) -> Action:
        if name in ("average", "frequency", "bktfreq"):
            label = self.take().text if self.peek().kind == "string" else None
            if name == "average":
                return Action(name, (self.expression(),), label)
            return self._frequency(label, bucketed=name == "bktfreq")
        if name == "printns":
            return Action("printside", seats=(Seat.SOUTH, Seat.NORTH))
        optional = name in ("printoneline", "printcompact", "evalcontract")
        if name not in _USAGE or (optional and not self.at(("(",))):
            return Action(name)
        hint = f"Write it like this: {name}({_USAGE[name]})."
        self.expect("(", hint)
        action = self._in_brackets(name, hint)
        self.expect(")", hint)
        return action

    def _in_brackets(self, name: str, hint: str) -> Action:
        if name in ("printoneline", "printcompact"):
            return Action(name, (self.expression(),))
        if name == "printside":
            seat = self.one_of(_SEEN_FROM, hint)
            return Action(name, seats=(seat, seat.partner))
        if name == "evalcontract":
            seat = self.one_of(_SEEN_FROM, hint)
            self.expect(",", hint)
            contract = self.contract(hint)
            self.expect(",", hint)
            vulnerable = self.is_vulnerable(hint)
            return Action(name, seats=(seat,), contract=contract._replace(vulnerable=vulnerable))
        seats: set[Seat] = set()
        items: list[Node | str | Seat] = []
        while not (seats or items) or self.accept(","):
            if name == "print":
                seats.add(self.one_of(words.SEATS, hint))
            elif name == "printes":
                items.append(self.take().text if self.peek().kind == "string" else self.expression())
            else:
                items += ["," if items else " ", *self._report_item(hint)]
        if name in ("csvrpt", "printrpt"):
            return Action("printes", (*items, "\n"))
        return Action(name, tuple(items), seats=tuple(sorted(seats)))

    def _report_item(self, hint: str) -> list[Node | str | Seat]:
        start = self.index
        if self.peek().kind == "string":
            return ["'{}'".format(self.take().text.replace("'", "''"))]
        if self._at_word(*_HANDS):
            return list(self.one_of(_HANDS, hint))
        if not self._at_word("trix"):
            return [self.expression()]
        self.take()
        self.expect("(", hint)
        seats = self.one_of(_HANDS, hint)
        self.expect(")", hint)
        items: list[Node | str | Seat] = []
        for seat in seats:
            for trumps in (*reversed(Suit), None):
                items += [",", self._node(Measure, start, [], "trick", seat, trumps)]
        return items[1:]

    def _frequency(self, label: str | None, bucketed: bool) -> Action:
        example = "bktfreq (cccc(north), 10.0, 20.0, 0.5)" if bucketed else "frequency (hcp(north), 10, 20)"
        hint = f"Write it like this: {example}. The bounds are plain numbers."
        self.expect("(", hint)
        items: list[Node] = []
        ranges: list[range] = []
        while not items or (len(items) == 1 and self.accept(",")):
            items.append(self.expression())
            token, low, high = self.peek(1), self._next_number(hint), self._next_number(hint)
            if low > high:
                raise token.error("this range runs backward", f"Write {high}, {low}.")
            if (size := self._next_number(hint) if bucketed else 1) < 1:
                raise self.previous.error("a bucket needs a size above 0", hint)
            ranges.append(range(low, high + 1, size))
        self._cells += prod(map(len, ranges))
        if self._cells > MAX_CELLS:
            cause = f"the frequency tables have more than the limit of {MAX_CELLS:,} cells"
            raise token.error(cause, "Narrow the range, or divide the expression.")
        self.expect(")", hint)
        return Action("frequency", tuple(items), label, tuple(ranges))

    def _next_number(self, hint: str) -> int:
        self.expect(",", hint)
        return self.number(hint)
