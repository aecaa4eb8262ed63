"""Values that are worked out only when they are first read."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class LazyTuple(Generic[T]):
    """A dataclass field that holds a tuple, and may be given a function that makes it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: tuple[T, ...] | Callable[[], tuple[T, ...]]) -> None:
        instance.__dict__[self._name] = value

    def __get__(self, instance: object, owner: type | None = None) -> tuple[T, ...]:
        if instance is None:
            return ()
        value = instance.__dict__[self._name]
        if callable(value):
            value = instance.__dict__[self._name] = value()
        return tuple(value)


def fields_of(instance: Any) -> dict[str, Any]:
    """A dataclass's fields, for `json.dumps`. Unlike `vars`, it works out the lazy ones."""
    return {field.name: getattr(instance, field.name) for field in fields(instance)}
