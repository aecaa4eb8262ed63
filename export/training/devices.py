"""Running a network on CUDA where there is any, and otherwise on the processor."""

import torch
from torch import Tensor, nn


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is far slower than float32."""
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


def moved_to(network: nn.Module, device: torch.device) -> nn.Module:
    moved: nn.Module = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return moved


def outputs_of(network: nn.Module, pixels: Tensor) -> list[Tensor]:
    # A CUDA graph cannot record autocast's cache of converted weights.
    device = pixels.device
    with torch.autocast(device.type, torch.bfloat16, has_bfloat16(device), cache_enabled=False):
        return [output.float() for output in network(pixels)]
