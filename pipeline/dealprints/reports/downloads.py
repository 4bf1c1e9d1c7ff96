"""The page's links to the dataset's files, from `outputs/reports` and from the flat folder of a release."""

import re
from collections.abc import Mapping, Sequence

from dealprints.reports.jinja import render
from dealprints.reports.sections import Figure, Section
from dealprints.tables.registry import FULL_DECK

# For each table, its files' paths from the root of the dataset, and their sizes in bytes.
Files = Mapping[str, Sequence[tuple[str, int]]]

_QUERY = """SELECT pattern, probability
FROM 'patterns.parquet'
ORDER BY probability DESC
LIMIT 5;"""
_LINK = re.compile(r'<a href="\.\./([^"]+)" download>([^<]*)</a>( <small>[^<]*</small></span>)?')


def downloads(files: Files, ranks: int) -> Section:
    html = render(
        "downloads.html", query=_QUERY if "patterns" in files else None, can_copy=ranks == FULL_DECK
    )
    return Section(
        "data",
        "Get the data",
        [
            "The tables behind this page are Parquet files, which DuckDB, polars, pandas and R all read.",
            Figure(html),
        ],
    )


def for_release(page: bytes, sizes: Mapping[str, int]) -> bytes:
    """The page for a folder where it lies beside files of these names and sizes, CSV files included."""

    def moved(link: re.Match[str]) -> str:
        name = link[1].replace("/", "-")
        html = f'<a href="{name}" download>{name}</a>{link[3] or ""}'
        if link[3] and (csv := name.replace(".parquet", ".csv")) in sizes:
            html += f' <span><a href="{csv}" download>CSV</a> <small>{size_text(sizes[csv])}</small></span>'
        return html

    return _LINK.sub(moved, page.decode()).encode()


def size_text(size: int) -> str:
    if size < 999_500:
        return f"{max(round(size / 1e3), 1)} kB"
    return f"{size / 1e6:.1f} MB"
