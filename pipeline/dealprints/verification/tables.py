"""The checks of each table that fits in memory."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from importlib import import_module
from pathlib import Path

import polars as pl

from dealprints.dataset.format_1 import ADDED_SINCE, RENAMED
from dealprints.dataset.location import Location
from dealprints.dataset.manifest import Manifest
from dealprints.verification import honours, odds, odds_checks, published, splits, storage
from dealprints.verification.claims import Claim, Dataset, TableCheck, each_row, equal, same_rows
from dealprints.verification.codes import SEATS
from dealprints.verification.deck import Deck
from dealprints.verification.recount import Recount
from dealprints.verification.relays import RelayChecks
from dealprints.verification.remade import Remaker, recounted

Checker = Callable[[pl.DataFrame], Iterator[Claim]]

_RECOMPUTED = "every cell is as recomputed"


class TableChecks:
    def __init__(self, deck: Deck, manifest: Manifest, location: Location, remaker: Remaker) -> None:
        self.deck = deck
        self._manifest = manifest
        self._location = location
        self._recounted = partial(recounted, remaker, manifest, self._sound)
        self._recount = recount = Recount(deck)
        self._checkers: dict[str, list[Checker]] = {
            "generic_dealprints": [self._generic, self._total],
            "longest_suit": [_recomputed(recount.longest_suit, "longest_suit"), self._total],
            "multiplicities": [_recomputed(recount.multiplicities, "p"), self._total],
            "most_common": [
                _recomputed(
                    lambda: self._as_stored("most_common", recount.most_common(self._threshold)), "dealprint"
                ),
                _falling,
            ],
            "deal_freakness": [_recomputed(recount.deal_freakness, "freakness"), self._total],
            "shapes": [_recomputed(recount.shapes, "shape"), self._total],
            "patterns": [_recomputed(recount.patterns, "pattern"), _cumulative, self._total],
            "partnership_shapes": [
                _recomputed(recount.partnership_shapes, "north_shape", "south_shape"),
                self._total,
            ],
            "fits": [_recomputed(recount.fits, "ns_fit", "ew_fit"), self._total],
        }
        if deck.ranks == published.FULL_DECK:
            self._add_full_deck()

    @property
    def names(self) -> list[str]:
        """The tables that a build of everything gives this deck."""
        return list(self._checkers)

    def claims(self, name: str, table: pl.DataFrame) -> Iterator[Claim]:
        """None for a table that this release does not know, and that carries no declaration."""
        if declaration := self._manifest.tables[name].declaration:
            yield from odds.declared(table, declaration, self.deck)
            if name not in odds_checks.CHECKS:
                yield from self._recounted(name, table, list(declaration["by"]))
                return
        for checker in self._checkers.get(name, ()):
            yield from checker(self._as_named_now(name, table))

    def _as_named_now(self, name: str, table: pl.DataFrame) -> pl.DataFrame:
        return table.rename(RENAMED.get(name, {})) if self._manifest.format_version == 1 else table

    def _as_stored(self, name: str, expected: pl.DataFrame) -> pl.DataFrame:
        return expected.drop(ADDED_SINCE[name]) if self._manifest.format_version == 1 else expected

    def _from_sources(self, name: str, *key: str) -> Checker:
        return lambda table: self._recounted(name, table, key)

    def _add_full_deck(self) -> None:
        deck, relays = self.deck, RelayChecks(self._recount)
        self._checkers["longest_suit"].append(published.longest_suit)
        self._checkers["most_common"].append(lambda table: published.most_common(table, self._threshold))
        self._checkers["patterns"].append(published.patterns)
        strength_key = ("shape", "hcp", "controls", "losers")
        self._checkers |= {
            "hand_strength": [_recomputed(lambda: honours.hand_strength(deck), *strength_key), self._total],
            "hand_hcp": [_recomputed(lambda: honours.hand_hcp(deck), "hcp"), self._total],
            "deal_hcp": [
                _recomputed(lambda: honours.deal_hcp(deck), *(f"{seat}_hcp" for seat in SEATS)),
                self._total,
            ],
            "filter_odds": [
                lambda table: odds.filter_odds(table, deck),
                published.filter_odds,
                self._from_sources("filter_odds", "name"),
            ],
            "opening_frequencies": [
                lambda table: odds.opening_frequencies(table, deck),
                self._from_sources("opening_frequencies", "system", "call"),
            ],
            "suit_splits": [_recomputed(splits.suit_splits, *splits.KEY)],
            "relay_capacity": [_recomputed(relays.capacity, "ceiling", "bid")],
            "relay_schemes": [
                lambda table: relays.schemes(table, self._sound("relay_scores")),
                self._from_sources("relay_schemes", "scheme", "auction"),
            ],
            "relay_scores": [
                lambda table: relays.scores(table, self._sound("relay_schemes")),
                self._from_sources("relay_scores", "scheme"),
            ],
        }
        dataset = Dataset(
            deck,
            self._manifest.config,
            self._sound,
            self._recounted,
            self._manifest.format_version,
        )
        for path in sorted(Path(__file__).parent.glob("[a-z]*_checks.py")):
            for name, check in import_module(f"{__package__}.{path.stem}").CHECKS.items():
                self._checkers.setdefault(name, []).append(partial(_checked, check, dataset))

    @property
    def _threshold(self) -> Fraction:
        try:
            return Fraction(str(self._manifest.config["most_common_above"]))
        except (KeyError, ValueError):
            raise storage.Damage("the manifest's config gives no number for most_common_above") from None

    def _sound(self, name: str) -> pl.DataFrame | None:
        """Another table to check against, unless it is absent or its own check will report it."""
        try:
            return self._as_named_now(name, storage.read_table(self._location, self._manifest.tables[name]))
        except (KeyError, storage.Damage, pl.exceptions.PolarsError):
            return None

    def _generic(self, table: pl.DataFrame) -> Iterator[Claim]:
        expected = self._as_stored("generic_dealprints", self._recount.generic_dealprints())
        for text, columns in {
            "every class is there, in order, labelled by its greatest member": ["dealprint"],
            "each class's P is as recomputed": ["p"],
            "each class's deals, and a member's, are as recomputed": ["member_deals", "deals"],
        }.items():
            yield same_rows(
                text, table, expected.select("generic_id", *columns), ["generic_id"], in_order=True
            )
            expected = expected.drop(columns)
        yield same_rows("every other cell is as recomputed", table, expected, ["generic_id"], in_order=True)
        yield equal("the values of P sum to the count by matrices", _sum(table["p"]), self.deck.matrices)
        yield published.deck_size("generic", table.height, self.deck)

    def _total(self, table: pl.DataFrame) -> Iterator[Claim]:
        count, total = ("hands", self.deck.hands) if "hands" in table else ("deals", self.deck.deals)
        yield equal(f"the {count} sum to the deck's total", _sum(table[count]), total)


def _checked(check: TableCheck, dataset: Dataset, table: pl.DataFrame) -> Iterator[Claim]:
    return check(table, dataset)


def _sum(counts: pl.Series) -> int:
    return int(counts.cast(pl.Int128).sum())


def _recomputed(expected: Callable[[], pl.DataFrame], *key: str) -> Checker:
    def checker(table: pl.DataFrame) -> Iterator[Claim]:
        yield same_rows(_RECOMPUTED, table, expected(), key)

    return checker


def _falling(table: pl.DataFrame) -> Iterator[Claim]:
    yield each_row("the most common come first", table, _never_rises("deals"), ["dealprint"])


def _cumulative(table: pl.DataFrame) -> Iterator[Claim]:
    yield each_row(
        "the likeliest per variant come first", table, _never_rises("probability_per_variant"), ["pattern"]
    )
    added_up = pl.col("cumulative_variants") == pl.col("variants").cum_sum()
    yield each_row("cumulative_variants adds up the variants", table, added_up, ["pattern"])


def _never_rises(column: str) -> pl.Expr:
    return (pl.col(column) <= pl.col(column).shift()).fill_null(True)
