"""Batches of the bank's pictures as a roadside camera would show them to the plate network."""

import torch
from torch import Tensor

from edge.vision.views import PLATE_STRIDE_XY, PLATE_VIEW_WH
from export.training import framing, optics
from export.training.bank import PLATE, SURROUNDINGS, Bank, Kind
from export.training.batch_random import BatchRandom, per_picture, pixel_centres
from export.training.framing import Hiding, is_serial, moved
from export.training.networks import normalize
from export.training.plate_batch import PlateBatch
from export.training.targets import Bells

_SHARES = {
    Kind.REAL: 0.23,
    Kind.REAL_US: 0.37,
    Kind.RENAMED: 0.03,
    Kind.DRAWN: 0.34,
    Kind.BOXED_LETTERING: 0.04,
    Kind.BARE_LETTERING: 0.025,
    Kind.CLUTTER: 0.03,
}
_CODE_SHARE, _TURNED_SHARE = 0.07, 0.02
# A shorter serial may look like another one when it is mirrored or upside down.
_LEAST_TURNED_CHARACTERS = 6
Facts = dict[str, Tensor]


class PlateViews:
    def __init__(self, bank: Bank) -> None:
        self._bank, facts = bank, bank.facts
        weight = (facts["weight"] * ~facts["held_out"]).double()
        self._odds = torch.zeros_like(weight)
        for kind, share in _SHARES.items():
            own = weight * (facts["kind"] == kind)
            self._odds += share * own / own.sum().clamp(min=1e-9)
        has_code = (facts["glyphs"][..., 5] == 1).any(1)
        may_have_code = facts["knows_code"] & (facts["kind"] <= Kind.DRAWN)
        self._code_odds = self._odds * may_have_code * torch.where(has_code, 1.0, 0.05)
        self.held_out = facts["held_out"].nonzero()[:, 0]

    def draw(self, count: int) -> PlateBatch:
        codes = max(int(count * _CODE_SHARE), 1)
        wholes = torch.multinomial(self._odds, count - codes, replacement=True)
        index = torch.cat([wholes, torch.multinomial(self._code_odds, codes, replacement=True)])
        is_code = torch.arange(count, device=index.device) >= count - codes
        return _with_turned_views(self.photograph(index, is_code))

    def plain(self, index: Tensor) -> PlateBatch:
        """The crops as a user would pass them."""
        facts = {name: values[index] for name, values in self._bank.facts.items()}
        matrices = framing.to_view(facts["shown_uv"][:, :2], facts["shown_uv"][:, 2:])
        images = PLATE.look_up(self._bank.pictures[index], *_places(matrices))
        no = torch.zeros_like(facts["held_out"])
        return _batch(images, facts, facts["glyphs"], matrices, no, no, no)

    def photograph(self, index: Tensor, is_code: Tensor) -> PlateBatch:
        facts = {name: values[index] for name, values in self._bank.facts.items()}
        random, kind, aspect = BatchRandom(len(index), index.device), facts["kind"], facts["aspect"]
        is_drawn = (kind >= Kind.DRAWN) & (kind != Kind.CLUTTER)
        severity = torch.where(is_drawn, random.uniform(0.2, 1.2), random.uniform(-0.1, 1.1).abs())
        is_small = ~is_drawn & (facts["width_px"] < 95)
        severity = severity * torch.where(is_small, 0.55, 1.0) * torch.where(is_code, 0.55, 1.0)

        hiding = Hiding.draw(random, facts["knows_serial"] & (kind <= Kind.DRAWN) & ~is_code)
        serial, hidden = is_serial(facts["glyphs"]), hiding.covered(facts["glyphs"]) > 0.4
        is_cut, glyphs = (hidden & serial).any(1), facts["glyphs"] * ~hidden[..., None]
        # A thing right beside the last character may or may not hide another.
        is_near = ((hiding.covered(facts["glyphs"], widened=2.2) > 0) & serial).any(1)
        turn = framing.viewpoint(random, aspect, severity, ~is_code)
        whole = framing.located_box(random, turn, glyphs, hiding)
        close = framing.code_box(random, turn, glyphs)
        frame = framing.to_view(
            *(torch.where(is_code[:, None], c, w) for c, w in zip(close, whole, strict=True))
        )
        u, v = _places(frame @ turn)

        left, right = (side[:, None, None] for side in hiding.shown)
        repeated = torch.where(hiding.by_edge[:, None, None], u.clamp(left, right), u)
        images = self._mounted(random, self._bank.pictures[index], facts, repeated, v)
        images = self._obstructed(
            random, optics.at_night(random, images, u, v), hiding, aspect, u, v
        )
        images = optics.weather(random, images)
        images, recoloured = optics.recolour(random, images)
        images = optics.light(random, images, severity, v)

        # The sensor's pixels across the plate, and from that the view's pixels for each of them.
        sensor_px = random.log_uniform(44, 250) * (aspect / 2).clamp(0.5, 3) ** 0.35
        sensor_px = torch.where(random.chance(0.25) | is_code, random.uniform(130, 400), sensor_px)
        sensor_px = torch.where(is_drawn, sensor_px, sensor_px.minimum(facts["width_px"]))
        scale = torch.stack([frame[:, 0, 0], frame[:, 1, 1]], 1)
        zoom = (scale * (aspect / sensor_px)[:, None]).clamp(1, 8)
        along, across = 0.085 * aspect / aspect.clamp(min=3.2), 0.07 * (aspect / 2).clamp(0.7, 1.3)
        stroke = scale * torch.stack([along, across], 1) * torch.where(is_code, 0.5, 1.0)[:, None]
        images = optics.sensor(random, images, severity, zoom, stroke)

        # A US-shaped plate names its state, whatever its colours.
        facts["regions"] &= (~recoloured | ((aspect > 1.5) & (aspect < 2.3)))[:, None]
        is_doubtful = is_near & ~is_cut & ~hiding.by_box
        return _batch(images, facts, glyphs, frame @ turn, is_code, is_cut, is_doubtful)

    def _mounted(
        self, random: BatchRandom, pictures: Tensor, facts: Facts, u: Tensor, v: Tensor
    ) -> Tensor:
        """The plate, in its own surroundings or another car's. Some get a dealer's frame, and
        some a second plate beside, above or below them.
        """
        bank, kind, aspect = self._bank, facts["kind"], facts["aspect"]
        images, has_edges = PLATE.look_up(pictures, u, v), kind <= Kind.BOXED_LETTERING
        low, high = u.new_tensor([PLATE.span_u, PLATE.span_v]).T
        box = facts["shown_uv"].clamp(low.repeat(2), high.repeat(2))
        box[random.chance(0.55)] = u.new_tensor([0, 0, 1, 1])
        on = (random.chance(0.75) & has_edges).nonzero()[:, 0]
        left, top, right, bottom = box[on, :, None, None].unbind(1)
        along, across = (u[on] - left).minimum(right - u[on]), (v[on] - top).minimum(bottom - v[on])
        cover = ((along * 160).minimum(across * 60) + 0.5).clamp(0, 1)[:, None]
        bodywork = bank.surroundings[random.index(len(bank.surroundings))[on]]
        around = (
            SURROUNDINGS.look_up(bodywork, u[on], v[on]) * random.uniform(0.6, 1.3, 1, 1, 1)[on]
        )
        images[on] = torch.lerp(around, images[on], cover)

        middle, half = facts["glyphs"][..., 1], facts["glyphs"][..., 3] / 2
        is_clear = ~is_serial(facts["glyphs"]) | ((middle - half > 0.16) & (middle + half < 0.86))
        is_drawn, is_tight = kind == Kind.DRAWN, facts["shown_uv"][:, 0] > -0.01
        fits = is_clear.all(1) & (aspect > 1.6) & (aspect < 2.2) & (is_drawn | is_tight)
        framed = random.chance(torch.where(is_drawn, 0.15, 0.3)) & fits & (kind <= Kind.DRAWN)
        on = framed.nonzero()[:, 0]
        frames = bank.dealer_frames[random.index(len(bank.dealer_frames))[on]]
        frames = PLATE.look_up(frames, u[on], v[on], padding="zeros")
        images[on] = images[on] * (1 - frames[:, 3:] / 255) + frames[:, :3]

        on = (random.chance(0.06) & (kind <= Kind.DRAWN)).nonzero()[:, 0]
        some = BatchRandom(len(on), random.device)
        side, is_beside = some.chance(0.5) * 2.0 - 1, some.chance(0.6)
        u = u[on] + (side * some.uniform(1.02, 1.12) * is_beside)[:, None, None]
        v = v[on] + (side * some.uniform(1.05, 1.3) * ~is_beside)[:, None, None]
        neighbour = PLATE.look_up(pictures[random.index(random.count)[on]], u, v)
        is_inside = (u > 0) & (u < 1) & (v > 0) & (v < 1)
        images[on] = torch.where(is_inside[:, None], neighbour, images[on])
        return images

    def _obstructed(
        self,
        random: BatchRandom,
        images: Tensor,
        hiding: Hiding,
        aspect: Tensor,
        u: Tensor,
        v: Tensor,
    ) -> Tensor:
        """A tow ball, a bolt or mud on some plates, and a wall, a post or glare over others."""
        on = random.chance(0.15).nonzero()[:, 0]
        some = BatchRandom(len(on), random.device)
        du, dv = (u[on] - some.uniform(0, 1, 1, 1)), v[on] - some.uniform(0, 1, 1, 1)
        inside = some.uniform(0.03, 0.15, 1, 1) - torch.hypot(du * aspect[on, None, None], dv)
        images[on] = torch.lerp(images[on], some.colour(), (inside * 40).clamp(0, 1)[:, None])

        on = hiding.by_thing.nonzero()[:, 0]
        some, u, v = BatchRandom(len(on), random.device), u[on], v[on]
        bodywork = self._bank.surroundings[some.index(len(self._bank.surroundings))]
        thing = SURROUNDINGS.look_up(bodywork, u * some.uniform(0, 1, 1, 1), v * 0.3 - 0.9)
        thing = torch.lerp(thing, some.colour(), some.uniform(0, 2, 1, 1, 1).clamp(max=1))
        is_glare = per_picture(some.chance(0.25))
        u = u + (v - 0.5) * some.normal(0.015, 1, 1)
        depth = (u - hiding.start[on, None, None]).minimum(hiding.end[on, None, None] - u)[:, None]
        # A headlight's bloom is round, and fades over a short or a long way.
        rounded = depth - (v[:, None] - 0.5) ** 2 * some.uniform(0, 0.2, 1, 1, 1)
        bloom = rounded * some.uniform(4, 14, 1, 1, 1) + 1
        cover = torch.where(is_glare, bloom, depth * 100 + 0.5).clamp(0, 1)
        images[on] = torch.lerp(images[on], torch.where(is_glare, 255.0, thing), cover)
        return images


def _with_turned_views(batch: PlateBatch) -> PlateBatch:
    """Mirror a few views, or turn them upside down, and label those as no plate."""
    random = BatchRandom(len(batch.pixels), batch.pixels.device)
    is_long = (batch.heat[:, 0] == 1).flatten(1).sum(1) >= _LEAST_TURNED_CHARACTERS
    on = (random.chance(_TURNED_SHARE) & is_long & batch.whole).nonzero()[:, 0]
    mirrored, is_upside_down = batch.pixels[on].flip(3), per_picture(random.chance(0.6)[on])
    batch.pixels[on] = torch.where(is_upside_down, mirrored.flip(2), mirrored)
    for labels in (batch.heat, batch.known, batch.weight, batch.regions, batch.is_plate):
        labels[on] = 0
    batch.knows_cut[on] = False
    return batch


def _places(matrices: Tensor) -> tuple[Tensor, Tensor]:
    """The u and the v of each pixel of each view."""
    xs, ys = (pixel_centres(size, matrices.device) for size in PLATE_VIEW_WH)
    back = torch.linalg.inv_ex(matrices)[0][..., None, None]
    u, v, depth = (back[:, :, 0] * xs + (back[:, :, 1] * ys[:, None] + back[:, :, 2])).unbind(1)
    depth = depth.clamp(min=1e-3)
    return u / depth, v / depth


def _batch(
    images: Tensor,
    facts: Facts,
    glyphs: Tensor,
    matrices: Tensor,
    is_code: Tensor,
    is_cut: Tensor,
    is_doubtful: Tensor,
) -> PlateBatch:
    # The device spreads each view's levels in the same way.
    low, high = images.amin((1, 2, 3), keepdim=True), images.amax((1, 2, 3), keepdim=True)
    pixels = normalize(((images - low) * (255 / (high - low).clamp(min=1))).round())
    middle, is_letter = moved(glyphs[..., :2], matrices), glyphs[..., 5] == 1
    steps = (glyphs[..., 2:4] * axis / 2 for axis in torch.eye(2, device=glyphs.device))
    sizes = [2 * (moved(glyphs[..., :2] + step, matrices) - middle).norm(dim=-1) for step in steps]
    boxes = torch.cat([middle, torch.stack(sizes, -1)], -1) / glyphs.new_tensor(PLATE_STRIDE_XY * 2)
    columns, rows = (
        side // stride for side, stride in zip(PLATE_VIEW_WH, PLATE_STRIDE_XY, strict=True)
    )
    bells = Bells.around(boxes, is_letter | (is_serial(glyphs) & ~is_code[:, None]), rows, columns)
    maps = [(bells.heights * own[..., None, None]).amax(1) for own in (~is_letter, is_letter)]
    kind, knows_serial = facts["kind"], facts["knows_serial"] & ~is_code
    trust = torch.where(kind == Kind.CLUTTER, 0.4, 1.0)  # Clutter may hold lettering.
    return PlateBatch(
        pixels=pixels.contiguous(memory_format=torch.channels_last),
        heat=torch.stack(maps, 1),
        known=torch.stack([knows_serial, facts["knows_code"]], 1) * trust[:, None],
        boxes=bells.boxes,
        classes=bells.owned(glyphs[..., 4, None, None])[:, 0].long(),
        weight=bells.weight,
        regions=facts["regions"] & ~is_code[:, None],
        whole=~is_code,
        is_plate=kind <= Kind.DRAWN,
        is_cut=is_cut,
        knows_cut=knows_serial & (kind <= Kind.DRAWN) & ~is_doubtful,
        is_us=kind == Kind.REAL_US,
        is_drawn=kind == Kind.DRAWN,
    )
