import json

import pytest

import edge
from edge.outputs.annotate import draw_plates
from edge.sources.images import write_image
from tests.commands import edge_alpr
from tests.us_plates import SERIALS, us_plate


@pytest.fixture
def teach(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def run(images, *arguments):
        for number, image in enumerate(images):
            write_image(tmp_path / "crops" / f"{number}.png", image)
        return edge_alpr("teach", *arguments, tmp_path / "crops")

    return run


def read(image):
    return edge.PlateReader().read_crop(image)


def region_of(image):
    origin = read(image).origin
    return origin and origin.region


@pytest.mark.parametrize(("design", "words"), [({"logo": 1}, "logo"), ({}, "design above")])
def test_a_taught_design_is_recognized_on_a_new_plate(teach, design, words):
    new = us_plate(SERIALS[3], **design)
    assert region_of(new) in (None, "US")
    result = teach(
        [us_plate(s, **design) for s in SERIALS[:3]], "ca-on", "--region-name", "Ontario"
    )
    assert (result.returncode, words in result.stdout) == (0, True)
    plate = read(new)
    assert (plate.origin.region, plate.origin.name) == ("CA-ON", "Ontario")
    assert (draw_plates(new, [plate]) == (255, 0, 255)).all(axis=2).any()
    assert region_of(us_plate(SERIALS[3], title="HIGH MOOR 9", logo=2)) in (None, "US")


@pytest.mark.parametrize(
    ("images", "region", "status", "message"),
    [
        ([us_plate(SERIALS[0], logo=1)] * 3, "US-TX", 1, "1 different plates; 3 are needed"),
        (
            [us_plate(s, title=s[:3] * 2, logo=n) for n, s in enumerate(SERIALS)],
            "US-TX",
            1,
            "share no mark",
        ),
        ([us_plate(SERIALS[0]) * 0], "US-TX", 1, "0.png: not a crop of a plate"),
        ([us_plate(SERIALS[0])], "US-XT", 2, "not built in"),
        ([us_plate(SERIALS[0])], "../x", 2, "not an ISO 3166 code"),
    ],
)
def test_a_poor_lesson_is_refused(teach, tmp_path, images, region, status, message):
    result = teach(images, region)
    assert (result.returncode, message in result.stderr) == (status, True)
    assert not list(tmp_path.rglob("*.json"))


def test_one_mark_cannot_be_taught_for_two_regions(teach):
    plates = [us_plate(serial, logo=1) for serial in SERIALS]
    assert teach(plates, "US-TX", "--part", "serial").returncode == 0
    assert (
        "looks like the template US-TX-taught-1"
        in teach(plates, "US-OH", "--part", "serial").stderr
    )


@pytest.mark.parametrize(
    ("content", "message"), [("{", "damaged"), (json.dumps({"format_version": 9}), "newer")]
)
def test_a_lesson_that_cannot_be_read_is_named(tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(edge.ModelError, match=rf"a\.json: .*{message}"):
        edge.PlateReader(edge.load_config(overrides={"origin.logo.taught": tmp_path}))
