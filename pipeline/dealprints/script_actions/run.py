"""Carries out a script's actions as `dealer` would, but by drawing passing deals and by counting."""

import os
import re
import secrets
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cached_property

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.arithmetic import truth
from dealprints.conditions.evaluate import passing, sum_values
from dealprints.conditions.tree import Linear, is_slow
from dealprints.double_dummy.dds import load_solver
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.source import Source, Token
from dealprints.plumbing.tomlfile import whole_number
from dealprints.queries.answer import answer
from dealprints.queries.question import Question
from dealprints.queries.request import MOST_DEALS, MOST_SEED
from dealprints.queries.spreads import Spread
from dealprints.sampling.estimate import tally_rows
from dealprints.script_actions.layouts import Heading, Numbers, deals_text, hand_pages
from dealprints.script_actions.producing import Producer
from dealprints.script_actions.statistics import Quantity, over_all_deals, quantities, quantity, report
from dealprints.scripts.compiler import Faults
from dealprints.scripts.load import SUFFIX, Script, load_script
from dealprints.scripts.syntax import Action
from dealprints.scripts.vocabulary import STATISTICS

_GENERATE, _PRODUCE = 10_000_000, 40  # dealer's defaults
_FILE_NAME = re.compile(rf".*\{SUFFIX}|[\w./\\:-]+\.[a-z]\w*", re.IGNORECASE)
_BATCH, _BATCH_TO_SOLVE, _BATCH_BYTES = 1 << 15, 16, 1 << 24
_TOO_FEW = 20  # passing tries, for frequencies to say much
# An estimate takes about as many deals as dealer would have found, within these bounds.
_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLED_TO_SOLVE = 10_000, 100_000, 200


@dataclass(frozen=True)
class _Step:
    """An action, with what its expressions come to."""

    action: Action
    numbers: list[Linear]
    faults: list[Faults]

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities(self.action, self.numbers) if self.action.name in STATISTICS else []

    @property
    def is_slow(self) -> bool:
        return any(is_slow(number) for each in (quantity(*self.numbers), *self.quantities) for number in each)


def run(
    script: PathLike,
    *,
    produce: int | None = None,
    generate: int | None = None,
    seed: int | None = None,
    exact: bool = False,
    closing_lines: bool = True,
) -> str:
    """What the program `dealer` would print for a script: a file, or its text.

    `produce`, `generate` and `seed` win over the script's own. A `produce` given here is met however rare the
    deals. A script's own is too, unless it asks for as many as it generates, or sets `generate` and prints
    no deals: then `generate` ends the run.
    With `exact`, or with only statistics and no `produce`, averages and frequencies are counted over all
    passing deals, frequencies as expected among `generate` tries; an estimate is marked as one.
    """
    if not isinstance(script, str | os.PathLike):
        raise InputError(f"a script is text or a path, not {type(script).__name__}")
    if not isinstance(script, str) or os.path.isfile(script) or _FILE_NAME.fullmatch(script):
        loaded = load_script(script)
    else:
        loaded = Script(Source.pasted(script))
    pieces = ScriptRun(loaded, produce, generate, seed, exact).output(closing_lines=closing_lines)
    return b"".join(pieces).decode()


class ScriptRun:
    """One run of a script. `produce` is None if it needs no deals of its own."""

    def __init__(
        self, script: Script, produce: int | None, generate: int | None, seed: int | None, exact: bool
    ) -> None:
        program, self._script = script.program, script
        insisted = whole_number(produce or 0, "the number of deals to produce", 0, MOST_DEALS)
        produce = insisted or program.produce
        tries = (
            whole_number(generate or 0, "the number of deals to generate", 0, MOST_DEALS) or program.generate
        )
        self._generate = tries or _GENERATE
        seed = program.seed if seed is None else whole_number(seed, "the seed", 0, MOST_SEED)
        self._seed = secrets.randbits(128) if seed is None else seed
        self._seed_is_secret = seed is None  # from which anyone who saw one board could deal them all
        prints = any(action.name not in STATISTICS for action in program.actions)
        self._patient = exact
        self._exact = exact or not (prints or produce)
        self.produce = (produce or _PRODUCE) if prints or not self._exact else None
        # Whoever prints a few of many tries wants the deals. Otherwise how many pass is part of the answer.
        few = (self.produce or 0) < self._generate
        self._however_rare = bool(insisted) or (few and (prints or not tries))
        self._condition = script.filter.condition
        self._steps, remarks = [], list(script.filter.warnings)
        for action in program.actions:
            values, more = script.values(*action.expressions)
            self._steps.append(
                _Step(action, [each.number for each in values], [each.faults for each in values])
            )
            remarks += more
        for message in dict.fromkeys(remarks):
            warn(message)
        self._slow = is_slow(self._condition) or any(step.is_slow for step in self._steps)
        if self._slow:
            load_solver()
        self._spreads = {each: Spread(Counter()) for step in self._steps for each in step.quantities}

    def output(
        self, *, closing_lines: bool = True, pbn: bool = True, advance: Callable[[int], None] | None = None
    ) -> Iterator[bytes]:
        """The text, a piece at a time. `advance` is told of the deals produced."""
        started, dealt = time.perf_counter(), [np.empty((0, 4, 4), np.uint16)]
        generated, produced = self._generate, 0
        if self.produce:
            producer = Producer(self._script.filter, self.produce, self._generate, self._seed)
            produced = yield from self._deals(producer, pbn, dealt, advance)
            generated = producer.generated
            pbn_deals = produced * sum(step.action.name == "printpbn" for step in self._steps)
            if closing_lines and pbn and pbn_deals % 2:
                warn("Debian's dealer has no closing lines after an odd number of PBN deals: add -v.")
        expected = None
        if self._exact and (self._spreads or not self.produce):
            expected = self._over_all_deals()
            if 0 < expected < _TOO_FEW and any(step.action.name == "frequency" for step in self._steps):
                passes = f"only {float(expected):.2g} of {self._generate:,} tries would pass"
                warn(f"{passes}, so frequencies in whole numbers say little: raise -g")
        for step in self._steps:
            if step.action.name == "print":
                yield from hand_pages(
                    step.action.seats, np.concatenate(dealt), self._script.program.first_board
                )
            elif step.quantities:
                yield report(step.action, step.quantities, self._spreads, expected).encode()
        if closing_lines:
            title = self._script.program.title
            lines = (
                *([title] if title else []),
                f"Generated {generated} hands",
                f"Produced {produced if self.produce else round(expected or 0)} hands",
                f"Initial random seed {self._seed}",
                f"Time needed {time.perf_counter() - started:8.3f} sec",
            )
            yield "".join(f"{line}\n" for line in lines).encode()

    def _deals(
        self, producer: Producer, pbn: bool, dealt: list[Holdings], advance: Callable[[int], None] | None
    ) -> Generator[bytes, None, int]:
        """What is printed of each deal, and at the end how many there were."""
        program = self._script.program
        names = [step.action.name for step in self._steps]
        hidden = (*STATISTICS, "print", *(() if pbn else ("printpbn",)))
        printing = [step for step in self._steps if step.action.name not in hidden]
        tallying = [] if self._exact else [step for step in self._steps if step.quantities]
        source = f"file {self._script.filter.script or '(null)'}"
        source += "" if self._seed_is_secret else f", seed {self._seed}"
        event = program.title or f"Hand simulated by dealprints with {source}"
        heading = Heading(event, f"{date.today():%Y.%m.%d}", program.dealer, program.vulnerable)
        items = (item for step in printing for item in step.action.items)
        width = (len(event) + 400) * len(printing) + sum(
            len(item) if isinstance(item, str) else 20 for item in items
        )
        batch = _BATCH_TO_SOLVE if self._slow else max(1, min(_BATCH, _BATCH_BYTES // (width + 1)))
        produced = 0
        for holdings in (producer.however_rare if self._however_rare else producer.among_the_tries)(batch):
            if len(holdings):
                self._tally(tallying, holdings)
                _check_divisors(printing, holdings)
                shown = [(step.action, _values(step.numbers, holdings)) for step in printing]
                yield deals_text(shown, holdings, program.first_board + produced, heading)
            if "print" in names:
                dealt.append(holdings)
            if advance:
                advance(len(holdings))
            produced += len(holdings)
        return produced

    def _tally(self, steps: list[_Step], holdings: Holdings) -> None:
        _check_divisors(steps, holdings)
        for each in dict.fromkeys(each for step in steps for each in step.quantities):
            self._spreads[each].deals.update(tally_rows(holdings, each))

    def _over_all_deals(self) -> Fraction:
        """Count each statistic or, failing that, estimate it. Gives how many of the tries would pass."""
        to_solve = min(_SAMPLED_TO_SOLVE, self._generate)
        odds = answer(Question(self._condition, self._script.filter.predeal), seed=self._seed, solve=to_solve)
        expected = self._generate * Fraction(odds.probability)
        if not odds.exact:
            warn("the condition is too costly to count, so how many deals pass is an estimate")
        if not expected:
            return expected
        faults = {
            quantity(truth(deals)): token
            for step in self._steps
            for each in (step.faults if step.quantities else ())
            for token, deals in each.items()
        }
        self._spreads = over_all_deals(
            self._condition,
            [*faults, *self._spreads],
            countable=odds.exact,
            patient=self._patient,
            deals=to_solve if self._slow else min(max(round(expected), _FEWEST_SAMPLED), _MOST_SAMPLED),
            seed=self._seed,
        )
        for fault, token in faults.items():
            if any(fault[0].label(value) for (value,) in self._spreads[fault].deals):
                raise _zero_divisor(token)
        return expected


def _values(numbers: list[Linear], holdings: Holdings) -> list[Numbers]:
    return [sum_values(number.terms, holdings) + number.constant for number in numbers]


def _check_divisors(steps: list[_Step], holdings: Holdings) -> None:
    for faults in (faults for step in steps for faults in step.faults):
        for token, deals in faults.items():
            if passing(deals, holdings).any():
                raise _zero_divisor(token)


def _zero_divisor(token: Token) -> InputError:
    hint = "Test the divisor first: divisor != 0 ? value / divisor : 0."
    return token.error("this divides by zero on a deal that passes", hint)
