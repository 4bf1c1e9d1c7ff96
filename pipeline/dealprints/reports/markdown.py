"""A section as Markdown."""

import re
from textwrap import fill

from dealprints.plumbing.rows import without_markup
from dealprints.reports.sections import Block, Field, Figure, Listing, Section


def as_markdown(section: Section) -> str:
    parts = [f"# {section.title}", *(_block(block, section) for block in section.blocks)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: Block, section: Section) -> str:
    if isinstance(block, Figure):
        return f"![{section.title}]({block.file})" if block.file else ""
    if isinstance(block, Listing):
        return "\n\n".join(filter(None, [f"## {block.caption}", _paragraph(block.note), _table(block)]))
    return _paragraph(block)


def _paragraph(text: str) -> str:
    return fill(text, 110, break_long_words=False, break_on_hyphens=False)


def _table(listing: Listing) -> str:
    lines = [
        [_escaped(field.title) for field in listing.fields],
        ["--:" if field.kind == "number" else "---" for field in listing.fields],
        *(
            [_cell(field, text) for field, text in zip(listing.fields, row, strict=True)]
            for row in listing.rows
        ),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(field: Field, text: str) -> str:
    if field.kind == "code" and text and not re.search(r"[`|\n]", text):
        return f"`{text}`"
    return _escaped(text)


def _escaped(text: str) -> str:
    """Users name their own filters and schemes; a name must neither end its cell nor open a tag or a link."""
    return without_markup(" ".join(text.split()))
