"""The sections that are made from the tables' declarations."""

from collections.abc import Mapping, Sequence

from dealprints.cards.counts import total_deals, total_hands
from dealprints.reports.dictionary import data_dictionary
from dealprints.reports.downloads import Files, downloads
from dealprints.reports.sections import Field, Listing, Section, counts
from dealprints.tables.declaration import Table


def about_the_data(
    declared: Sequence[Table], rows: Mapping[str, int], files: Files, ranks: int
) -> list[Section]:
    sections = [
        _checks([table for table in declared if table.name in rows], rows, ranks),
        data_dictionary(declared, rows, files, ranks),
    ]
    return [*sections, downloads(files, ranks)] if files else sections


def _checks(declared: Sequence[Table], rows: Mapping[str, int], ranks: int) -> Section:
    return Section(
        "checks",
        "Checks",
        [
            f"The deck has {total_deals(ranks):,} deals, which is {4 * ranks}!/({ranks}!)⁴, and "
            f"{total_hands(ranks):,} hands. The build publishes a table only if it passes its checks. "
            "`dealprints verify` counts each finished table again, and says how.",
            Listing(
                "What each table has passed",
                [
                    Field("Table", [table.name for table in declared], "code"),
                    counts("Rows", [rows[table.name] for table in declared]),
                    Field(
                        "Checks",
                        [_claims(table) for table in declared],
                        "text",
                    ),
                ],
            ),
        ],
    )


def _claims(table: Table) -> str:
    claims = [check.claim for check in table.checks]
    if (table.make or table.parts) and table.key:  # the build asks this of every table that it derives
        claims.append(f"no two rows have the same {', '.join(f'`{name}`' for name in table.key)}")
    return "; ".join(claims)
