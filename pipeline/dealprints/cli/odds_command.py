from __future__ import annotations

from contextlib import ExitStack, nullcontext
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dealprints.cli.filter_options import (
    ByOption,
    DealerOption,
    FilterArgument,
    LibraryOption,
    NewDealsOption,
    OpponentsOption,
    PresetOption,
    SampleSeedOption,
    SystemOption,
    VulOption,
    print_words,
)
from dealprints.cli.rows import (
    DigitsOption,
    FormatOrEndingOption,
    RowFormat,
    print_rows,
    printing_to,
    row_formats,
)
from dealprints.formats.write import output_stream
from dealprints.plumbing.progress import note
from dealprints.plumbing.rows import percent_text
from dealprints.plumbing.text import one_in

if TYPE_CHECKING:
    from dealprints.queries.result import Mean, Odds

EXAMPLE = 'dealprints odds "s.hcp = 15:17; s.balanced;" --by n.hcp'

_BAR_WIDTH = 24


def command(
    filter: FilterArgument = None,
    given: Annotated[
        str | None, typer.Option(metavar="FILTER", help="Take the odds among the deals that pass this.")
    ] = None,
    by: ByOption = None,
    preset: PresetOption = None,
    system: SystemOption = "standard",
    opponents: OpponentsOption = None,
    dealer: DealerOption = None,
    vul: VulOption = None,
    simulate: Annotated[
        int | None, typer.Option(metavar="N", help="Deal N random deals instead of counting, as a check.")
    ] = None,
    seed: SampleSeedOption = None,
    row_format: FormatOrEndingOption = None,
    mean: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPRESSION", help="Its mean and standard deviation among the passing deals."),
    ] = None,
    n: NewDealsOption = None,
    library: LibraryOption = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="Write the rows to each .parquet, .csv or .json file."
        ),
    ] = None,
    digits: DigitsOption = None,
) -> None:
    """Give the exact odds that a deal passes a filter."""
    from dealprints.queries.odds import odds
    from dealprints.queries.result import sample_in_words, was_stopped

    formats = row_formats(outputs, row_format, ".parquet", ".pq")
    with ExitStack() as stack:
        streams = {name: stack.enter_context(output_stream(name)) for name in formats if name != "-"}
        found = odds(
            filter,
            given=given,
            by=by or (),
            preset=preset or (),
            system=system,
            dealer=dealer,
            vul=vul,
            simulate=simulate,
            seed=seed,
            mean=mean or (),
            n=n,
            opponents=opponents,
            library=library,
        )
        for name, chosen in formats.items():
            if chosen is None:
                found.to_frame().write_parquet(streams[name])
            else:
                with printing_to(streams[name]) if name in streams else nullcontext():
                    _print(found, chosen, digits)
    if found.samples is not None and formats.get("-") is not RowFormat.TABLE:
        note(f"Estimated from {sample_in_words(found.samples, found.from_library)}.")
    if was_stopped(found):
        raise KeyboardInterrupt


def _print(odds: Odds, row_format: RowFormat, digits: int | None) -> None:
    from dealprints.queries.result import basis, columns_of, grouped_by, in_words, means_of, rows_of

    if not row_format.for_people:
        print_rows(columns_of(odds), rows_of(odds), row_format, digits)
        return
    print_words(odds.question, row_format)
    summary, lines = in_words(odds, partial(percent_text, digits=digits)), []
    means = [f"Mean of {text}: {_mean_in_words(mean, digits)}" for text, mean in means_of(odds)]
    if grouped_by(odds) and (rows := list(rows_of(odds))):
        print()
        _print_table(odds, rows, row_format, digits)
        if not (exact := rows[0]["deals"] is not None):
            lines.append("The rows are estimates, with their 95% intervals.")
        if exact or odds.probability < 1:
            lines.append(f"In all: {summary}")
        print()
    elif row_format is RowFormat.MARKDOWN:
        print()
        print_rows(columns_of(odds), rows_of(odds), row_format, digits)
        return
    elif not (means and odds.deals is not None and odds.probability == 1):
        lines.append(summary)
    print_words("\n".join([*lines, *means, *basis(odds)]), row_format)


def _print_table(odds: Odds, rows: list[dict[str, Any]], row_format: RowFormat, digits: int | None) -> None:
    from dealprints.queries.result import COLUMNS, columns_of, grouped_by

    highest, kinds = max(row["probability"] for row in rows) or 1, columns_of(odds)
    words = cache(lambda share: (one_in(share), _bar(share / highest)))
    for row in rows:
        row["odds"], row[""] = words(row["probability"])
    rows[-1] |= {name: "other" for name in grouped_by(odds) if rows[-1][name] is None}
    exact = rows[0]["deals"] is not None
    figures = ("deals", "probability", "odds") if exact else ("probability", "odds", "low", "high")
    others = [name for name in kinds if name not in (*COLUMNS, *grouped_by(odds))]
    bars = () if odds.mean or row_format is RowFormat.MARKDOWN else ("",)
    shown = (*grouped_by(odds), *figures, *others, *bars)
    print_rows({name: kinds.get(name, "text") for name in shown}, rows, row_format, digits)


def _mean_in_words(mean: Mean, digits: int | None) -> str:
    if mean.value is None:
        return "none, as no deal passed"
    exact = isinstance(mean.value, Fraction)
    style = f".{digits}f" if digits is not None else ".6g" if exact else ".4g"
    spread = "" if mean.sd is None else f", with standard deviation {mean.sd:{style}}"
    if exact:
        return f"{float(mean.value):{style}}{spread}, exactly"
    if mean.low is None:
        return f"{mean.value:{style}} on every deal drawn, so this estimate has no interval"
    interval = f"its 95% interval is {mean.low:{style}} to {mean.high:{style}}"
    return f"about {mean.value:{style}}{spread}: an estimate; {interval}"


def _bar(share: float) -> str:
    whole, eighths = divmod(round(share * _BAR_WIDTH * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
