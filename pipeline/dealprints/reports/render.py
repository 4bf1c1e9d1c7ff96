"""Every file of `outputs/reports`, from the built tables. The same tables always give the same bytes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from dealprints.cards.counts import total_deals
from dealprints.reports import (
    checks_section,
    dealprint_sections,
    hand_sections,
    lookup_sections,
    relay_section,
    split_section,
    trick_sections,
)
from dealprints.reports.dictionary import data_dictionary
from dealprints.reports.downloads import Files, downloads
from dealprints.reports.jinja import render
from dealprints.reports.markdown import as_markdown
from dealprints.reports.sections import Section, Tables
from dealprints.tables.declaration import Table
from dealprints.tables.registry import FULL_DECK, TABLES

# Each section that shows one table, by that table.
_SECTIONS = {
    "suit_combinations": lookup_sections.suit_combinations,
    "suit_splits": split_section.suit_splits,
    "hand_hcp": hand_sections.points,
    "patterns": hand_sections.patterns,
    "fits": dealprint_sections.fits,
    "longest_suit": dealprint_sections.longest_suit,
    "opening_frequencies": hand_sections.openings,
    "auctions": lookup_sections.auctions,
    "tricks_by_strength": trick_sections.game,
    "total_tricks": trick_sections.law,
    "card_values": trick_sections.card_values,
    "most_common": dealprint_sections.most_common,
    "multiplicities": dealprint_sections.multiplicities,
    "deal_freakness": dealprint_sections.freakness,
}
_AS_MARKDOWN = ("longest_suit", "multiplicities", "most_common", "suit_splits", "relays", "checks")
_FOLDER = re.compile(r" (in|of) configs/\w+")
# The page: its parts, and their sections by name.
_CONTENTS = {
    "At the table": ("suit_combinations", "suit_splits", "points", "patterns", "fits", "longest_suit"),
    "Bidding": ("openings", "auctions", "relays"),
    "What the cards are worth": ("game", "law", "card_values"),
    "Dealprints": ("dealprints", "lookup", "most_common", "multiplicities", "freakness"),
    "The data": ("data", "data_dictionary"),
}


def render_reports(
    tables: Tables,
    ranks: int,
    files: Files | None = None,
    declared: Sequence[Table] | None = None,
    own: Sequence[str] = (),
) -> dict[str, bytes]:
    """The reports by name, from every built table but `specific_dealprints`. A section needs its tables.

    `files` are those of the dataset that the page is to link to, and `declared` are the tables as a
    fetched manifest describes them. `own` are a user's tables, from an older release, whose names are ours
    now: they are listed, but get no section.
    """
    rows = {name: table.height for name, table in tables.items()}
    if "generic_dealprints" in tables:
        rows["specific_dealprints"] = int(tables["generic_dealprints"]["p"].cast(pl.Int64).sum())
    declared = [*map(_without_paths, declared or (TABLES[name] for name in TABLES if name in rows))]

    tables = {name: table for name, table in tables.items() if name not in own}
    made = [make(tables[name], ranks) for name, make in _SECTIONS.items() if name in tables]
    if "relay_capacity" in tables and "relay_scores" in tables:
        made.append(relay_section.relays(tables["relay_capacity"], tables["relay_scores"]))
    made.append(lookup_sections.dealprints(rows, ranks))
    made += [
        checks_section.checks(declared, rows, ranks),
        data_dictionary(declared, rows, files or {}, ranks),
    ]
    if files:
        made.append(downloads(files, ranks))
    if ranks == FULL_DECK:
        made.append(lookup_sections.dealprint_lookup())
    sections = {section.name: section for section in made}
    if ranks == FULL_DECK and "points" in sections:
        text, *rest = sections["points"].blocks
        blocks = [text, lookup_sections.points_between(tables), *rest]
        sections["points"] = replace(sections["points"], blocks=blocks)

    reports = {f"{name}.md": as_markdown(sections[name]) for name in _AS_MARKDOWN if name in sections}
    if "longest_suit" in tables:
        plot = dealprint_sections.longest_suit_plot(tables["longest_suit"], ranks)
        reports[dealprint_sections.LONGEST_SUIT_PLOT] = plot
    if "tricks_by_strength" in tables:
        reports["game.svg"] = trick_sections.game_plot(tables["tricks_by_strength"])
    reports["index.html"] = _page(sections, ranks)
    return {name: text.encode() for name, text in reports.items()}


def _without_paths(table: Table) -> Table:
    """A reader of the reports has no clone to look in."""
    columns = tuple(replace(column, meaning=_FOLDER.sub("", column.meaning)) for column in table.columns)
    return replace(table, meaning=_FOLDER.sub("", table.meaning), columns=columns)


def _page(sections: dict[str, Section], ranks: int) -> str:
    parts = {
        part: [sections[name] for name in names if name in sections] for part, names in _CONTENTS.items()
    }
    return render(
        "index.html", parts=parts, ranks=ranks, deals=total_deals(ranks), full_deck=ranks == FULL_DECK
    )
