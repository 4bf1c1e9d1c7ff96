from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from dealprints.cli.deal_output import (
    DealFormatOption,
    OutputOption,
    ShowOption,
    SolveOption,
    chosen_format,
    deal_writer,
    refuse_to_overwrite,
)
from dealprints.cli.filter_options import DealerOption, FilterArgument, PresetOption, SystemOption, VulOption
from dealprints.counting.limits import MAX_TRIES
from dealprints.plumbing.progress import note, progress

if TYPE_CHECKING:
    from dealprints.formats.bulk import Boards

EXAMPLE = "dealprints deal lesson-weak-two -n 16 --seed 1 -o practice.pbn"


def command(
    filter: FilterArgument = None,
    n: Annotated[int, typer.Option("-n", metavar="N", help="How many deals.")] = 16,
    seed: Annotated[
        int | None,
        typer.Option(metavar="S", help="The same seed gives the same deals. By default a new one."),
    ] = None,
    output: OutputOption = None,
    deal_format: DealFormatOption = None,
    show: ShowOption = None,
    solve: SolveOption = False,
    mix: Annotated[
        list[str] | None,
        typer.Option(metavar="FILTER=SHARE", help="A topic and its share of the boards; give it for each."),
    ] = None,
    level: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="Give each value of this an equal share, such as n.response."),
    ] = None,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Pass the filter's South round the table, board by board.")
    ] = False,
    first_board: Annotated[int, typer.Option(metavar="N", help="The number of the first board.")] = 1,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="A heading for the set.")] = None,
    calls: Annotated[bool, typer.Option("--calls", help="Add the bidding system's first calls.")] = False,
    preset: PresetOption = None,
    system: SystemOption = "standard",
    dealer: DealerOption = None,
    vul: VulOption = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Threads; by default one a core.")] = None,
    max_tries: Annotated[
        int, typer.Option(metavar="N", help="Where deals must be rejected, give up after N in a row.")
    ] = MAX_TRIES,
    sampler: Annotated[
        int | None, typer.Option(metavar="VERSION", help="Give the deals of this sampler version, such as 1.")
    ] = None,
) -> None:
    """Deal boards that pass a filter, each with equal chance."""
    from dealprints.dealing.boards import Lesson, place_order, require_solver
    from dealprints.dealing.cycle import GaveUp
    from dealprints.plumbing.threads import in_threads

    deal_format = chosen_format(output, deal_format)
    refuse_to_overwrite([filter, system], output)
    if solve:
        require_solver()
    lesson = Lesson(mix or (), level or (), rotate, first_board, title, calls)
    order = place_order(
        filter, n, seed, preset or [], system, dealer, vul, workers, max_tries, lesson, sampler
    )
    if seed is None:
        note(f"seed: {order.seed}")
    failure: GaveUp | KeyboardInterrupt | None = None

    def batches(solve: bool) -> "Iterator[Boards]":
        nonlocal failure
        started = False
        try:
            for boards in order.batches(solve):
                started = True
                yield boards
        except (GaveUp, KeyboardInterrupt) as stop:
            # Boards that took long to find or to solve are kept. With none, an old file stays as it is.
            if not started or not (solve or isinstance(stop, GaveUp)):
                raise
            failure = stop

    with (
        deal_writer(output, deal_format, show=show, provenance=order.provenance, title=order.title) as writer,
        progress("dealing", n) as advance,
    ):
        solve = solve and writer.takes_results()

        def encode(boards: "Boards") -> tuple[int, object]:
            return len(boards), writer.encode(boards)

        # Threads would hold solved boards back, and have next to nothing to do.
        encoded = map(encode, batches(True)) if solve else in_threads(encode, batches(False), order.workers)
        for count, chunk in encoded:
            writer.write(chunk)
            advance(count)
    if failure:
        raise failure
