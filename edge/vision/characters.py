"""The character CenterNet (section 3.1 of the country-code paper), run on a window."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.config.reading import CharactersConfig
from edge.inference.backends import Network
from edge.vision.centernet import decode, suppress
from edge.vision.glyphs import Glyphs
from edge.vision.views import CODE_MAP, CODE_VIEW_WH, SERIAL_MAP, code_window
from edge.vision.window import Window, cut_view, move_glyphs


@dataclass(frozen=True)
class Sighting:
    """The network's output for one window, from which characters are decoded on demand."""

    window: Window
    output: Floats
    view_wh: tuple[int, int]


class CharacterDetector:
    def __init__(self, network: Network, config: CharactersConfig) -> None:
        self._network, self._config = network, config

    def look(
        self, image_bgr: Image, window: Window, view_wh: tuple[int, int] | None = None
    ) -> Sighting:
        view_wh = view_wh or self._network.spec.input_wh
        return Sighting(window, self._network.run(cut_view(image_bgr, window, view_wh)), view_wh)

    def serial(self, sighting: Sighting, min_score: float | None = None) -> Glyphs:
        """What the model takes for characters of the serial, surest first."""
        return self._decode(sighting, SERIAL_MAP, min_score or self._config.min_score)

    def small_letters(self, sighting: Sighting, min_score: float | None = None) -> Glyphs:
        """What the model takes for letters of a country code, surest first."""
        return self._decode(sighting, CODE_MAP, min_score or self._config.min_score)

    def magnify(self, image_bgr: Image, hints: Glyphs, angle_deg: float) -> Sighting:
        """Look closely at the surest of some small letters, and at its neighbours."""
        distances = np.hypot(*(hints.centres_xy - hints.centres_xy[0]).T)
        near = hints.boxes_xyxy[distances < 1.5 * hints.sizes_wh[0, 1]]
        return self.look(image_bgr, code_window(near, angle_deg), CODE_VIEW_WH)

    def _decode(self, sighting: Sighting, which: int, min_score: float) -> Glyphs:
        spec = self._network.spec
        centres = decode(sighting.output, spec.stride_xy, spec.centre_maps, min_score, which)
        # An I is a few pixels wide, so two sightings of it could miss each other altogether.
        widen = np.maximum(1.5 * spec.stride_xy[0] - np.diff(centres.boxes_xyxy[:, ::2]), 0) / 2
        boxes = centres.boxes_xyxy + widen * (-1, 0, 1, 0)
        kept = suppress(boxes, self._config.max_overlap, of_smaller=True)
        logits = centres.class_logits[kept]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        to_image = cv2.invertAffineTransform(sighting.window.to_view(sighting.view_wh))
        return Glyphs(
            boxes_xyxy=move_glyphs(centres.boxes_xyxy[kept], to_image),
            presence=centres.scores[kept],
            probabilities=odds / odds.sum(axis=1, keepdims=True),
        )
