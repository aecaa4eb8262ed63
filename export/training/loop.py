"""The seeded, resumable training loop that the networks share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from edge.arrays import Image
from export.training.networks import PIXEL_MEAN, PIXEL_SCALE, ConvNet, save_weights

_CHECKPOINT_STEPS = 200
_WARM_UP_STEPS = 100
# Drawing a batch costs as much as learning from it, so each is used again this many steps later.
_ECHO_STEPS = 100


class Batch(Protocol):
    pixels: Image

    def loss(self, output: Tensor) -> Tensor: ...


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seed: int
    threads: int

    def rate_at(self, step: int) -> float:
        """Warm up, hold, then fall linearly over the last 60% of the run."""
        share = min((step + 1) / _WARM_UP_STEPS, 1.0, (self.steps - step) / (0.6 * self.steps))
        return self.learning_rate * share


def normalize(pixels: Image) -> Tensor:
    return (torch.from_numpy(pixels).float() - PIXEL_MEAN) * PIXEL_SCALE


def train(
    network: ConvNet,
    draw: Callable[[np.random.Generator], Batch],
    run: Path,
    schedule: Schedule,
) -> None:
    """Train on the batches that `draw` makes, and write `run/weights.pt`.

    A run that finds `run/checkpoint.pt` goes on from it. Each batch seeds its own generator, so a
    resumed run sees the same batches as an unbroken one.
    """
    torch.set_num_threads(schedule.threads)
    cv2.setNumThreads(1)
    run.mkdir(parents=True, exist_ok=True)
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    # Muon needs matrices, so it gets flat views that share the kernels' memory.
    kernels = [p for p in network.body.parameters() if p.ndim == 4][1:]
    matrices = [_flat(kernel.detach()) for kernel in kernels]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    optimizers = [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0.01),
    ]
    checkpoint, start = run / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        for optimizer, state in zip(optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        start = saved["step"]

    @lru_cache(_ECHO_STEPS)
    def numbered(number: int) -> Batch:
        return draw(np.random.default_rng([schedule.seed, number]))

    # Emulated bfloat16 is far slower than float32.
    has_bf16 = torch.cpu._is_avx512_bf16_supported()
    losses = []
    steps = range(start, schedule.steps)
    progress = tqdm(steps, run.name, total=schedule.steps, initial=start, mininterval=5)
    for step in progress:
        network.zero_grad()
        batch = numbered(step // (2 * _ECHO_STEPS) * _ECHO_STEPS + step % _ECHO_STEPS)
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bf16):
            output = network(normalize(batch.pixels))
        loss = batch.loss(output)
        loss.backward()
        losses.append(loss.item())
        for kernel, matrix in zip(kernels, matrices, strict=True):
            assert kernel.grad is not None
            matrix.grad = _flat(kernel.grad)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = schedule.rate_at(step)
            optimizer.step()
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == schedule.steps:
            progress.set_postfix(loss=f"{np.mean(losses):.3f}")
            losses.clear()
            states = [optimizer.state_dict() for optimizer in optimizers]
            saved = {"network": network.state_dict(), "optimizers": states, "step": step + 1}
            torch.save(saved, run / "checkpoint.tmp")
            save_weights(network, run / "weights.pt")
            (run / "checkpoint.tmp").replace(checkpoint)


def _flat(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
