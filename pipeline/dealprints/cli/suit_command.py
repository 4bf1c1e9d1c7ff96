from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dealprints.cli.rows import DigitsOption, FormatOption, RowFormat, print_rows
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.rows import Columns, percent_text
from dealprints.plumbing.text import counted

if TYPE_CHECKING:
    from dealprints.combinations.lines import Combination, Line

EXAMPLE = "dealprints suit AJxx K9xx --tricks 3"

_HOW_TO_READ = (
    "If second hand beats the card that you meant to play, cover it as cheaply as you can, unless told to\n"
    "duck. Skip a step whose card has gone, and when the steps run out, play from the top. A case takes\n"
    "the place of the rest of its line."
)


def command(
    north: Annotated[str, typer.Argument(metavar="NORTH", help="North's cards: AJxx. x is the lowest left.")],
    south: Annotated[str, typer.Argument(metavar="SOUTH", help="South's cards; - is a void.")],
    tricks: Annotated[
        int | None, typer.Option(metavar="N", help="Only this goal, with the layouts that it wins and loses.")
    ] = None,
    average: Annotated[
        bool, typer.Option("--average", help="Only the line for the most tricks, with its layouts.")
    ] = False,
    vacant: Annotated[
        tuple[int, int],
        typer.Option(metavar="WEST EAST", help="Each defender's unknown cards, this suit's included."),
    ] = (13, 13),
    max_steps: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="The work allowed for each line, in place of 300,000,000."),
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    digits: DigitsOption = None,
) -> None:
    """Give the best line and its exact chance for each number of tricks from one suit."""
    from dealprints.combinations.lines import COLUMNS, suit
    from dealprints.combinations.solver import MAX_STEPS

    if average and tricks is not None:
        raise InputError("--tricks and --average ask for different lines: give one of them")
    steps = MAX_STEPS if max_steps is None else max_steps
    answer = suit(north, south, tricks=tricks, vacant=vacant, max_steps=steps)
    goals = [] if average else list(answer.lines.values())
    most = answer.most_tricks if average or row_format.for_people else None
    single = most if average else goals[0] if tricks else None
    if row_format.for_people:
        _print_for_people(answer, goals, single, row_format, digits)
    else:
        rows = [_machine_row(line, with_layouts=line is single) for line in ([single] if single else goals)]
        print_rows({name: COLUMNS.get(name, "text") for name in rows[0]}, rows, row_format, digits)
    if not all(line.exact for line in [*goals, most] if line):
        print(
            f"The search stopped at its limit of {counted(steps, 'step')}, so these are bounds: each "
            "line makes what it says, and none makes more than `at_most`. --max-steps raises the limit.",
            file=sys.stderr,
        )


def _machine_row(line: Line, with_layouts: bool) -> dict[str, Any]:
    from dealprints.combinations.lines import row_of

    row = row_of(line)
    if line.tricks is None:
        del row["tricks"]
        row = {"average": row.pop("probability"), **row}
        row["layouts"] = [f"{layout.west}|{layout.east}:{layout.tricks}" for layout in line.layouts]
    elif with_layouts:
        for column, won in (("wins", True), ("loses", False)):
            row[column] = [f"{each.west}|{each.east}" for each in line.layouts if bool(each.tricks) == won]
    return row


def _print_for_people(
    answer: Combination, goals: list[Line], single: Line | None, row_format: RowFormat, digits: int | None
) -> None:
    from dealprints.combinations.lines import COLUMNS, row_of

    west, east = answer.vacant
    print(f"North {answer.north}, South {answer.south}. Vacant places: West {west}, East {east}.")
    if goals:
        columns = ["tricks", "probability", "fraction", "lead", "line"]
        if not all(line.exact for line in goals):
            columns.insert(2, "at_most")
        rows = [{**row_of(line), "line": _in_brief(line.line or "")} for line in goals]
        print()
        print_rows({name: COLUMNS[name] for name in columns}, rows, row_format, digits)
    for line in goals:
        if line.line and "\n" in line.line:
            print(f"\nFor {counted(line.tricks or 0, 'trick')}:\n{_in_paragraphs(line.line)}")
    if most := answer.most_tricks:
        places = 2 if digits is None else digits
        bound = "" if most.exact else f", and no line makes over {float(most.at_most):.{places}f}"
        lead = f" Lead: {most.lead}." if most.lead else ""
        print(f"\nThe most tricks on average: {float(most.value):.{places}f} ({most.value}){bound}.{lead}")
        if most.line:
            print(_in_paragraphs(most.line))
    if single:
        _print_layouts(single, row_format, digits)
    if any(line and "\n" in (line.line or "") for line in [*goals, most]):
        print(f"\n{_HOW_TO_READ}")


def _in_brief(words: str) -> str:
    sentence, _, cases = words.partition("\n")
    return f"{sentence} (More below.)" if cases else sentence


def _in_paragraphs(words: str) -> str:
    """A blank line ends the list before a second line, which Markdown would otherwise add to it."""
    return words.replace("\nIf ", "\n\nIf ")


def _print_layouts(line: Line, row_format: RowFormat, digits: int | None) -> None:
    rows = [{**each._asdict(), "result": "wins" if each.tricks else "loses"} for each in line.layouts]
    rows.sort(key=lambda row: -row["tricks"])
    print()
    last: Columns = {"result": "text"} if line.tricks else {"tricks": "number"}
    print_rows({"west": "text", "east": "text", "probability": "share", **last}, rows, row_format, digits)
    won = sum(bool(each.tricks) for each in line.layouts)
    share = f"It wins {won} of {counted(len(rows), 'layout')}, {percent_text(line.value, digits)}. "
    alike = "Missing cards that touch are alike, so a row includes their exchanges."
    print(f"\n{share if line.tricks else ''}{alike}")
