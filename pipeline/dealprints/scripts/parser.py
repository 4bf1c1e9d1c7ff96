"""Reads the statements of a script."""

from dealprints.cards.holdings import Suit, holding_text, parse_holding
from dealprints.cards.seats import Seat
from dealprints.plumbing.source import Source, Token
from dealprints.plumbing.text import quoted
from dealprints.scripts import vocabulary as words
from dealprints.scripts.actions import ActionReader
from dealprints.scripts.expressions import SUIT_LETTERS, ExpressionReader
from dealprints.scripts.lexer import Lexer
from dealprints.scripts.syntax import Action, Node, Program

MAX_TRIES = 10**12
MAX_SEED = 2**256 - 1
MAX_BOARD = 10**6

_PREDEAL = "Write it like this: predeal north SAKT, H2 east DQ. Ranks go from the ace down, and a ten is T."


def parse(source: Source) -> Program:
    lexer = Lexer(source)
    program = Program(lexer.text, warnings=lexer.warnings)
    _StatementReader(lexer.tokens, program).read()
    if len(lexer.tokens) == 1:
        program.warnings.append(lexer.tokens[0].warning("the script is empty, so every deal passes."))
    return program


def parse_expression(text: str, program: Program) -> Node:
    """One more expression, which may use the program's names."""
    reader = ExpressionReader(Lexer(Source.pasted(text)).tokens, program.definitions)
    node = reader.expression()
    if reader.peek().kind != "end":
        raise reader.unexpected("the end", "Give one expression, such as hcp(north) + hcp(south).")
    return node


class _StatementReader(ActionReader):
    def __init__(self, tokens: list[Token], program: Program) -> None:
        super().__init__(tokens, program.definitions)
        self._program = program
        self._last_list: Token | None = None
        self._listed: list[Action] = []

    def read(self) -> None:
        alone: list[Action] = []  # as Dealer3 takes them, with no word `action`
        while (token := self.peek()).kind != "end":
            is_v2 = self._at_word(*words.V2_STATEMENTS) or (self.at(("opener",)) and self.at(words.SEATS, 1))
            if self.at(("=",), 1) and token.kind not in ("mark", "number"):
                self._definition()
            elif self.at(words.STATEMENTS) or is_v2:
                self._statement(self.take())
            elif self.at_action():
                alone += self.actions()
            elif self.at((")",)):
                raise token.error("this bracket closes none", "Remove it, or open one before it.")
            else:
                self._condition()
        if self._last_list or alone:
            self._program.actions = (*self._listed, *alone)

    def _warn(self, token: Token, message: str) -> None:
        self._program.warnings.append(token.warning(message))

    def _definition(self) -> None:
        token, definitions = self.take(), self._program.definitions
        if token.kind != "name":
            hint = "Choose another: a name is a letter, then letters, digits and _."
            raise token.error(f"{quoted(token.typed)} is a {token.kind}, so it cannot be a name", hint)
        if token.text in definitions:
            hint = f"The first is on line {definitions[token.text].first.line}. To compare, write ==."
            raise token.error(f"{quoted(token.text)} is defined twice", hint)
        self.take()
        definitions[token.text] = self.expression()

    def _statement(self, token: Token) -> None:
        program, word = self._program, token.text
        if word == "condition":
            self._condition()
        elif word == "action":
            self._action_list(token)
        elif word in ("generate", "produce"):
            count = self.whole_number(f"Write it like this: {word} 100.", MAX_TRIES)
            if count < 0:
                raise token.error(f"cannot {word} {count} deals", "Give 1 or more, or 0 for the default.")
            if (first := getattr(program, word)) and count not in (0, first):
                self._warn(token, f"only the first `{word}` counts, so it stays at {first}.")
            setattr(program, word, first or count or None)
        elif word == "dealer":
            program.dealer = self.one_of(words.SEATS, "Write it like this: dealer south.")
        elif word == "vulnerable":
            program.vulnerable = self.one_of(words.VULNERABILITIES, "Write it like this: vulnerable ew.")
        elif word == "predeal":
            self._predeal()
        elif word == "opener":  # it matters only to `opc`
            self.one_of(words.SEATS, "Write it like this: opener west.")
        elif word == "startboard":
            program.first_board = self.whole_number("Write it like this: startboard 17.", MAX_BOARD)
            if program.first_board < 1:
                raise self.previous.error("there is no such board", "Boards are numbered from 1.")
        elif word == "title":
            program.title = self.of_kind("string", 'Write it like this: title "Weak twos".').text
        elif word == "seed":
            program.seed = abs(self.whole_number("Write it like this: seed 1.", MAX_SEED))
        else:
            self._point_count(token)

    def _condition(self) -> None:
        hidden, self._program.condition = self._program.condition, self.expression()
        if hidden:
            self._warn(
                self._program.condition.first,
                f"this condition hides the one on line {hidden.first.line}, as only the last counts. "
                "To ask for both, join them with `and`.",
            )

    def _point_count(self, token: Token) -> None:
        hint = "Write it like this: pointcount 4 3 2 1, or altcount 0 3 2 1. The values go from the ace down."
        count = "hcp"
        if token.text == "altcount":
            number = self.whole_number(hint)
            if not 0 <= number <= 9:
                raise self.previous.error(f"there is no count pt{number}", "`altcount` changes pt0 to pt9.")
            count, other = f"pt{number}", list(words.POINT_COUNTS)[number]
            self._warn(token, f"this changes {count}, as was meant. Debian's dealer changes {other} instead.")
        weights: list[int] = []
        self._program.decimal_counts.discard(count)
        while self.at_number():
            if len(weights) == 13:
                raise self.peek().error("there are more values than the 13 ranks", hint)
            weights.append(self.number(hint))
            if self.previous.kind == "decimal":
                self._program.decimal_counts.add(count)
        self._program.weights[count] = tuple(weights)

    def _predeal(self) -> None:
        start = self.index - 1
        while True:
            if self.at(words.SEATS):
                seat = self.one_of(words.SEATS, _PREDEAL)
                self._predeal_cards(seat)
                while self.accept(","):
                    self._predeal_cards(seat)
            elif self.at(words.SUITS):
                self._predeal_length()
            else:
                raise self.unexpected("a seat and its cards", _PREDEAL)
            if self.peek().kind == "holding":
                raise self.unexpected("a comma between holdings", _PREDEAL)
            if not self.at(words.SEATS) and not (self.at(words.SUITS) and self.at(("==",), 4)):
                break
        self._program.predeals.append(self.tokens[start : self.index])

    def _predeal_cards(self, seat: Seat) -> None:
        token, cards = self.of_kind("holding", _PREDEAL), self._program.cards
        suit, holding = SUIT_LETTERS[token.text[0]], parse_holding(token.text[1:])
        for holder in Seat:
            if twice := holding_text(cards.get((holder, suit), 0) & holding):
                cause = f"the card {twice[0]}{suit.letter} is predealt twice"
                raise token.error(cause, f"{holder.name.title()} has it already.")
        cards[seat, suit] = cards.get((seat, suit), 0) | holding
        self._check_predeal(token, seat, suit)

    def _predeal_length(self) -> None:
        token, hint = self.peek(), "Write it like this: predeal spades(north) == 5."
        suit = self.one_of(words.SUITS, hint)
        self.expect("(", hint)
        seat = self.one_of(words.SEATS, hint)
        self.expect(")", hint)
        self.expect("==", hint)
        length = self.whole_number(hint)
        if self._program.lengths.setdefault((seat, suit), length) != length:
            raise token.error("this length is predealt twice", "Keep one of the two.")
        self._check_predeal(token, seat, suit)
        self._warn(token, "this length is predealt, as was meant. Debian's dealer ignores it.")

    def _check_predeal(self, token: Token, seat: Seat, suit: Suit) -> None:
        cards, lengths = self._program.cards, self._program.lengths
        name, hint = seat.name.title(), "Change the predeal so that some deal can meet it."

        def size(place: tuple[Seat, Suit]) -> int:
            return lengths.get(place, cards.get(place, 0).bit_count())

        if size((seat, suit)) < cards.get((seat, suit), 0).bit_count():
            raise token.error(f"{name} cannot have just {size((seat, suit))} {suit.name.lower()}", hint)
        if (held := sum(size((seat, each)) for each in Suit)) > 13:
            raise token.error(f"{name} would have {held} cards, and a hand has 13", hint)
        if (dealt := sum(size((each, suit)) for each in Seat)) > 13:
            raise token.error(f"there would be {dealt} {suit.name.lower()}, and a suit has 13", hint)

    def _action_list(self, token: Token) -> None:
        if self._last_list:
            hidden = self._last_list.line
            self._warn(token, f"these actions hide those on line {hidden}, as only the last list counts.")
        self._last_list, self._listed = token, list(self.actions())
