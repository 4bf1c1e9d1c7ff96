"""The checks of each table that fits in memory."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from dealprints.dataset.format_1 import RENAMED
from dealprints.dataset.location import Location
from dealprints.dataset.manifest import Manifest
from dealprints.verification import (
    auction_checks,
    combination_checks,
    dealprint_checks,
    filter_checks,
    odds_checks,
    point_checks,
    relay_checks,
    solved_checks,
    split_checks,
    storage,
    trick_checks,
)
from dealprints.verification.claims import Claim, Dataset
from dealprints.verification.deck import FULL_DECK, Deck
from dealprints.verification.remade import Remaker, recounted

_OF_FULL_DECK = {
    name: check
    for module in (
        *(dealprint_checks, point_checks, filter_checks, split_checks, relay_checks),
        *(auction_checks, combination_checks, odds_checks, solved_checks, trick_checks),
    )
    for name, check in module.CHECKS.items()
}


class TableChecks:
    def __init__(self, manifest: Manifest, location: Location, remaker: Remaker) -> None:
        self.deck = Deck(manifest.ranks)
        # For the tables that a build of everything gives this deck.
        self.by_name = _OF_FULL_DECK if manifest.ranks == FULL_DECK else dealprint_checks.CHECKS
        self._manifest, self._location = manifest, location
        again = partial(recounted, remaker, manifest, self._sound)
        self._dataset = Dataset(self.deck, manifest.config, self._sound, again, manifest.format_version)

    def claims(self, name: str, table: pl.DataFrame) -> Iterator[Claim]:
        """None for a table that this release does not know, and that carries no declaration."""
        if declaration := self._manifest.tables[name].declaration:
            yield from filter_checks.declared(table, declaration, self.deck)
            if name not in odds_checks.CHECKS:
                yield from self._dataset.recounted(name, table, list(declaration["by"]))
                return
        if name in self.by_name:
            yield from self.by_name[name](self._as_named_now(name, table), self._dataset)

    def _as_named_now(self, name: str, table: pl.DataFrame) -> pl.DataFrame:
        return table.rename(RENAMED.get(name, {})) if self._manifest.format_version == 1 else table

    def _sound(self, name: str) -> pl.DataFrame | None:
        """Another table to check against, unless it is absent or its own check will report it."""
        try:
            return self._as_named_now(name, storage.read_table(self._location, self._manifest.tables[name]))
        except (KeyError, storage.Damage, pl.exceptions.PolarsError):
            return None
