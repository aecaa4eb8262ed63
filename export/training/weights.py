"""Weight files. The names of its parameters say which network a file belongs to."""

from pathlib import Path

import torch
from torch import nn

from edge.errors import ModelError
from export.training.networks import CharacterNet, Locator, PlateNet, WidePlateNet
from export.training.teachers import LocatorTeacher, PlateTeacher, WideLocator

NAMES: dict[type[nn.Module], str] = {
    PlateNet: "plate",
    WidePlateNet: "plate-wide",
    Locator: "locator",
    CharacterNet: "witness",
    WideLocator: "locator-teacher",
    PlateTeacher: "plate-teacher",
    LocatorTeacher: "locator-teacher",
}


def save_weights(network: nn.Module, path: Path) -> None:
    """Write the weights in half precision, which is small enough to commit."""
    state = {
        name: (values.half() if values.is_floating_point() else values).cpu().contiguous()
        for name, values in network.state_dict().items()
    }
    torch.save(state, path.with_suffix(".tmp"))
    path.with_suffix(".tmp").replace(path)


def load_weights(path: Path) -> nn.Module:
    state = torch.load(path, weights_only=True)
    for build in NAMES:
        if (network := build()).state_dict().keys() == state.keys():
            network.load_state_dict(state)
            return network.eval()
    raise ModelError(f"{path}: these weights fit none of this version's networks")
