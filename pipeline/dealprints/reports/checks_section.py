"""The section on the checks that a build makes."""

from collections.abc import Mapping, Sequence

from dealprints.cards.counts import total_deals, total_hands
from dealprints.plumbing.text import listed
from dealprints.reports.sections import Field, Listing, Section, counts
from dealprints.tables.declaration import Table


def checks(declared: Sequence[Table], rows: Mapping[str, int], ranks: int) -> Section:
    tables = [table for table in declared if table.name in rows]
    text = (
        f"The deck has {total_deals(ranks):,} deals, which is {4 * ranks}!/({ranks}!)⁴, and "
        f"{total_hands(ranks):,} hands. The build publishes a table only if it passes its checks. "
        "`dealprints verify` counts each finished table again, and says how."
    )
    fields = [
        Field("Table", [table.name for table in tables], "code"),
        counts("Rows", [rows[table.name] for table in tables]),
        Field("Checks", [_claims(table) for table in tables], "text"),
    ]
    return Section("checks", "Checks", [text, Listing("What each table has passed", fields)])


def _claims(table: Table) -> str:
    claims = [check.claim for check in table.checks]
    if (table.make or table.parts) and table.key:  # the build asks this of every table that it derives
        claims.append(f"no two rows have the same {listed(table.key, 'and')}")
    return "; ".join(claims)
