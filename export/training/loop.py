"""The seeded, resumable training loop that the networks share, on a processor or on CUDA."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.fx.experimental.optimization import fuse

from export.training.devices import best_device, moved_to, outputs_of
from export.training.learner import Learner
from export.training.replay import Batch, ReplayBuffer
from export.training.weights import save_weights

_CHECKPOINT_STEPS, _REPORT_STEPS, _WARM_UP_STEPS = 500, 2000, 150
# Each view is learned from about this many times, while it is among the buffer's draws.
_USES, _DRAWS_HELD = 2, 24
# A GPU draws efficiently only in large batches.
_BATCHES_A_DRAW = {"cpu": 1, "cuda": 4}


@dataclass(frozen=True)
class Schedule:
    """A run lasts for `steps` if they are given, and otherwise for `minutes` of training."""

    minutes: float
    steps: int | None
    batch_size: int
    learning_rate: float
    seed: int

    def share_done(self, step: int, seconds: float) -> float:
        return step / self.steps if self.steps else seconds / (60 * self.minutes)

    def rate_at(self, step: int, seconds: float) -> float:
        """Warm up, hold, then fall to zero over the last 65% of the run."""
        left = 1 - self.share_done(step, seconds)
        return self.learning_rate * min((step + 1) / _WARM_UP_STEPS, 1.0, left / 0.65)


@torch.no_grad()
def figures(network: nn.Module, batches: Sequence[Batch]) -> dict[str, float]:
    """Each of the batches' figures, as a percentage."""
    was_training, sums = network.training, defaultdict[str, Tensor](lambda: torch.zeros(2))
    network.eval()
    for batch in batches:
        for name, (right, counted) in batch.tally(outputs_of(network, batch.pixels)).items():
            sums[name] += torch.stack([(right & counted).sum(), counted.sum()]).cpu()
    network.train(was_training)
    return {name: round(100 * float(a / b), 1) for name, (a, b) in sums.items() if b}


def train(
    networks: Mapping[str, nn.Module],
    draw: Callable[[int], Batch],
    checks: Mapping[str, Sequence[Batch]],
    run: Path,
    schedule: Schedule,
    teacher: nn.Module | None = None,
) -> None:
    """Train some networks on the same views, and write `run/NAME.pt` for each.

    `draw` makes a given number of views. A run that finds `run/checkpoint.pt` goes on from it.
    """
    device, checkpoint = best_device(), run / "checkpoint.pt"
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    run.mkdir(parents=True, exist_ok=True)
    saved = torch.load(checkpoint, device, weights_only=True) if checkpoint.exists() else {}
    step, seconds = saved.get("step", 0), saved.get("seconds", 0.0)
    teacher = moved_to(fuse(teacher.eval()), device).requires_grad_(False) if teacher else None
    batches = _BATCHES_A_DRAW[device.type]
    size, steps_a_draw = schedule.batch_size * batches, _USES * batches
    replay = ReplayBuffer(lambda: draw(size), teacher, _DRAWS_HELD, schedule.seed)
    replay.advance_to(step // steps_a_draw)
    learners = {n: Learner(net, replay, schedule.batch_size, device) for n, net in networks.items()}
    for name, state in saved.get("learners", {}).items():
        learners[name].restore(state)

    def report() -> None:
        for name, network in networks.items():
            scores = {kind: figures(network, views) for kind, views in checks.items()}
            print(f"{name}, step {step}, {seconds / 60:.1f} min: {scores}", flush=True)

    report()
    started = time.monotonic() - seconds
    while schedule.share_done(step, seconds) < 1:
        replay.advance_to(step // steps_a_draw)
        order = torch.Generator().manual_seed(schedule.seed * 10_000_000 + step)
        index = torch.randint(len(replay), (schedule.batch_size,), generator=order)
        for learner in learners.values():
            learner.step(index, schedule.rate_at(step, seconds))
        step, seconds = step + 1, time.monotonic() - started
        is_last = schedule.share_done(step, seconds) >= 1
        if is_last or step % _CHECKPOINT_STEPS == 0:
            states = {name: learner.state() for name, learner in learners.items()}
            saved = {"learners": states, "step": step, "seconds": seconds}
            torch.save(saved, run / "checkpoint.tmp")
            for name, network in networks.items():
                save_weights(network, run / f"{name}.pt")
            (run / "checkpoint.tmp").replace(checkpoint)
        if is_last or step % _REPORT_STEPS == 0:
            report()
