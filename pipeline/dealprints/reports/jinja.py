"""The templates that every HTML page and plot is made from.

A page extends `base.html`, which carries the style sheet, and fills the blocks `title` and `body`.
"""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from dealprints.plumbing.text import counted, percent


def render(template: str, **values: Any) -> Markup:
    """Fill in a file of `templates/`. Values are escaped, unless they are markup already, as charts are."""
    return Markup(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("dealprints.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        counted=counted, percent=percent, thousands="{:,}".format, prose=_prose, suits=_suits
    )
    return environment


def _prose(text: str) -> Markup:
    """Plain text in which `this` is code, as it is in Markdown."""
    parts = text.split("`")
    return Markup().join(
        Markup("<code>%s</code>") % part if n % 2 else _suits(part) for n, part in enumerate(parts)
    )


def _suits(text: object) -> Markup:
    """Plain text, with its hearts and diamonds in red."""
    return Markup(re.sub("[♥♦]", r'<span class="red">\g<0></span>', str(escape(text))))
