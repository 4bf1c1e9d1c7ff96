"""Keeps a public function's failures within our family of exceptions.

Arguments are held to their annotations only once a call has failed, so whatever works is still taken: a
numpy integer for an `int`, say.
"""

import functools
import inspect
import types
import typing
from collections.abc import Callable, Iterator
from typing import Any

from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.text import printable


class WrongType(InputError, TypeError):
    """An argument is of a type that the function cannot use."""


def guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*positional: Any, **named: Any) -> Any:
        try:
            return function(*positional, **named)
        except DealprintsError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise DealprintsError(f"{place}{error.strerror or error}") from error
        except (TypeError, AttributeError, ValueError) as error:
            for name, value in _misfits(function, positional, named):
                shown = printable(repr(value)[:60])
                raise WrongType(f"{function.__name__}() cannot take {shown} as its '{name}'") from error
            raise

    return call


def _misfits(
    function: Callable[..., Any], positional: tuple[Any, ...], named: dict[str, Any]
) -> Iterator[tuple[str, Any]]:
    signature = inspect.signature(function)
    try:
        parameters, arguments = signature.parameters, signature.bind(*positional, **named).arguments
    except TypeError:  # an argument is missing or unknown, which Python has said
        return
    for name, given in arguments.items():
        holder = types.SimpleNamespace(__annotations__={name: parameters[name].annotation})
        try:
            wanted = typing.get_type_hints(holder, function.__globals__)[name]
        except NameError:  # a type that only the type checker imports
            continue
        values = given if parameters[name].kind is inspect.Parameter.VAR_POSITIONAL else [given]
        yield from ((name, value) for value in values if not _fits(value, wanted))


def _fits(value: Any, wanted: Any) -> bool:
    origin, inner = typing.get_origin(wanted), typing.get_args(wanted)
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, each) for each in inner)
    if origin is typing.Literal or wanted is Any:
        return wanted is Any or isinstance(value, type(inner[0]))
    if not isinstance(value, origin or wanted):
        return False
    items = value if inner and isinstance(value, list | tuple | set | dict | bytes) else ()
    return all(_fits(item, inner[0]) for item in items)
