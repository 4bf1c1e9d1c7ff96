"""What to make of a file that gives no record: an empty output, or deals that must not go unmentioned."""

import re

from dealprints.plumbing.text import decode

_LOOK_WITHIN = 1 << 18

# Hidden files do not count: a Mac leaves `._club.pbn` beside each file.
_ENDING = re.compile(r"[^.].*\.(?:pbn|lin|rbn|rbx|dup|bri|dge|dlm)(?:\.(?:gz|bz2|xz|7z|rar))?", re.IGNORECASE)
_LETTERED_HAND = "".join(f"{suit}[2-9TJQKA]*+" for suit in "SHDC")
_SIGNS = re.compile(
    rf"""\[Deal\ (?:&quot;|\\?")[NESW]:
      | md(?:\||%7[Cc])[1-4]S
      | (?:\.[2-9TJQKA]*+){{3}}\ (?=[2-9TJQKA.]{{16}}\s)
      | north_spades\W++(?>quot\W++)*+[AKQJT1-9]
      | handviewer\.html(?:\?[^\s'"]{{0,200}}?(?:myhand=M|linurl=[^\s'"]{{0,200}}[0-9])|%3F)
      | (?=S\w{{16}}\b){_LETTERED_HAND}\b""",
    re.VERBOSE,
)
_MARKUP = re.compile(r"(?><[^<>]*+>|&\w++;|\s)++")
# A suit headed by an honour, such as `KJ73` or `K J 10`. A deal has about eleven.
_HOLDING = re.compile(r"[AKQJ](?<![A-BE-GI-RT-Za-z0-9].)(?> ?(?:[KQJT2-9]|10))++(?![A-Za-z0-9])")
_HOLDINGS_OF_A_DEAL, _LONGEST_DEAL = 6, 400

_MAY_HAVE_NO_BYTES = (".lin", ".oneline", ".bri", ".dge", ".dup", "<stdin>")
_LONGEST_EMPTY = 1 << 13
_EMPTY_OUTPUT = re.compile(
    r"""(?: %\ PBN.*+ (?>\n++%.*+)*+
          | \[\s*+\]
          | (?:\w++,)*?deal,[\w,]*+  # the heading of CSV
          | \[Document\] (?=(?s:.*)\nTo\ board=0\n) (?s:.*)
        )\s*+""",
    re.VERBOSE,
)


def is_empty_output(content: bytes, name: str) -> bool:
    """Whether it is what a writer leaves when there are no records. For some that is no bytes at all."""
    if not content:
        return name.lower().endswith(_MAY_HAVE_NO_BYTES)
    return len(content) < _LONGEST_EMPTY and bool(_EMPTY_OUTPUT.fullmatch(decode(content)))


def seems_to_hold_deals(text: str, name: str) -> bool:
    """By the start of its text, or by its name."""
    text = text[:_LOOK_WITHIN]
    if text.strip() and _ENDING.fullmatch(name.replace("\\", "/").rpartition("/")[2]):
        return True
    return bool(_SIGNS.search(text)) or _shows_hands(text) or _shows_hands(_MARKUP.sub(" ", text))


def _shows_hands(text: str) -> bool:
    """Whether many holdings stand close together, as they do in any diagram or line of hands."""
    found = list(_HOLDING.finditer(text))
    for start in range(len(found) - _HOLDINGS_OF_A_DEAL + 1):
        run = found[start : start + _HOLDINGS_OF_A_DEAL]
        if run[-1].end() - run[0].start() < _LONGEST_DEAL:
            holdings = {holding[0].replace(" ", "") for holding in run}
            if len(holdings) >= len(run) - 1 and sum(map(len, holdings)) >= 3 * len(holdings):
                return True
    return False
