"""Where a batch of plates lies in its views: seen from some side, boxed loosely, partly hidden."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from edge.vision.views import CODE_HEIGHT_IN_VIEW_PX, PLATE_VIEW_WH
from export.training.batch_random import BatchRandom

_FAR = 9.0  # In plate widths: beyond any view.
_HIDDEN_SHARE = 0.14


def moved(points: Tensor, matrices: Tensor) -> Tensor:
    """Batch x point x 2, through one homography per picture."""
    projected = functional.pad(points, (0, 1), value=1.0) @ matrices.mT
    return projected[..., :2] / projected[..., 2:]


def _matrices(*entries: Tensor) -> Tensor:
    return torch.stack(entries, 1).view(-1, 3, 3)


def is_serial(glyphs: Tensor) -> Tensor:
    return (glyphs[..., 2] > 0) & (glyphs[..., 5] == 0)


@dataclass(frozen=True)
class Hiding:
    """The span of u that cannot be seen, and what hides it: a thing, the picture's edge, or a box
    that is too short. The span of a plate that is whole lies far outside the view.
    """

    start: Tensor
    end: Tensor
    by_thing: Tensor
    by_edge: Tensor
    by_box: Tensor

    @classmethod
    def draw(cls, random: BatchRandom, allowed: Tensor) -> "Hiding":
        hiding, how = random.chance(_HIDDEN_SHARE) & allowed, random.uniform()
        # Losing one character is the hardest to see, so the ends are drawn most.
        reach, at_left = 1.02 - 0.7 * random.uniform() ** 1.5, random.chance(0.5)
        start, end = torch.where(at_left, -_FAR, reach), torch.where(at_left, 1 - reach, _FAR)
        post, is_post = random.uniform(0.1, 0.7), how < 0.13
        start = torch.where(is_post, post, start)
        end = torch.where(is_post, post + random.uniform(0.1, 0.28), end)
        return cls(
            torch.where(hiding, start, _FAR),
            torch.where(hiding, end, _FAR),
            hiding & (how < 0.7),
            hiding & (how >= 0.7) & (how < 0.82),
            hiding & (how >= 0.82),
        )

    @property
    def shown(self) -> tuple[Tensor, Tensor]:
        """The span of u between the hidden ends."""
        left = torch.where(self.start == -_FAR, self.end, -_FAR)
        return left, torch.where(self.end == _FAR, self.start, _FAR)

    def covered(self, glyphs: Tensor, widened: float = 1.0) -> Tensor:
        """The hidden share of each glyph's width, after widening the glyphs."""
        u, half = glyphs[..., 0], glyphs[..., 2] * widened / 2
        both = (u + half).minimum(self.end[:, None]) - (u - half).maximum(self.start[:, None])
        return both.clamp(min=0) / (2 * half).clamp(min=1e-6)


def viewpoint(
    random: BatchRandom, aspect: Tensor, severity: Tensor, may_be_steep: Tensor
) -> Tensor:
    """From u and v to the camera's plane, in plate heights from the plate's middle."""
    zero, steep = torch.zeros_like(severity), random.chance(0.2 * severity) & may_be_steep
    tilt = torch.where(steep, random.uniform(-0.7, 0.7), random.normal(0.05) * severity)
    # Characters turn with a rolled camera, but stay upright for one that is high and to the side.
    lean = tilt * random.uniform(-0.6, 1.6).clamp(0, 1) + random.normal(0.08) * severity
    lean = torch.where(random.chance(0.1 * severity) & ~steep, random.uniform(-0.5, 0.5), lean)
    length = (1 - 0.5 * severity * random.uniform() ** 2) * aspect
    far_x, far_y = (random.normal(0.13) * severity).clamp(-0.4, 0.4), random.normal(0.04) * severity
    turn = _matrices(
        *(length * tilt.cos(), -lean.sin(), zero),
        *(length * tilt.sin(), lean.cos(), zero),
        *(far_x, far_y, zero + 1),
    )
    turn[:, :, 2] -= (turn[:, :, 0] + turn[:, :, 1]) / 2
    return turn


def located_box(
    random: BatchRandom, turn: Tensor, glyphs: Tensor, hiding: Hiding
) -> tuple[Tensor, Tensor]:
    """Two corners of the window that the locator, or a user who crops, might give."""
    left, right = hiding.shown
    only_shown = random.chance(0.6) | hiding.by_box
    left, right = (left * only_shown).clamp(min=0), torch.where(only_shown, right, 1).clamp(max=1)
    u, v = torch.stack([left, right, right, left], 1), turn.new_tensor([0, 0, 1, 1])
    corners = moved(torch.stack([u, v.expand_as(u)], -1), turn)
    low, high = corners.amin(1), corners.amax(1)
    size = high - low
    slack = torch.where(random.chance(0.1), random.uniform(1, 2.8), random.uniform(-0.15, 1))[
        :, None
    ]
    reach = size * torch.stack([(~hiding.by_box).float(), torch.full_like(left, 1.9)], 1)
    low = low - (0.09 * slack + random.normal(0.028, 2)) * reach
    high = high + (0.09 * slack + random.normal(0.028, 2)) * reach
    # Every character that counts stays in the window.
    centres, counts = moved(glyphs[..., :2], turn), is_serial(glyphs)[..., None]
    halves = glyphs[..., 2:4] * turn[:, :2, :2].norm(dim=1)[:, None] * 0.45
    low = low.minimum(torch.where(counts, centres - halves, 99).amin(1))
    return low, high.maximum(torch.where(counts, centres + halves, -99).amax(1))


def code_box(random: BatchRandom, turn: Tensor, glyphs: Tensor) -> tuple[Tensor, Tensor]:
    """A magnified look at the code or, where there is none, at what might be taken for it."""
    is_letter = glyphs[..., 5:]
    letters = is_letter.sum(1)
    u = torch.where(random.chance(0.6), random.uniform(0, 0.1), random.uniform())
    anywhere = moved(torch.stack([u, random.uniform(0.1, 0.9)], 1)[:, None], turn)[:, 0]
    places = torch.cat([moved(glyphs[..., :2], turn), glyphs[..., 3:4]], -1)
    mean = (places * is_letter).sum(1) / letters.clamp(min=1)
    tall = torch.where(letters > 0, mean[:, 2:], random.uniform(0.12, 0.25, 1))
    spot = torch.where(letters > 0, mean[:, :2], anywhere) + random.normal(0.3, 2) * tall
    zoom = (random.normal(0.14, 1) + random.normal(0.07, 2)).exp()
    reach = tall / CODE_HEIGHT_IN_VIEW_PX * turn.new_tensor(PLATE_VIEW_WH) / 2 * zoom
    return spot - reach, spot + reach


def to_view(low: Tensor, high: Tensor) -> Tensor:
    """The homographies that stretch windows over the view."""
    scale = low.new_tensor(PLATE_VIEW_WH) / (high - low)
    (along, across), (x, y) = scale.T, (-low * scale).T
    zero = torch.zeros_like(x)
    return _matrices(along, zero, x, zero, across, y, zero, zero, zero + 1)
