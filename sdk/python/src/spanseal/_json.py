"""JSON that cannot be changed once it is read, and loses no digit when it is written."""

from __future__ import annotations

import dataclasses
import functools
import json
import types
import typing
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from ._errors import RequestError, UnavailableError

T = TypeVar("T")


class FrozenMap(Mapping[str, Any]):
    """An immutable mapping. Unlike a mapping proxy, it can be hashed and pickled."""

    def __init__(self, members: Mapping[str, Any]) -> None:
        self._members = {name: freeze(value) for name, value in members.items()}

    def __getitem__(self, name: str) -> Any:
        return self._members[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __hash__(self) -> int:
        return hash(frozenset(self._members.items()))

    def __repr__(self) -> str:
        return repr(self._members)


def freeze(value: Any) -> Any:
    """Return a copy in which objects are `FrozenMap`s and arrays are tuples."""
    if isinstance(value, Mapping):
        return FrozenMap(value)
    if isinstance(value, list | tuple):
        return tuple(map(freeze, value))
    return value


def thaw(value: Any) -> Any:
    """Return a model or a frozen value as plain dicts and lists."""
    if dataclasses.is_dataclass(value):
        return {field.name: thaw(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {name: thaw(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(thaw, value))
    return value


def encode(value: Any) -> bytes:
    try:
        return _write(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise RequestError(
            f"this cannot be written as JSON: {error}",
            "use valid text, finite numbers, booleans, None, lists, and mappings whose keys are text",
        ) from error


def _write(value: Any) -> str:
    # The standard encoder has no way to write a Decimal's own digits.
    if isinstance(value, str):
        return _scalar(value)
    if value is None:
        return "null"
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    if dataclasses.is_dataclass(value):
        members = (
            f'"{field.name}":{_write(getattr(value, field.name))}' for field in dataclasses.fields(value)
        )
        return "{" + ",".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_write, value)) + "]"
    if isinstance(value, Mapping):
        if not all(isinstance(name, str) for name in value):
            raise TypeError("a key is not text")
        return "{" + ",".join(f"{_write(name)}:{_write(member)}" for name, member in value.items()) + "}"
    return _scalar(value)


_scalar = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def decode(shape: type[T], text: bytes) -> T:
    """Read a model. Members that it lacks are passed over, since a later host may add some."""
    try:
        return typing.cast(T, _build(shape, dict(json.loads(text).items())))
    except (TypeError, ValueError, AttributeError) as error:
        raise UnavailableError(
            f"the reply cannot be read as {shape.__name__}: {error}",
            "check that it is spanseal that answers, in a version that suits this package",
        ) from error


def _build(shape: Any, value: Any) -> Any:
    if value is None:
        return None
    container, parts = typing.get_origin(shape), typing.get_args(shape)
    if container in (types.UnionType, typing.Union):  # always `X | None`
        return _build(parts[0], value)
    if container is tuple:
        return tuple(_build(parts[0], item) for item in value)
    if shape in (float, Path):
        return shape(value)
    if isinstance(shape, type) and dataclasses.is_dataclass(shape):
        known = _fields(shape)
        return shape(**{name: _build(known[name], member) for name, member in value.items() if name in known})
    return freeze(value)


_fields = functools.cache(typing.get_type_hints)
