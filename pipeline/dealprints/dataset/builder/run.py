"""A build from end to end: lock, plan, make, commit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Literal

from dealprints.dataset.builder.config import BuildConfig, load_config
from dealprints.dataset.builder.parts import PartPlan, Span
from dealprints.dataset.builder.plan import Step, plan, with_inputs
from dealprints.dataset.builder.upgrade import carried_over, to_make_again
from dealprints.dataset.commit import finish_commit, publish, sweep
from dealprints.dataset.location import open_location
from dealprints.dataset.lock import locked
from dealprints.dataset.manifest import FORMAT_VERSION, REPORTS, Manifest, TableEntry
from dealprints.dataset.proof import Contents, survey
from dealprints.dataset.store import Store, open_store
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.progress import note, progress
from dealprints.plumbing.text import counted
from dealprints.plumbing.threads import refuse_forked_child

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Outcome:
    table: str
    action: Literal["built", "would build", "up to date"]
    rows: int | None
    reason: str | None


def build(
    *tables: str | Sequence[str],
    out: PathLike = "outputs",
    config: PathLike | None = None,
    ranks: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> pl.DataFrame:
    """Build the named tables and their inputs or, with no names, every table and the reports.

    Whatever is up to date is skipped, and a build that was stopped goes on from its finished chunks.

    Args:
        tables: Names of tables, or one list of them.
        out: A folder, or a URL such as `s3://bucket/folder`.
        config: A TOML file to use in place of `configs/build.toml`.
        ranks: Cards in a suit, from 1 to 15. Overrides the config.
        workers: Threads on this machine. Overrides the config.
        scheduler: The address of a dask.distributed scheduler whose workers are to do the work.
        force: Build what is up to date too, and replace a dataset of another deck.
        dry_run: Only say what would be built, and why.

    Returns:
        A row for each table: `table`, `action` ("built", "would build" or "up to date"), `rows`, `reason`.
    """
    refuse_forked_child()
    import polars as pl

    outcomes = run_build(tables, out, load_config(config, ranks, workers), scheduler, force, dry_run)
    schema = {"table": pl.String, "action": pl.String, "rows": pl.Int64, "reason": pl.String}
    return pl.DataFrame([asdict(outcome) for outcome in outcomes], schema)


def run_build(
    tables: Sequence[str | Sequence[str]],
    out: PathLike,
    config: BuildConfig,
    scheduler: str | None,
    force: bool,
    dry_run: bool,
) -> list[Outcome]:
    """`build` without its frame, which spares the command line from importing polars."""
    names = with_inputs(tables, config.ranks)
    store = open_store(open_location(out))
    if store.location.is_web:
        raise InputError(f"cannot build in {store.location.name}: a web address can only be read")
    if not store.can_place():
        raise InputError(
            f"cannot build in {store.location.name}: such a store cannot copy a file, as a commit must. "
            "Build in a folder, and upload that."
        )
    if dry_run:
        held, names = _contents(store, names, config.ranks, force)
        steps = plan(names, config, store, held.manifest, force)
        return [_outcome(step, "would build", None if step.reason else step.entry) for step in steps]

    with locked(store.location) as confirm_lock:
        held, names = _contents(store, names, config.ranks, force)
        if held.manifest:
            held = replace(held, manifest=finish_commit(store, held.manifest))
        steps = plan(names, config, store, held.manifest, force)
        made: dict[str, TableEntry] = {}
        in_parts = [each for each in map(PartPlan.of, steps) if each]
        if any(step.reason for step in steps):
            sweep(store, names, keep=[each.folder for each in steps] + [each.folder for each in in_parts])
            here = scheduler is None  # else each worker prepares
            parts = {
                each.step.name: _parts(each, store, force, here) for each in in_parts if each.step.reason
            }
            if old := _of_earlier_format(held, config.ranks):
                made = carried_over(store, old)
            made |= _make(steps, parts, store, config, scheduler)
            confirm_lock()
            publish(store, held, made, config.ranks)
        spare = [each for each in in_parts if each.has_spare_rows(store)]
        for each in spare:
            where = store.location.shown(each.folder)
            note(f"The rows of {each.step.name} past {each.count:,} are kept for a later build, in {where}")
        sweep(store, [*names, *made], keep=[each.folder for each in spare])
    return [_outcome(step, "built", made.get(step.name, step.entry)) for step in steps]


def _contents(store: Store, names: list[str], ranks: int, force: bool) -> tuple[Contents, list[str]]:
    """What the folder holds, and the names to build: all that it holds, if in an earlier format."""
    held = survey(store, names)
    if not force and (others := held.decks - {ranks}):
        raise InputError(
            f"{store.location.name} holds a dataset of {counted(min(others), 'rank')}, "
            f"and this build is of {ranks}. Choose another --out, or replace it with --force."
        )
    if old := _of_earlier_format(held, ranks):
        names = with_inputs([*names, *to_make_again(old)], ranks)
        held = survey(store, names)
    return held, names


def _of_earlier_format(held: Contents, ranks: int) -> Manifest | None:
    old = held.manifest
    return old if old and old.format_version < FORMAT_VERSION and old.ranks == ranks else None


def _parts(plan: PartPlan, store: Store, force: bool, prepare: bool) -> list[Span]:
    plan.keep_published(store)
    parts, staged = plan.cover(store, force), set(plan.staged(store))
    if prepare and any(part not in staged and part.numbers.stop > plan.parts.known() for part in parts):
        plan.parts.prepare()
    if kept := sum(part in staged for part in parts):
        note(f"Resumed: {kept:,} of the {len(parts):,} parts of {plan.step.name} were made already.")
    return parts


def _make(
    steps: list[Step], parts: dict[str, list[Span]], store: Store, config: BuildConfig, scheduler: str | None
) -> dict[str, TableEntry]:
    """Stage every step that is not up to date."""
    from dealprints.dataset.builder.graph import Graph
    from dealprints.dataset.builder.runners import open_runner
    from dealprints.dataset.builder.tasks import unshared

    with open_runner(scheduler, config.workers) as run:
        graph = Graph(steps, store, config.ranks, parts, on_cluster=scheduler is not None)
        with progress("Building", len(graph.tasks)) as advance:
            results = run(graph, advance)
    made = {}
    for step, receipts in zip(steps, results, strict=True):
        if step.reason:
            files = tuple(receipt.file for receipt in receipts)
            if lost := [file.path for file in files if not store.exists(file.path)]:
                raise unshared(store, lost[0])
            made[step.name] = TableEntry(
                sum(file.rows for file in files), step.fingerprint, files, step.made_from, step.sources
            )
    if resumed := sum(receipt.resumed for receipts in results for receipt in receipts):
        note(f"Resumed: an earlier build had finished {resumed} of the files.")
    return made


def _outcome(step: Step, action: Literal["built", "would build"], entry: TableEntry | None) -> Outcome:
    rows = entry.rows if entry and step.name != REPORTS else None
    return Outcome(step.name, action if step.reason else "up to date", rows, step.reason)
