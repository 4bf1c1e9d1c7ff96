"""Thrift's compact protocol, in which Parquet writes its page headers and its footer."""

from collections.abc import Callable
from typing import TypeAlias


class Long(int):
    """Thrift's i64. A plain int is an i32, as is any enum."""


Value: TypeAlias = "bool | int | str | bytes | list[Value] | Struct"
Struct: TypeAlias = "dict[int, Value]"  # by field number, ascending

_TYPES = {int: 5, Long: 6, str: 8, bytes: 8, list: 9, dict: 12}


def structure(**numbers: int) -> Callable[..., Struct]:
    """Declares a struct by its fields' numbers. The result makes one from fields by name; None omits one."""

    def make(**fields: "Value | None") -> Struct:
        given = sorted(fields, key=numbers.__getitem__)
        return {numbers[name]: value for name in given if (value := fields[name]) is not None}

    return make


def varint(number: int) -> bytes:
    """Seven bits to a byte, the lowest first."""
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def encode(value: Value) -> bytes:
    if isinstance(value, bool):
        return bytes([_type(value)])
    if isinstance(value, int):
        return varint(value << 1 ^ value >> 63)
    if isinstance(value, str):
        return encode(value.encode())
    if isinstance(value, bytes):
        return varint(len(value)) + value
    if isinstance(value, list):
        size = varint(len(value)) if len(value) >= 15 else b""
        return bytes([min(len(value), 15) << 4 | _type(value[0])]) + size + b"".join(map(encode, value))
    return _encode_struct(value)


def _encode_struct(fields: Struct) -> bytes:
    encoded, previous = bytearray(), 0
    for number, value in fields.items():
        encoded.append((number - previous) << 4 | _type(value))
        if not isinstance(value, bool):  # whose type tells its value
            encoded += encode(value)
        previous = number
    return bytes(encoded) + b"\0"


def _type(value: Value) -> int:
    if isinstance(value, bool):
        return 1 if value else 2
    return _TYPES[type(value)]
