"""Real plates that are easily dropped or misread."""

import cv2
import numpy as np
import pytest

import edge
from export.synth.looks import NAVY, RED
from export.synth.scene import add_car, road
from tests.pictures import plate, scene, still_misread, van
from tests.us_plates import state_plate, write_serial


def on_a_car(canvas):
    frame = road()
    add_car(frame, canvas, (640, 460), 220)
    return frame


def whole_texts(reader, frame):
    return [found.text for found in reader.read(frame) if not found.partial]


@pytest.mark.parametrize(
    ("serial", "code"), [("K 12", "GB"), ("B X 4", "D"), ("A 7", "L"), ("5", "B")]
)
def test_short_serials(reader, serial, code):
    assert whole_texts(reader, scene(serial, code)[0]) == [serial.replace(" ", "")]


@pytest.mark.parametrize("word", ["NANA", "MOON", "ZOOM", "SKYLARK"])
def test_word_plates(reader, word):
    assert whole_texts(reader, on_a_car(state_plate("US-OR", word))) == [word]


def test_a_german_o_and_zero_are_told_apart_by_the_format(reader):
    assert whole_texts(reader, scene("B*O 10", "D")[0]) == ["BO10"]


def test_a_site_can_still_refuse_short_serials_and_words():
    settings = {"plates.min_characters": 4, "plates.min_word_score": 1}
    reader = edge.PlateReader(edge.load_config(overrides=settings))
    assert reader.read(scene("B X 4", "D")[0]) == []
    assert reader.read(on_a_car(state_plate("US-OR", "MOON"))) == []
    assert whole_texts(reader, scene("B X 42", "D")[0]) == ["BX42"]


@pytest.mark.parametrize("grey", [245, 215, 120])
@pytest.mark.parametrize(("serial", "code"), [("KA RT 482", "D"), ("LX19 KRT", "")])
def test_a_plate_on_a_plain_van(reader, serial, code, grey):
    assert whole_texts(reader, van(plate(serial, code), grey)) == [serial.replace(" ", "")]


@pytest.mark.parametrize(
    ("emblem", "left"),
    [
        ("seal", 12),
        ("seal", 238),
        ("shield", 12),
        ("shield", 238),
        ("blot", 12),
        ("blot", 238),
    ],
)
def test_an_emblem_beside_the_serial_is_no_character(reader, emblem, left):
    canvas = state_plate("US-TX", "KT482", (76, 293) if left < 100 else (12, 229))
    if emblem == "seal":
        for radius, colour in ((27, NAVY), (22, (60, 190, 230)), (10, RED)):
            canvas.disc(left + 27, 83, radius, colour)
    elif emblem == "shield":
        canvas.rectangle((left + 4, 54, left + 50, 112), NAVY, 2)
        canvas.blot((left + 9, 60, left + 45, 106), RED)
    else:
        canvas.blot((left, 48, left + 55, 118), (50, 130, 40))
    assert whole_texts(reader, on_a_car(canvas)) == ["KT482"]


@pytest.mark.parametrize("serial", ["ZT73915", "Q482917"])
def test_artwork_behind_the_first_character(reader, serial):
    canvas = state_plate("US-IL")
    canvas.blot((0, 30, 70, 150), (170, 170, 170))
    write_serial(canvas, serial, (14, 48, 291, 118))
    assert whole_texts(reader, on_a_car(canvas)) == [serial]


@pytest.mark.parametrize(
    ("before", "stack", "after"),
    [("2", "AZ", "8153"), still_misread("4", "FC", "9470"), still_misread("", "WPS", "3916")],
)
def test_stacked_letters_are_read_top_first(reader, before, stack, after):
    canvas, left, step = state_plate("US-MD"), 24 + 46 * len(before), 74 / len(stack)
    if before:
        write_serial(canvas, before, (20, 48, left - 2, 118))
    for row, letter in enumerate(stack):
        write_serial(canvas, letter, (left, 48 + row * step, left + 30, 44 + (row + 1) * step), 1)
    write_serial(canvas, after, (left + 34, 48, left + 220, 118))
    assert whole_texts(reader, on_a_car(canvas)) == [before + stack + after]


@pytest.mark.parametrize("tilt", [-35, -25, 25, 35])
def test_a_steep_tilt_loses_no_end(reader, tilt):
    turn = cv2.getRotationMatrix2D((640, 460), tilt, 1)
    frame = cv2.warpAffine(scene("HH XZ 739", "D", 240)[0], turn, (1280, 720))
    assert whole_texts(reader, frame) == ["HHXZ739"]


def test_a_plate_seen_from_the_side(reader):
    squeeze = np.array([[0.55, 0, 290], [0.12, 1, -77]])
    frame = cv2.warpAffine(on_a_car(state_plate("US-TX", "8KTR482")), squeeze, (1280, 720))
    assert whole_texts(reader, frame) == ["8KTR482"]
