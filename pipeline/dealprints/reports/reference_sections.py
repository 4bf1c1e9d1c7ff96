"""The sections that are made from the tables' declarations: the checks and the data dictionary."""

from collections.abc import Iterable, Mapping, Sequence

from dealprints.cards.counts import total_deals, total_hands
from dealprints.reports.downloads import Files, downloads
from dealprints.reports.sections import Field, Listing, Section, counts
from dealprints.tables.declaration import Column, Table


def about_the_data(
    declared: Sequence[Table], rows: Mapping[str, int], files: Files, ranks: int
) -> list[Section]:
    declared = [table for table in declared if table.name in rows]
    sections = [checks(declared, rows, ranks), data_dictionary(declared, ranks)]
    return [*sections, downloads(declared, rows, files, ranks)] if files else sections


def checks(declared: Sequence[Table], rows: Mapping[str, int], ranks: int) -> Section:
    return Section(
        "checks",
        "Checks",
        [
            f"The deck has {total_deals(ranks):,} deals, which is {4 * ranks}!/({ranks}!)⁴, and "
            f"{total_hands(ranks):,} hands. The build publishes a table only if it passes its checks. "
            "`dealprints verify` checks the finished files again, row by row, with code of its own.",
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


def data_dictionary(declared: Iterable[Table], ranks: int) -> Section:
    return Section(
        "data_dictionary",
        "Data dictionary",
        [
            "`specific_dealprints` is a folder of Parquet files, in order of `id` by file name. Each other "
            "table is the file `NAME.parquet`. `deals` always counts deals and `hands` hands, exactly; "
            "`probability` runs from 0 to 1.",
            *(_columns(table, ranks) for table in declared),
        ],
    )


def _claims(table: Table) -> str:
    claims = [check.claim for check in table.checks]
    if (table.make or table.parts) and table.key:  # the build asks this of every table that it derives
        claims.append(f"no two rows have the same {', '.join(f'`{name}`' for name in table.key)}")
    return "; ".join(claims)


def _columns(table: Table, ranks: int) -> Listing:
    key = f" Key: {', '.join(f'`{name}`' for name in table.key)}." if table.key else ""
    return Listing(
        table.name,
        [
            Field("Column", [column.name for column in table.columns], "code"),
            Field("Type", [_type(column, ranks) for column in table.columns], "text"),
            Field("Meaning", [column.meaning for column in table.columns], "text"),
        ],
        folded=True,
        note=table.meaning + key + (" Built for the full deck only." if table.full_deck_only else ""),
    )


def _type(column: Column, ranks: int) -> str:
    name = f"decimal({len(str(total_deals(ranks)))},0)" if column.type == "deals" else column.type
    return f"{name} or null" if column.nullable else name
