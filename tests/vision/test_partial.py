"""Part of a plate must never pass for all of it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.outputs.annotate import draw_plates
from export.synth.trials import part_hidden, plate_scene
from tests.pictures import crop, fonts, scene

FRAME, BOX = scene("M PL 2615", "D", 260)


@pytest.fixture(scope="module")
def lefts(reader):
    """Where each character of the whole plate starts."""
    (whole,) = reader.read(FRAME)
    assert (whole.text, whole.partial, whole.confidence > 0.9) == ("MPL2615", False, True)
    return [character.box[0] - 2 for character in whole.characters]


def passed_as_whole(reader, frame):
    return [p.text for p in reader.read(frame) if not p.partial or p.confidence >= 0.5]


@pytest.mark.parametrize("shown", [3, 5, 6])
def test_the_pictures_edge_cuts_the_end(reader, lefts, shown):
    assert passed_as_whole(reader, FRAME[:, : lefts[shown]]) == []


@pytest.mark.parametrize("hidden", [1, 3])
def test_the_pictures_edge_cuts_the_start(reader, lefts, hidden):
    assert passed_as_whole(reader, FRAME[:, lefts[hidden] :]) == []


def test_what_can_be_seen_is_still_reported_and_drawn_with_its_mark(reader, lefts):
    frame = FRAME[:, : lefts[5]]
    (found,) = reader.read(frame)
    assert (found.text, found.partial) == ("MPL26", True)
    unmarked = replace(found, partial=False)
    assert not np.array_equal(draw_plates(frame, [found]), draw_plates(frame, [unmarked]))


@pytest.mark.parametrize(
    ("end", "grey"), [("left", 40), ("left", 130), ("right", 40), ("right", 130)]
)
def test_a_post_hides_one_end(reader, lefts, end, grey):
    frame, (start, stop) = FRAME.copy(), (lefts[5], BOX[2] + 20)
    if end == "left":
        start, stop = BOX[0] - 20, lefts[1]
    frame[:, start:stop] = grey
    assert passed_as_whole(reader, frame) == []


def test_a_lamps_glare_hides_the_last_character(reader, lefts):
    glow = cv2.circle(np.zeros_like(FRAME), (lefts[6] + 34, 460), 48, (255,) * 3, cv2.FILLED)
    frame = cv2.add(FRAME, cv2.GaussianBlur(glow, (0, 0), 8))
    assert passed_as_whole(reader, frame) in ([], ["MPL2615"])


def test_a_whole_plate_near_the_edge_or_cropped_tight_is_whole(reader):
    assert passed_as_whole(reader, FRAME[:, : BOX[2] + 15]) == ["MPL2615"]
    assert not reader.read_crop(crop("M PL 2615", "D")[6:-6, 6:-6]).partial


def test_a_box_that_is_too_short_gets_a_wider_look(reader, lefts):
    reading = reader.stages.finder.text.read(FRAME, (BOX[0], BOX[1], lefts[5], BOX[3]))
    assert (reading.serial.glyphs.text, reading.partial) == ("MPL2615", False)
    assert reading.plate_xyxy[2] > lefts[6]


def test_generated_plates_are_marked_only_when_part_hidden(reader):
    rng, marked, passed = np.random.default_rng(10), 0, 0
    for _ in range(30):
        frame, characters = plate_scene(rng, fonts())
        marked += any(found.partial for found in reader.read(frame))
        passed += bool(passed_as_whole(reader, part_hidden(rng, frame, characters)))
    assert (marked <= 1, passed <= 4) == (True, True), (marked, passed)
