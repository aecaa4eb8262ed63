"""One network's training step. On CUDA it is recorded once as a graph, and then replayed."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from export.training.devices import has_bfloat16, moved_to, outputs_of
from export.training.losses import weighted_mean
from export.training.plate_batch import PlateBatch
from export.training.replay import ReplayBuffer

_WEIGHT_DECAY, _MOMENTUM, _MOST_GRADIENT = 0.04, 0.95, 20.0
# Batch normalization's running statistics average about this many views, whatever the batch's size.
_STATISTICS_VIEWS = 5120
_BRIDGE_VIEWS, _STEPS_BEFORE_RECORDING = 4096, 3


def _orthogonalized(matrices: Tensor) -> Tensor:
    """Muon's five Newton-Schulz steps, for a stack of matrices at once."""
    x = matrices.bfloat16() if has_bfloat16(matrices.device) else matrices
    x = x.mT if (is_tall := x.shape[1] > x.shape[2]) else x
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return (x.mT if is_tall else x).float()


class Learner:
    """Muon for the inner kernels, stacked by shape, and AdamW for the rest.

    A plate network that has a teacher also learns its pooled features, through a linear bridge.
    """

    def __init__(
        self, network: nn.Module, replay: ReplayBuffer, batch_size: int, device: torch.device
    ) -> None:
        self.network, self._replay = moved_to(network, device), replay
        # A graph reads its inputs from fixed places.
        self._index = torch.zeros(batch_size, dtype=torch.long, device=device)
        self._rate = torch.zeros((), device=device)
        self._graph: torch.cuda.CUDAGraph | None = None
        self._steps, self._bridge = 0, self._fitted_bridge()
        self._trained = nn.ModuleList([network, *filter(None, [self._bridge])]).train()
        for layer in network.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.momentum = batch_size / _STATISTICS_VIEWS
        by_shape, rest = defaultdict[torch.Size, list[Tensor]](list), list[Tensor]()
        for p in self._trained.parameters():
            is_inner = p.ndim == 4 and p.shape[1] > 4 and p.shape[2] > 1
            (by_shape[p.shape] if is_inner else rest).append(p)
        self._kernels: list[list[Tensor]] = list(by_shape.values())
        self._momenta = [torch.zeros(len(k), *k[0].shape, device=device) for k in self._kernels]
        groups: list[dict[str, Any]] = [
            {"params": [p for p in rest if p.ndim > 1], "weight_decay": _WEIGHT_DECAY},
            {"params": [p for p in rest if p.ndim == 1], "weight_decay": 0.0},
        ]
        self._is_cuda = device.type == "cuda"
        self._adam = torch.optim.AdamW(
            groups, self._rate, (0.9, 0.98), fused=True, capturable=self._is_cuda
        )

    def step(self, index: Tensor, rate: float) -> None:
        """Learn from the replay buffer's views at `index`."""
        self._index.copy_(index)
        self._rate.fill_(rate)
        self._steps += 1
        if not self._is_cuda:
            self._learn()
        elif self._steps <= _STEPS_BEFORE_RECORDING:
            # PyTorch needs a few steps on a side stream before it can record one.
            (side := torch.cuda.Stream()).wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                self._learn()
            torch.cuda.current_stream().wait_stream(side)
        else:
            if self._graph is None:
                self._graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self._graph):
                    self._learn()
            self._graph.replay()

    def state(self) -> dict[str, Any]:
        adam = self._adam.state_dict()
        return {"weights": self._trained.state_dict(), "momenta": self._momenta, "adam": adam}

    def restore(self, state: dict[str, Any]) -> None:
        self._trained.load_state_dict(state["weights"])
        self._momenta = state["momenta"]
        self._adam.load_state_dict(state["adam"])
        for group in self._adam.param_groups:
            group["lr"] = self._rate

    @torch.no_grad()
    def _fitted_bridge(self) -> nn.Linear | None:
        """Least squares gives the bridge its start. A random one would undo trained features."""
        index = torch.arange(min(len(self._replay), _BRIDGE_VIEWS), device=self._index.device)
        pairs = []
        for batch, taught in map(self._replay.rows, index.split(64)):
            if not (taught and isinstance(batch, PlateBatch)):
                return None
            features = outputs_of(self.network.eval(), batch.pixels)[2]
            pairs.append((features.flatten(1), taught[2].flatten(1)))
        ours, theirs = (torch.cat(side) for side in zip(*pairs, strict=True))
        centred = ours - ours.mean(0)
        ridge = torch.eye(ours.shape[1], device=ours.device) * (centred**2).sum(0).mean() * 0.01
        weights = torch.linalg.solve(centred.T @ centred + ridge, centred.T @ theirs)
        bridge = nn.Linear(ours.shape[1], theirs.shape[1], device=ours.device)
        bridge.load_state_dict({"weight": weights.T, "bias": -ours.mean(0) @ weights})
        return bridge

    def _loss(self) -> Tensor:
        batch, taught = self._replay.rows(self._index)
        outputs = outputs_of(self.network, batch.pixels)
        loss = batch.distilling_loss(outputs, taught) if taught else batch.loss(outputs)
        if self._bridge and isinstance(batch, PlateBatch):
            ours, theirs = self._bridge(outputs[2].flatten(1)), taught[2].flatten(1)
            likeness = functional.cosine_similarity(ours, theirs - theirs.mean(0))
            loss = loss + 2 * weighted_mean(1 - likeness, batch.whole & batch.is_plate)
        return loss

    def _learn(self) -> None:
        self._trained.zero_grad()
        self._loss().backward()
        with torch.no_grad():
            for p in self._trained.parameters():
                _gradient(p).nan_to_num_(0, 0, 0)
            nn.utils.clip_grad_norm_(self._trained.parameters(), _MOST_GRADIENT)
            for kernels, momentum in zip(self._kernels, self._momenta, strict=True):
                gradients = torch.stack([_gradient(kernel) for kernel in kernels])
                momentum.lerp_(gradients, 1 - _MOMENTUM)
                ahead = gradients.lerp(momentum, _MOMENTUM).flatten(2)
                size = self._rate * (0.2 * max(ahead.shape[1:]) ** 0.5)  # As large as AdamW's step.
                updates = (_orthogonalized(ahead) * size).reshape(momentum.shape)
                for kernel, update in zip(kernels, updates, strict=True):
                    kernel.mul_(1 - self._rate * _WEIGHT_DECAY).sub_(update)
            self._adam.step()


def _gradient(parameter: Tensor) -> Tensor:
    assert parameter.grad is not None
    return parameter.grad
