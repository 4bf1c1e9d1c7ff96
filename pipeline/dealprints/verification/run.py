"""`verify`: every check of every table, in turn."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import accumulate
from typing import Literal

import polars as pl
import pyarrow as pa

from dealprints.dataset.location import Location, open_location
from dealprints.dataset.manifest import Manifest, TableEntry, read_manifest
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.files import PathLike, usable_cores
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted, listed
from dealprints.plumbing.threads import ThreadPool, in_threads, refuse_forked_child, result_of
from dealprints.verification import published, storage
from dealprints.verification.claims import Claim, Method
from dealprints.verification.deck import FULL_DECK, Deck
from dealprints.verification.remade import Remaker
from dealprints.verification.specific import RowChecker, Tally
from dealprints.verification.tables import TableChecks

_SPECIFIC = "specific_dealprints"
_ABSENT = "it is not in this dataset"
_FILES = Claim(storage.Damage.check, method="checksum")
_RECKONINGS = {"recount": "Recounted", "simulation": "Held against a simulation"}


@dataclass(frozen=True)
class Finding:
    table: str
    check: str
    result: Literal["ok", "failed", "unchecked", "absent"]
    problem: str | None = None
    method: Method | None = None

    def __str__(self) -> str:
        return f"{self.table}: {self.check}" + (f": {self.problem}" if self.problem else "")


def verify(out: PathLike = "outputs") -> pl.DataFrame:
    """Check a dataset: its checksums, every row of every table, its totals and the published figures.

    `out` is the dataset's folder or URL; nothing else is needed. Returns a row for each check, with `table`,
    `check`, `result`, `problem` and `method`, such as "recount" or "simulation". `result` is "ok", "absent"
    for a table that the dataset does not have, or "unchecked", with the reason as its problem.
    Raises `DealprintsError`, naming each table and check, if any check fails.
    """
    refuse_forked_child()
    found = list(findings(out))
    if failed := [finding for finding in found if finding.result == "failed"]:
        raise DealprintsError("\n  ".join([failure_summary(failed), *map(str, failed)]))
    return pl.DataFrame(map(asdict, found), schema_overrides={"problem": pl.String, "method": pl.String})


def failure_summary(failed: list[Finding]) -> str:
    tables = ", ".join(dict.fromkeys(finding.table for finding in failed))
    return f"{counted(len(failed), 'check')} failed, in {tables}"


def conclusion(found: list[Finding]) -> str:
    """For a dataset that failed no check."""
    passed = [finding for finding in found if finding.result == "ok"]
    tables = {
        words: {each.table for each in passed if each.method == method}
        for method, words in _RECKONINGS.items()
    }
    methods = [f"{words}: {counted(len(names), 'table')}.\n" for words, names in tables.items() if names]
    opening = "".join(methods)
    if unchecked := dict.fromkeys(finding.table for finding in found if finding.result == "unchecked"):
        left = listed(unchecked, "and")
        return f"{opening}{counted(len(passed), 'check')} passed, but {left} could not be checked in full."
    return f"{opening}All {len(passed)} checks passed."


def findings(out: PathLike) -> Iterator[Finding]:
    """The outcome of each check, as soon as it is known."""
    location = open_location(out)
    manifest = read_manifest(location)
    if not manifest.tables:
        raise DealprintsError(f"the dataset in {location.name} has no tables yet: finish its build")
    remaker = Remaker()
    checks = TableChecks(manifest, location, remaker)
    names = list(dict.fromkeys([_SPECIFIC, *checks.by_name, *manifest.tables]))
    with remaker, ThreadPool(1) as aside:
        # The small tables are checked meanwhile, from the last, since the first wait for the classes.
        small = [name for name in reversed(names[1:]) if name in manifest.tables]
        started = {name: aside.submit(_claims, name, location, manifest, checks) for name in small}
        for name in names:
            if name not in manifest.tables:
                yield Finding(name, _ABSENT, "absent")
                continue
            waiting = started.get(name)
            claims = result_of(waiting) if waiting else _claims(name, location, manifest, checks)
            yield from (_finding(name, claim) for claim in claims)
    for name, claim in storage.describing_files(location, manifest):
        yield _finding(name, claim) if claim else Finding(name, _ABSENT, "absent")


def _finding(table: str, claim: Claim) -> Finding:
    if not claim.checked:
        return Finding(table, claim.text, "unchecked", claim.problem, claim.method)
    return Finding(table, claim.text, "failed" if claim.problem else "ok", claim.problem, claim.method)


def _claims(name: str, location: Location, manifest: Manifest, checks: TableChecks) -> list[Claim]:
    entry = manifest.tables[name]
    try:
        storage.check_listing(location, name, entry)
        with storage.reading(name):
            if name == _SPECIFIC:
                return [_FILES, *_specific_claims(location, entry, checks.deck)]
            claims = [_FILES, *checks.claims(name, storage.read_table(location, entry))]
    except storage.Damage as damage:
        return [Claim(damage.check, str(damage), "checksum")]
    inputs = entry.made_from.get("inputs", {})
    for newer in (each for each in inputs if each in manifest.tables):
        if manifest.tables[newer].fingerprint != inputs[newer]:
            hint = f". It was made from an earlier {newer}: build it again"
            claims = [replace(each, problem=each.problem and each.problem + hint) for each in claims]
    if not any(claim.problem or claim.method in _RECKONINGS for claim in claims):
        lacking = [each for each in inputs if each not in manifest.tables]
        reason = (
            f"that needs {listed(lacking, 'and')}"
            if lacking
            else "its inputs are unsound, or it is not known"
        )
        claims.append(Claim("its rows are recounted", reason, "recount", checked=False))
    return claims


def _specific_claims(location: Location, entry: TableEntry, deck: Deck) -> Iterator[Claim]:
    is_full = deck.ranks == FULL_DECK
    checker = RowChecker(deck, published.figures("specific-rows")["id"].to_list() if is_full else [])

    first_rows = list(accumulate((file.rows for file in entry.files), initial=1))

    def scan(number: int) -> Tally:
        with storage.reading(entry.files[number].path):
            return checker.scan(storage.read_file(location, entry.files[number]), first_rows[number])

    tally = checker.empty_tally()
    with progress(f"Checking {_SPECIFIC}", entry.rows) as advance:
        for part in in_threads(scan, range(len(entry.files)), usable_cores()):
            tally.extend(part)
            advance(part.rows)
    yield from checker.claims(tally)
    yield published.deck_size("specific", tally.rows, deck)
    if is_full and tally.samples:
        yield published.specific_rows(storage.exact_frame(pl.DataFrame(pa.concat_batches(tally.samples))))
