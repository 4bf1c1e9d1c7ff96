"""The one family of exceptions, and the one kind of warning."""

import sys
import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from types import FrameType

_OURS = ("dealprints", "contextlib")
submitter: ContextVar[FrameType | None] = ContextVar("the caller, in a worker thread", default=None)


class DealprintsError(Exception):
    """The work could not be finished, or a check failed. The command line exits with status 1."""


class InputError(DealprintsError, ValueError):
    """The input cannot be used; the message names the cause and the place. Exit status 2."""


class DealprintsWarning(UserWarning):
    """The input was used, but probably does not mean what its author meant."""


def caller() -> FrameType:
    """The frame that called this package."""
    frame = submitter.get() or sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _OURS:
        frame = frame.f_back
    return frame


def warn(message: str) -> None:
    """The warning points at the caller's line."""
    frame = caller()
    module, shown = frame.f_globals.get("__name__", ""), frame.f_globals.setdefault("__warningregistry__", {})
    warnings.warn_explicit(
        message, DealprintsWarning, frame.f_code.co_filename, frame.f_lineno, module, shown
    )


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, with its leading space, or nothing if no known name is near."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name[:100].lower(), by_lower_case, n=1, cutoff=0.5)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
