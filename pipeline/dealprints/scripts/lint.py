"""Warnings about a script that is legal, but probably does not mean what its author meant."""

from collections.abc import Iterator

import numpy as np

from dealprints.cards.arrays import Holdings
from dealprints.conditions.evaluate import passing
from dealprints.conditions.tree import Condition, all_of, is_slow
from dealprints.plumbing.text import quoted
from dealprints.scripts.compiler import Faults
from dealprints.scripts.syntax import COMPARISONS, Chain, HasShape, Name, Node, Program, is_test

_TRIAL_DEALS = 1 << 15


def traps(program: Program) -> Iterator[str]:
    """Those in the expressions that the script uses, or that it uses none."""
    roots = [*program.conjuncts(), *(node for action in program.actions for node in action.expressions)]
    if program.definitions and not roots:
        last, body = list(program.definitions.items())[-1]
        yield body.first.warning(f"there is no condition, so every deal passes. Write: condition {last}")
    for node in program.nodes_used(*roots):
        if isinstance(node, HasShape) and not node.shapes:
            hint = (
                "" if node.patterns[0].added else " A list starts empty: write xxxx before the first minus."
            )
            yield node.first.warning(f"no hand has {quoted(node.text)}.{hint}")
        if isinstance(node, Chain) and node.operator in COMPARISONS:
            yield from _comparison_traps(program, node)


def _comparison_traps(program: Program, node: Chain) -> Iterator[str]:
    left = node.operands[0]
    while isinstance(left, Chain) and not is_test(left) and left.first.text == "not":
        left = left.operands[0]
    if left.first.text == "not" and not isinstance(left, Chain):
        negated = left.operands[0]
        while isinstance(negated, Name):
            negated = program.definitions[negated.name]
        if not is_test(negated):
            yield left.first.warning(
                f"`not` applies to {quoted(left.operands[0].text)} alone, and gives 0 or 1. "
                "To deny the comparison, put it in brackets: not (hcp(north) > 9)."
            )
    elif len(node.operators) > 1 or (is_test(left) and _is_bare(left)):
        yield node.first.warning(
            f"{quoted(node.text)} compares the 0 or 1 of its first comparison with what follows. "
            "For a range, write two comparisons with `and` between them."
        )


def _is_bare(node: Node) -> bool:
    """Whether it is a chain with no brackets around it."""
    return isinstance(node, Chain) and node.span.start == node.operands[0].span.start


def zero_divisors(program: Program, faults: Faults, predeal: Condition, outcome: str) -> Iterator[str]:
    """The divisions that are by zero on some trial deals, or may be with the solver."""
    deals = _trial_deals(program) if faults else None
    for token, fault in faults.items():
        if deals is None or is_slow(fault) or passing(all_of([predeal, fault]), deals).any():
            yield token.warning(f"this divides by zero on some deals. {outcome}")


def _trial_deals(program: Program) -> Holdings:
    owners = np.full((4, 13), -1)
    for (seat, suit), holding in program.cards.items():
        owners[suit, (holding >> np.arange(13) & 1).astype(bool)] = seat
    free = np.repeat(np.arange(4), [13 - np.count_nonzero(owners == seat) for seat in range(4)])
    dealt = np.tile(owners, (_TRIAL_DEALS, 1, 1))
    dealt[:, owners < 0] = np.random.default_rng(0).permuted(np.tile(free, (_TRIAL_DEALS, 1)), axis=1)
    return np.stack([(dealt == seat) @ (1 << np.arange(13)) for seat in range(4)], axis=1).astype(np.uint16)
