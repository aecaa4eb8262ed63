"""Lettering that is no plate."""

import cv2
import numpy as np
import pytest

from export.synth.decor import BLACK, WHITE
from export.synth.scene import add_body, road
from export.synth.trials import lettering_scene
from tests.pictures import fonts, plate, scene, still_misread, van


def texts(reader, frame):
    return [found.text for found in reader.read(frame)]


def letter(frame, text, corner_xy, ink, panel=None):
    """Write a line that is 28 px high, bare or on a panel of its own."""
    mask = fonts().title(np.random.default_rng(0), text)
    cover = cv2.resize(mask, None, fx=28 / len(mask), fy=28 / len(mask))[..., None] / 255
    (x, y), (height, width) = corner_xy, cover.shape[:2]
    if panel:
        frame[y - 8 : y + height + 8, x - 12 : x + width + 12] = panel
    part = frame[y : y + height, x : x + width]
    part[:] = part * (1 - cover) + np.array(ink) * cover
    return frame


@pytest.mark.parametrize("text", ["CAM 01", "04/17/2031", "12:45:09"])
@pytest.mark.parametrize(("ink", "panel"), [(WHITE, None), (WHITE, BLACK), (BLACK, WHITE)])
def test_a_recorders_caption(reader, text, ink, panel):
    assert texts(reader, letter(scene("KA RT 482", "D")[0], text, (40, 670), ink, panel)) == [
        "KART482"
    ]


@pytest.mark.parametrize("text", ["555-0119", "CALL 555-0163", "0800 555 0142"])
@pytest.mark.parametrize("panel", [None, (60, 210, 240)])
def test_a_phone_number_on_a_van(reader, text, panel):
    frame = letter(van(plate("LX19 KRT", "GB")), text, (540, 250), BLACK, panel)
    assert texts(reader, frame) == ["LX19KRT"]


@pytest.mark.parametrize("text", [still_misread("GLC 300"), "320d", "FELICIA"])
def test_a_badge(reader, text):
    frame = road()
    add_body(frame, (640, 460), 0.45)
    assert texts(reader, letter(frame, text, (680, 340), (215, 215, 215))) == []


@pytest.mark.parametrize("pitch_px", [14, 24])
def test_railings(reader, pitch_px):
    frame = road()
    frame[400:460, 500:780] = WHITE
    for x in range(506, 774, pitch_px):
        frame[400:460, x : x + pitch_px // 3] = BLACK
    assert texts(reader, frame) == []


@pytest.mark.parametrize("boxed", [still_misread(True), still_misread(False)])
def test_generated_lettering_is_hardly_ever_a_plate(reader, boxed):
    rng = np.random.default_rng(10)
    found = [texts(reader, lettering_scene(rng, fonts(), boxed=boxed)) for _ in range(30)]
    assert len(list(filter(None, found))) <= 1
