"""The command-line options that both training steps take."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import torch
import typer
from torch import Tensor, nn

from export.training.weights import NAMES, load_weights

RunFolder = Annotated[Path, typer.Argument(help="Output folder. A run found there is continued.")]
BankFolder = Annotated[Path, typer.Argument(exists=True, help="Output of export.build_bank.")]
StartFrom = Annotated[
    list[Path] | None, typer.Option(exists=True, help="Weights to train further. Repeatable.")
]
Teacher = Annotated[Path | None, typer.Option(exists=True, help="Weights to distil from.")]
ImageNet = Annotated[
    Path | None,
    typer.Option(exists=True, help="Train a teacher, from timm/resnet34.a1_in1k's state dict."),
]
Minutes = Annotated[float, typer.Option(min=0.01, help="How long to train.")]
Steps = Annotated[int | None, typer.Option(min=1, help="Train for this many steps instead.")]


def first_networks(
    start_from: Sequence[Path] | None,
    imagenet: Path | None,
    students: Sequence[Callable[[], nn.Module]],
    teacher: Callable[[Mapping[str, Tensor]], nn.Module],
) -> dict[str, nn.Module]:
    """The networks to train, by name: the given ones, a new teacher, or else new students."""
    if start_from:
        networks = [load_weights(path) for path in start_from]
    elif imagenet:
        networks = [teacher(torch.load(imagenet, weights_only=True))]
    else:
        networks = [build() for build in students]
    return {NAMES[type(network)]: network for network in networks}
