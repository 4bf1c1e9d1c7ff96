"""From drafts to records: the rules that hold for every format, applied to a whole batch at once."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

import numpy as np
import polars as pl

from dealprints.cards.arrays import Holdings
from dealprints.cards.calls import PASS
from dealprints.formats import fields
from dealprints.formats.auctions import settled
from dealprints.formats.bulk import are_placeholders, deal_texts, dealprint_columns
from dealprints.formats.drafts import Draft
from dealprints.formats.fields import Auction, Tricks
from dealprints.formats.hands import read_deals
from dealprints.formats.play import Played, leaders_by_lead, read_plays
from dealprints.formats.record import PLAYERS, RECORD_SCHEMA, Batch, Problem
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import counted, quoted

T = TypeVar("T")

PLACEHOLDER = "each hand is a whole suit, so the deal is probably a placeholder"

_SEAT_AFTER = {
    (seat, turn): "NESW"[(place + turn) % 4] for place, seat in enumerate("NESW") for turn in range(4)
}
CHECKED_TOGETHER = ("dealer", "auction", "contract", "declarer", "lead", "play", "tricks")
_PLAIN_FIELDS: dict[str, Callable[[str], Any]] = {
    "board": fields.read_board,
    "vulnerable": fields.read_vulnerable,
    "date": fields.read_date,
    "room": fields.read_room,
    **dict.fromkeys(("event", "site", "scoring", "round", "topic"), fields.read_name),
    **dict.fromkeys((*PLAYERS, "home_team", "visit_team"), fields.read_name),
    "south_seat": fields.read_seat,
}


def finish(drafts: Sequence[Draft], warnings: Sequence[Problem] = ()) -> Batch:
    """The records of these drafts, which may come from many files, in the same order."""
    holdings, bad = read_deals([draft.deal for draft in drafts])
    skipped = [Problem(drafts[at].file, drafts[at].line, why.cause, why.kind) for at, why in bad.items()]
    if bad:
        holdings = np.delete(holdings, list(bad), axis=0)
        drafts = [draft for place, draft in enumerate(drafts) if place not in bad]
    if not drafts:
        return Batch(RECORD_SCHEMA.to_frame(), skipped, [*warnings])
    finisher = _Finisher(drafts, holdings)
    return Batch(finisher.records(), skipped, [*warnings, *finisher.warnings()])


def doubts_of(records: pl.DataFrame, holdings: Holdings) -> pl.Series:
    """The column `doubts` for records that were stored without it, as far as their fields show them."""
    doubts = pl.Series("doubts", [None, PLACEHOLDER]).gather(are_placeholders(holdings).astype(np.uint8))
    played = records.select(pl.any_horizontal(pl.col("contract", "declarer").is_not_null())).to_series()
    if not played.any():
        return doubts
    texts = records.filter(played).with_columns(pl.col("auction", "play").list.join(" "))
    drafts = [Draft(0, "", "", **row) for row in texts.cast(pl.String).fill_null("").iter_rows(named=True)]
    return doubts.scatter(
        played.arg_true(), _Finisher(drafts, holdings[played.to_numpy()]).records()["doubts"]
    )


class _Finisher:
    """Works column by column. A field that cannot be read is noted in `faults`, and nothing fills it in.

    Where fields contradict each other, nobody can say which is wrong: all stand, with a note in `doubts`.
    """

    def __init__(self, drafts: Sequence[Draft], holdings: Holdings) -> None:
        self.drafts, self.holdings = drafts, holdings
        self.faults: dict[tuple[int, str], str] = {}
        self.doubts: dict[int, tuple[str, str]] = {}

    def warnings(self) -> list[Problem]:
        drafts = self.drafts
        return [Problem(drafts[at].file, drafts[at].line, cause, kind) for at, cause, kind in self.findings()]

    def findings(self) -> list[tuple[int, str, str]]:
        """The place in the batch, the cause and the kind of each warning."""
        found = [
            (place, f"{cause}; `{name}` is left empty", f"bad-{name}")
            for (place, name), cause in sorted(self.faults.items())
        ]
        found += [(place, cause, f"contradictory-{name}") for place, (name, cause) in self.doubts.items()]
        placeholders = np.flatnonzero(are_placeholders(self.holdings)).tolist()
        found += [(place, PLACEHOLDER, "placeholder") for place in placeholders]
        return sorted(found, key=itemgetter(0))

    def doubts_column(self) -> list[str | None]:
        doubts = [draft.doubt or None for draft in self.drafts]
        for place, cause, _ in self.findings():
            doubts[place] = f"{doubts[place]}; {cause}" if doubts[place] else cause
        return doubts

    def doubt(self, place: int, name: str, cause: str) -> None:
        draft = self.drafts[place]
        if "^" not in draft.declarer + draft.tricks:  # PBN's mark for the outcome of an irregularity
            self.doubts.setdefault(place, (name, cause))

    def records(self) -> pl.DataFrame:
        holdings = self.holdings
        columns: dict[str, Any] = {name: self.column(name, read) for name, read in _PLAIN_FIELDS.items()}
        columns |= {name: list(map(attrgetter(name), self.drafts)) for name in ("file", "line", "raw")}
        dealers = self.column("dealer", fields.read_seat)
        contracts = self.column("contract", fields.read_contract)
        declarers = self.column("declarer", fields.read_seat)
        auctions = self.apply_auctions(dealers, contracts, declarers)
        self.supply("contract", contracts, fields.read_contract)
        self.supply("declarer", declarers, fields.read_seat)
        played = read_plays(self.drafts, holdings, contracts, declarers)
        self.faults |= {(place, "play"): cause for place, cause in played.faults.items()}
        for place in played.cut_short:
            self.doubt(place, "play", "with no contract, only the first trick can be put in order")
        leads = pl.Series(self.column("lead", fields.read_card), dtype=pl.String).fill_null(played.leads)
        self.check_leads(leaders_by_lead(holdings, leads), contracts, declarers)
        columns["alerts"], columns["notes"] = self.annotations(auctions)
        columns |= {
            "deal": deal_texts(holdings),
            "dealer": dealers,
            "auction": pl.Series([each and each.calls for each in auctions], dtype=pl.String).str.split(" "),
            "contract": contracts,
            "declarer": [
                None if bid == PASS else seat for bid, seat in zip(contracts, declarers, strict=True)
            ],
            "tricks": self.tricks(contracts, declarers, played),
            "lead": leads,
            "play": played.cards,
        }
        columns["dealprint"], columns["generic"] = dealprint_columns(holdings)
        columns["doubts"] = self.doubts_column()
        return pl.DataFrame([pl.Series(name, columns[name], kind) for name, kind in RECORD_SCHEMA.items()])

    def column(self, name: str, read: Callable[[str], T | None]) -> list[T | None]:
        """One field of every draft. Each distinct text is read once."""
        texts = list(map(attrgetter(name), self.drafts))
        values: dict[str, T | None] = {}
        causes = {}
        for text in set(texts) - {""}:
            try:
                values[text] = fields.read_field(read, text)
            except InputError as error:
                causes[text] = str(error)
        if causes:
            self.faults |= {(at, name): causes[text] for at, text in enumerate(texts) if text in causes}
        return list(map(values.get, texts)) if values else [None] * len(texts)

    def supply(self, name: str, values: list[T | None], read: Callable[[str], T | None]) -> None:
        """Fill what is still missing from a list of results."""
        for place, draft in enumerate(self.drafts):
            if draft.listed and (place, name) not in self.faults:
                own = values[place]
                try:
                    listed = fields.read_field(read, getattr(draft.listed, name))
                except InputError as error:
                    if own is None:
                        self.faults[place, name] = str(error)
                    continue
                if own is None:
                    values[place] = listed
                elif listed not in (own, None) and not (isinstance(own, Tricks) and own.of):
                    said = getattr(draft.listed, name)
                    self.doubt(place, "results", f"the list of results has another `{name}`: {quoted(said)}")

    def apply_auctions(
        self, dealers: list[str | None], contracts: list[str | None], declarers: list[str | None]
    ) -> list[Auction | None]:
        """Each record's calls. A finished auction gives the contract and declarer where none is stated."""
        auctions: list[Auction | None] = self.column("auction", fields.read_auction)
        named_callers = self.column("first_caller", fields.read_seat)
        outcomes = {calls: settled(calls.split()) for calls in {each.calls for each in auctions if each}}
        for place, (auction, named) in enumerate(zip(auctions, named_callers, strict=True)):
            if self.faults and (cause := self.faults.pop((place, "first_caller"), None)):
                self.faults[place, "auction"], auctions[place] = cause, None
            elif auction:
                caller = _SEAT_AFTER[named, auction.skipped % 4] if named else dealers[place]
                if caller != dealers[place]:
                    self.fill("dealer", dealers, place, caller)
                if caller != dealers[place]:
                    self.faults[place, "auction"] = f"the auction starts with {caller}, not with the dealer"
                    auctions[place] = None
                if outcome := outcomes[auction.calls]:
                    contract, turn = outcome
                    if contracts[place] != contract:
                        self.settle("contract", contracts, place, contract)
                    if caller and turn is not None and declarers[place] != _SEAT_AFTER[caller, turn]:
                        self.settle("declarer", declarers, place, _SEAT_AFTER[caller, turn])
        return auctions

    def settle(self, name: str, values: list[str | None], place: int, bid: str) -> None:
        if values[place]:
            self.doubt(place, name, f"the {name} is {values[place]}, but by the auction it is {bid}")
        self.fill(name, values, place, bid)

    def fill(self, name: str, values: list[str | None], place: int, value: str | None) -> None:
        if values[place] is None and (place, name) not in self.faults:
            values[place] = value

    def check_leads(
        self, leaders: list[str | None], contracts: list[str | None], declarers: list[str | None]
    ) -> None:
        for place, (leader, declarer) in enumerate(zip(leaders, declarers, strict=True)):
            if leader and contracts[place] == PASS:
                self.doubt(place, "lead", "the deal was passed out, but has an opening lead")
            elif leader and declarer and leader != _SEAT_AFTER[declarer, 1]:
                self.doubt(
                    place, "lead", f"the opening lead is {leader}'s card, but the declarer is {declarer}"
                )

    def tricks(
        self, contracts: list[str | None], declarers: list[str | None], played: Played
    ) -> list[int | None]:
        stated: list[Tricks | None] = self.column("tricks", fields.read_tricks)
        least, most = played.north_south_least, played.north_south_most
        for place, draft in enumerate(self.drafts):
            if draft.lin_play and not draft.tricks and least[place] == most[place] and declarers[place]:
                stated[place] = Tricks(least[place], "NS")
        self.supply("tricks", stated, fields.read_tricks)
        totals: list[int | None] = [None] * len(stated)
        for place, (tricks, contract, declarer) in enumerate(zip(stated, contracts, declarers, strict=True)):
            if tricks and contract != PASS:
                try:
                    totals[place] = total = _declarers_total(tricks, contract, declarer)
                except InputError as error:
                    self.faults[place, "tricks"] = str(error)
                    continue
                if (
                    declarer
                    and not least[place] <= (total if declarer in "NS" else 13 - total) <= most[place]
                ):
                    self.doubt(
                        place, "tricks", f"the result of {counted(total, 'trick')} does not fit the play"
                    )
        return totals

    def annotations(self, auctions: list[Auction | None]) -> tuple[pl.Series, list[str | None]]:
        """The columns `alerts` and `notes`."""
        notes = [draft.notes or None for draft in self.drafts]
        items: list[str | None] = []
        lengths = [0] * len(notes)
        for place, (draft, auction) in enumerate(zip(self.drafts, auctions, strict=True)):
            if draft.footnotes or (auction and auction.marks):
                alerts, others = _alerts(auction, draft.footnotes or {})
                items += alerts
                lengths[place] = len(alerts)
                notes[place] = "\n".join(filter(None, [draft.notes, *others])) or None
        notes = [text and fields.read_notes(text) for text in notes]
        if not items:
            return pl.Series(dtype=RECORD_SCHEMA["alerts"]).clear(len(notes)), notes
        owners = pl.Series("owner", np.repeat(np.arange(len(notes)), lengths))
        lists = (
            pl.DataFrame([owners, pl.Series("item", items, pl.String)])
            .group_by("owner", maintain_order=True)
            .all()
        )
        rows = pl.Series(np.cumsum(np.sign(lengths)) - 1).set(pl.Series(lengths) == 0, None)
        return lists["item"].gather(rows), notes


def _alerts(auction: Auction | None, footnotes: Mapping[str, str]) -> tuple[list[str | None], list[str]]:
    """What is said of each call, or nothing if none is marked; and the footnotes that no call points to."""
    alerts: list[str | None] = [None] * (auction.calls.count(" ") + 1) if auction else []
    others = dict(footnotes)
    for call, number in auction.marks if auction else ():
        if call < len(alerts):
            others.pop(number, None)
            words = fields.read_name(footnotes.get(number, "").strip())
            words = "" if words.lower() in ("alert", "alert.") else words
            alerts[call] = f"{alerts[call]}; {words}" if alerts[call] and words else alerts[call] or words
    return alerts if alerts.count(None) < len(alerts) else [], [text.strip() for text in others.values()]


def _declarers_total(tricks: Tricks, contract: str | None, declarer: str | None) -> int:
    if not tricks.of:
        return tricks.number
    if tricks.of in ("NS", "EW"):
        if not declarer:
            raise InputError(
                f"{tricks.of} took {counted(tricks.number, 'trick')}, but the declarer is not known"
            )
        return tricks.number if declarer in tricks.of else 13 - tricks.number
    if contract and 0 <= (total := 6 + int(contract[0]) + int(f"{tricks.of}{tricks.number}")) <= 13:
        return total
    raise InputError(f"the result {tricks.of}{tricks.number} does not fit the contract")
