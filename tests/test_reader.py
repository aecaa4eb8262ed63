from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import edge
from edge.geometry import overlaps, xyxy
from edge.picture import Picture
from edge.regions import REGION_OF_CODE
from edge.sources.images import read_image
from export.synth.scene import add_car, road
from tests.commands import python
from tests.pictures import CAR, EMPTY_ROAD, crop, plate, scene
from tests.us_plates import cut_out, state_plate

SHORT_CODES = {region: code for code, region in REGION_OF_CODE.items() if len(code) == 1}


@pytest.mark.parametrize("precision", ["int8", "float"])
@pytest.mark.parametrize("backend", ["onnx", "tflite"])
def test_the_bundled_picture(backend, precision):
    settings = {"runtime.backend": backend, "runtime.precision": precision}
    reader = edge.PlateReader(edge.load_config(overrides=settings))
    (found,) = reader.read(read_image(CAR))
    assert (found.text, found.display) == ("BMW555", "B MW 555")
    assert (found.origin.region, found.origin.name) == ("DE", "Germany")
    assert ("country_code", "D") in [(e.method, e.detail) for e in found.origin.evidence]
    assert reader.read(read_image(EMPTY_ROAD)) == []


@pytest.mark.parametrize("width_px", [70, 120, 250, 330, 420, 700, 1200])
def test_plates_of_any_size(reader, width_px):
    frame, box = scene("KT 4728", "PL", width_px)
    (found,) = reader.read(frame)
    assert found.text == "KT4728"
    assert overlaps(box[None], xyxy([found.box])).item() > 0.5


def test_a_plate_30_px_wide_is_located(reader):
    frame, box = scene("KT 4728", "PL", 30)
    best = reader.stages.finder.locator.locate(Picture(frame))[0]
    assert overlaps(box[None], np.array([best.box_xyxy])).item() > 0.3


def test_a_plate_that_fills_the_frame(reader):
    assert [found.text for found in reader.read(crop("KT 4728", "PL"))] == ["KT4728"]


@pytest.mark.parametrize("tilt", [-30, -15, 15, 30])
@pytest.mark.parametrize("serial", ["KT 4728A", "KT|4728A"])
def test_tilted_plates(reader, serial, tilt):
    frame, _ = scene(serial, "PL", 240)
    turned = cv2.warpAffine(frame, cv2.getRotationMatrix2D((640, 460), tilt, 1), (1280, 720))
    assert [(found.text, found.origin.region) for found in reader.read(turned)] == [
        ("KT4728A", "PL")
    ]


def test_two_cars(reader):
    frame = road()
    add_car(frame, plate("KT 4728", "PL"), (330, 500), 150)
    add_car(frame, plate("AX-395-HE", "F"), (950, 500), 150)
    assert sorted(found.text for found in reader.read(frame)) == ["AX395HE", "KT4728"]


@pytest.mark.parametrize("preset", ["fast", "accurate"])
def test_presets_read_the_bundled_picture(preset):
    (found,) = edge.PlateReader(edge.Config(preset=preset)).read(read_image(CAR))
    assert (found.text, found.origin.region) == ("BMW555", "DE")


def test_no_code_gives_no_origin_by_the_code():
    reader = edge.PlateReader(edge.load_config(overrides={"origin.methods": ["country_code"]}))
    found = reader.read_crop(crop("KT 4728"))
    assert (found.text, found.origin) == ("KT4728", None)


def test_full_evidence_lists_skipped_methods_and_changes_no_answer():
    def origin(*, full):
        settings = {"origin.settled_confidence": 0.5, "origin.full_evidence": full}
        reader = edge.PlateReader(edge.load_config(overrides=settings))
        found = reader.find_in_crop(cut_out(state_plate("US-CA", "7ABC123")))
        return reader.identify([found]).plate.origin

    brief, full = origin(full=False), origin(full=True)
    assert (brief.region, brief.confidence) == (full.region, full.confidence)
    assert "state_name" in {e.method for e in full.evidence} - {e.method for e in brief.evidence}


@pytest.mark.parametrize(
    ("serial", "code", "region"),
    [("YHZ2E19", "GR", "GR"), ("LX19 KRT", "NL", "NL"), ("7ABC123", "PL", "PL")],
)
def test_a_legible_code_beats_a_missing_format(reader, serial, code, region):
    assert reader.read_crop(crop(serial, code)).origin.region == region


@pytest.mark.parametrize(
    ("serial", "code", "region"), [("V-12-BBB", "NL", "NL"), ("1AA A234", "CZ", "CZ")]
)
def test_current_series_are_read(reader, serial, code, region):
    (found,) = reader.read(scene(serial, code)[0])
    assert (found.display, found.origin.region) == (serial.replace("-", " "), region)


def test_read_is_find_and_then_identify(reader):
    frame = scene("KT 47286", "PL")[0]
    assert [reader.identify([found]).plate for found in reader.find(frame)] == reader.read(frame)
    picture = crop("KT 47286", "PL")
    assert reader.identify([reader.find_in_crop(picture)]).plate == reader.read_crop(picture)


@pytest.mark.parametrize(("serial", "code"), [("KT 47286", "PL"), ("B O 10", "D"), ("MOON", "A")])
def test_several_readings_are_identified_as_one_is_read(reader, serial, code):
    frames = [scene(serial, code, width_px)[0] for width_px in (170, 200, 260)]
    readings = [found.cropped() for frame in frames for found in reader.find(frame)]
    (alone,), together = reader.read(frames[-1]), reader.identify(readings).plate
    assert (len(readings), together.display) == (3, alone.display)
    assert together.origin.region == alone.origin.region == REGION_OF_CODE[code]
    assert together.confidence == pytest.approx(alone.confidence, abs=0.1)


def test_readings_of_clashing_origins_give_none(reader):
    regions = ["US-FL", "US-NY"]
    readings = [reader.find_in_crop(cut_out(state_plate(r, "KTA4728"))) for r in regions]
    by_design = edge.PlateReader(edge.load_config(overrides={"origin.methods": ["design"]}))
    assert [by_design.identify([one]).plate.origin.region for one in readings] == regions
    assert by_design.identify(readings).plate.origin is None


def test_origins_can_be_turned_off():
    reader = edge.PlateReader(edge.load_config(overrides={"origin.methods": []}))
    assert reader.read_crop(crop("KT 4728", "PL")).origin is None


def test_height_clustering_and_a_single_look_as_published():
    published = {
        "characters.split": "height",
        "origin.country_code.second_look": False,
        "origin.methods": ["country_code"],
    }
    reader = edge.PlateReader(edge.load_config(overrides=published))
    plates = {
        region: reader.read_crop(crop("KT 4728", code)) for region, code in SHORT_CODES.items()
    }
    assert {found.text for found in plates.values()} == {"KT4728"}
    # At this input size a code is a few pixels wide, which is why the default looks again.
    right = [
        region for region, found in plates.items() if found.origin and found.origin.region == region
    ]
    assert len(right) > len(plates) / 2


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 2), (64, 160), (40, 40000)])
def test_noise_of_any_shape_holds_no_plate(reader, shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert reader.read(noise) == []
    assert reader.read_crop(noise) is None
    assert reader.read_crop(noise * 0) is None


@pytest.mark.parametrize(
    ("wrong", "actual"),
    [
        (np.zeros(9, np.uint8), "(9,)"),
        (np.zeros((9, 8, 4), np.uint8), "(9, 8, 4)"),
        (np.zeros((0, 8, 3), np.uint8), "(0, 8, 3)"),
        (np.zeros((9, 8, 3), np.float32), "float32"),
        (None, "NoneType"),
    ],
)
def test_a_wrong_array_is_described(reader, wrong, actual):
    for read in (reader.read, reader.read_crop):
        with pytest.raises(ValueError, match="a uint8 array in BGR or in grey") as error:
            read(wrong)
        assert actual in str(error.value)


def test_a_read_only_view_is_accepted(reader):
    view = read_image(CAR)[::-1, :, ::-1].copy()[::-1, :, ::-1]
    view.flags.writeable = False
    assert reader.read(view)[0].text == "BMW555"


@pytest.mark.parametrize("backend", ["onnx", "tflite"])
def test_threads_can_share_a_reader(backend):
    reader = edge.PlateReader(edge.load_config(overrides={"runtime.backend": backend}))
    frames = [scene(f"KT {n}728", "PL")[0] for n in range(2, 6)] * 6
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reader.read, frames)) == list(map(reader.read, frames))


def test_the_device_loads_no_training_code_and_no_telemetry():
    script = (
        "import edge.cli.main, os, sys; edge.PlateReader();"
        "print(os.environ['ORT_DISABLE_TELEMETRY'],"
        " *{'torch', 'sklearn', 'export'} & set(sys.modules))"
    )
    assert python("-c", script, env={"ORT_DISABLE_TELEMETRY": "0"}).stdout == "1\n"
