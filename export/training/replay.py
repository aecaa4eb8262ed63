"""A replay buffer: the newest views, each with what the teacher said of it."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, ClassVar, Protocol

import torch
from torch import Tensor, nn

from export.training.devices import outputs_of


class Batch(Protocol):
    """A dataclass of tensors, each with a row for each view. `pixels` comes first."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def pixels(self) -> Tensor: ...

    def loss(self, outputs: Sequence[Tensor]) -> Tensor: ...

    def distilling_loss(self, outputs: Sequence[Tensor], taught: Sequence[Tensor]) -> Tensor: ...

    def tally(self, outputs: Sequence[Tensor]) -> dict[str, tuple[Tensor, Tensor]]: ...


class ReplayBuffer:
    """Holds `slots` draws. Drawing and teaching cost as much as learning, so views are reused.

    Each draw has a seed of its own, so a resumed run holds the same views as an unbroken one.
    """

    def __init__(
        self, draw: Callable[[], Batch], teacher: nn.Module | None, slots: int, seed: int
    ) -> None:
        self._draw, self._teacher, self._slots, self._seed = draw, teacher, slots, seed
        self._columns: list[Tensor] = []
        self._next = 0

    def __len__(self) -> int:
        return len(self._columns[0])

    def advance_to(self, first: int) -> None:
        """Hold the draws that are numbered from `first` on."""
        for number in range(max(self._next, first), first + self._slots):
            self._store(number)
        self._next = first + self._slots

    def rows(self, index: Tensor) -> tuple[Batch, list[Tensor]]:
        """Some views, and the teacher's outputs for them if there is a teacher."""
        pixels, *rest = (column[index] for column in self._columns)
        labels, taught = rest[: self._fields - 1], rest[self._fields - 1 :]
        return self._kind(pixels.float().permute(0, 3, 1, 2), *labels), taught

    @torch.no_grad()
    def _store(self, number: int) -> None:
        torch.manual_seed(self._seed * 10_000_000 + number)
        batch = self._draw()
        self._kind: Callable[..., Batch] = type(batch)
        self._fields = len(fields(batch))
        parts = [getattr(batch, field.name) for field in fields(batch)]
        parts += outputs_of(self._teacher, batch.pixels) if self._teacher else []
        parts = [part.nan_to_num(0, 0, 0) if part.is_floating_point() else part for part in parts]
        parts[0], size = parts[0].permute(0, 2, 3, 1).half(), len(batch.pixels)
        if not self._columns:
            self._columns = [part.new_empty(size * self._slots, *part.shape[1:]) for part in parts]
        start = number % self._slots * size
        for column, part in zip(self._columns, parts, strict=True):
            column[start : start + size] = part
