"""What light and a camera do to a batch of views. Pictures are batch x BGR x height x width."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from export.training.batch_random import BatchRandom, per_picture, pixel_centres

# The JPEG standard's quantization table for luma.
_LUMA_STEPS = (
    (16, 11, 10, 16, 24, 40, 51, 61),
    (12, 12, 14, 19, 26, 58, 60, 55),
    (14, 13, 16, 24, 40, 57, 69, 56),
    (14, 17, 22, 29, 51, 87, 80, 62),
    (18, 22, 37, 56, 68, 109, 103, 77),
    (24, 35, 55, 64, 81, 104, 113, 92),
    (49, 64, 78, 87, 103, 121, 120, 101),
    (72, 92, 95, 98, 112, 100, 103, 99),
)


def _grey(images: Tensor) -> Tensor:
    return 0.114 * images[:, :1] + 0.587 * images[:, 1:2] + 0.299 * images[:, 2:]


def recolour(random: BatchRandom, images: Tensor) -> tuple[Tensor, Tensor]:
    """Invert a few pictures or swap their channels, and say which."""
    inverted, swapped = random.chance(0.04), random.chance(0.03)
    images[inverted] = 255 - images[inverted]
    images[swapped] = images[swapped].roll(1, 1)
    return images, inverted | swapped


def at_night(random: BatchRandom, images: Tensor, u: Tensor, v: Tensor) -> Tensor:
    """Darken all but the plate in a few pictures, as when only it reflects the camera's light."""
    inside = (u.minimum(1 - u) * 80).minimum(v.minimum(1 - v) * 30)
    dark = (random.chance(0.05) * random.uniform(0.75, 1))[:, None, None]
    return images * (1 - dark * (-inside).clamp(0, 1))[:, None]


def weather(random: BatchRandom, images: Tensor) -> Tensor:
    """Streaks of rain, flakes of snow and specks of mud."""
    for rows, columns, most in ((3, 90, 0.6), (20, 44, 1.0), (12, 26, 0.9)):
        on = random.chance(0.03).nonzero()[:, 0]
        some = BatchRandom(len(on), random.device)
        noise = some.uniform(0, 1, 1, rows, columns)
        noise = functional.interpolate(noise, images.shape[2:], mode="bicubic")
        cover = ((noise - some.uniform(0.86, 1.0, 1, 1, 1)) * 8).clamp(0, 1)
        shade = torch.where(some.chance(0.7), some.uniform(170, 255), some.uniform(20, 110))
        cover = cover * some.uniform(0.3, most, 1, 1, 1)
        images[on] = torch.lerp(images[on], per_picture(shade), cover)
    return images


def light(random: BatchRandom, images: Tensor, severity: Tensor, v: Tensor) -> Tensor:
    """Faded colours, infrared, dirt, shade, the hard shadow of a boot lid, and glare."""

    def amount(share: float, low: float, high: float) -> Tensor:
        return per_picture(random.chance(share * severity) * random.uniform(low, high))

    grey = _grey(images)
    vividness = 1 + per_picture(random.uniform(-0.65, 0.3) * severity.clamp(max=1))
    images = torch.lerp(grey, images, vividness)
    # Near infrared looks most like the red channel.
    infrared = torch.lerp(grey, images[:, 2:], per_picture(random.uniform(0, 0.6)))
    images = torch.where(per_picture(random.chance(0.16 * severity)), infrared, images)
    dirt = (
        random.smooth_noise(9, 21, images) * random.smooth_noise(3, 5, images) * amount(0.2, 0, 1.1)
    )
    images = torch.lerp(images, random.uniform(30, 150, 1, 1, 1), dirt)
    shade = 1 - random.smooth_noise(2, 4, images) * amount(0.35, 0.1, 0.7)
    across = pixel_centres(images.shape[3], random.device) / images.shape[3] - 0.5
    edge = random.uniform(0.15, 0.7, 1, 1, 1) + random.normal(0.15, 1, 1, 1) * across - v[:, None]
    shadow = 1 - (edge * random.uniform(8, 50, 1, 1, 1)).clamp(0, 1) * amount(0.18, 0.3, 0.75)
    glare = random.smooth_noise(3, 4, images) ** 2 * amount(0.25, 30, 190)
    return torch.addcmul(glare, images, shade * shadow).clamp(0, 255)


def sensor(
    random: BatchRandom, images: Tensor, severity: Tensor, zoom: Tensor, stroke: Tensor
) -> Tensor:
    """Blur, fewer pixels, exposure, noise, sharpening and JPEG.

    `zoom` is the view's pixels for each of the sensor's, and `stroke` a character's stroke in the
    view's pixels, both along x and y. Blur is sized by the stroke, so that text stays legible.
    """

    def happens(share: float) -> Tensor:
        return random.chance(share * severity)

    moving, angle, (height, width) = happens(0.25), random.normal(0.7), images.shape[2:]
    travel = (random.uniform(0.7, 2.4) * severity.sqrt() * moving)[:, None] * stroke
    travel = travel * torch.stack([angle.cos(), angle.sin()], 1).abs()
    blur = (random.uniform(0.1, 0.65) * severity * (happens(0.6) & ~moving))[:, None] * stroke
    down_x, up_x = _resampling(width, zoom[:, 0], blur[:, 0], travel[:, 0])
    down_y, up_y = _resampling(height, zoom[:, 1], blur[:, 1], travel[:, 1])
    images = _separable(images, down_y, down_x)

    gain = torch.where(happens(0.1), random.uniform(1.1, 1.9), random.uniform(0.6, 1.1))
    gain = torch.where(happens(0.22), random.log_uniform(0.1, 0.5), gain)
    cast = 1 + random.normal(1, 3, 1, 1) * per_picture(torch.where(happens(0.12), 0.16, 0.04))
    images = ((images / 255).clamp(min=1e-4).log() * random.normal(0.25, 1, 1, 1).exp()).exp()
    images = torch.addcmul(random.uniform(0, 40, 1, 1, 1), images, 255 * per_picture(gain) * cast)
    noisy, grain = happens(0.55), 0.5 + random.uniform(0, 11) * gain.clamp(max=1)
    some = BatchRandom(int(noisy.sum()), random.device)
    noise = some.normal(1, 1, height, width) + some.normal(0.5, 3, height, width)
    images[noisy] += noise * per_picture(grain[noisy])
    images = images.clamp(0, 255)
    sharp, strength = happens(0.3), random.uniform(0.4, 2.2, 1, 1, 1)
    soft = functional.avg_pool2d(images[sharp], 3, 1, 1, count_include_pad=False)
    images[sharp] = torch.lerp(images[sharp], soft, -strength[sharp]).clamp(0, 255)
    coarseness = random.log_uniform(0.15, 1.7) * gain.clamp(0.35, 1) * random.uniform(0.6, 1.0)
    bleeding, packed = random.uniform() ** 2 * severity.clamp(max=1), happens(0.8)
    images[packed] = _jpeg(images[packed], coarseness[packed], bleeding[packed])
    return _separable(images.clamp(0, 255).round(), up_y, up_x)


def _separable(images: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    return rows[:, None] @ (images.flatten(1, 2) @ columns.mT).view(images.shape)


def _resampling(size: int, zoom: Tensor, blur: Tensor, smear: Tensor) -> tuple[Tensor, Tensor]:
    """Matrices that take a view's rows or columns to the sensor's, with blur, and back."""
    places = pixel_centres(size, zoom.device)
    zoom, blur, smear = (values[:, None, None] for values in (zoom, blur, smear))
    away = (places[:, None] * zoom).clamp(max=size - 0.5) - places
    soft, half = (2 * (blur**2 + 0.12 * (zoom**2 - 1) + 0.03)).sqrt(), smear / 2 + 0.05
    # Far out, erf gives denormal numbers, which are very slow.
    ahead, behind = (((away + side) / soft).clamp(-4, 4).erf() for side in (half, -half))
    down = ahead - behind + 1e-9
    up = (1 - ((places[:, None] / zoom).clamp(min=0.5) - places).abs()).clamp(min=0)
    return down / down.sum(2, keepdim=True), up


def _jpeg(images: Tensor, coarseness: Tensor, bleeding: Tensor) -> Tensor:
    if not len(images):
        return images
    height, width = images.shape[2:]
    n = torch.arange(8.0, device=images.device)
    dct = torch.cos((2 * n + 1) * n[:, None] * math.pi / 16) / 2
    dct[0] /= math.sqrt(2)
    rows, columns = (torch.block_diag(*[dct] * (size // 8)) for size in (height, width))
    steps = images.new_tensor(_LUMA_STEPS).repeat(height // 8, width // 8) * per_picture(coarseness)
    grey = _grey(images)
    spectrum = (rows @ (grey - 128) @ columns.T / steps).round() * steps
    half = functional.avg_pool2d(images - grey, 2)
    coarse = functional.interpolate(functional.avg_pool2d(half, 2), half.shape[2:], mode="bilinear")
    colour = torch.lerp(half, coarse, per_picture(bleeding))
    colour = functional.interpolate(colour, (height, width), mode="bilinear")
    return torch.add(rows.T @ spectrum @ columns + 128, colour)
