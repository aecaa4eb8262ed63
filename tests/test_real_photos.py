"""The accuracy that the docs promise, on photos that no model was trained or tuned on."""

import pytest

import edge
from edge.evaluation.labels import read_labels
from edge.evaluation.scoring import judge, summarize
from edge.sources.images import read_image

FLOORS = [
    ("road-eu", "text", 0.92),
    ("road-us", "text", 0.70),
    ("road-br", "text", 0.80),
    ("europe", "text", 0.92),
    ("us-states", "text", 0.85),
    ("motorcycles", "text", 0.85),
    ("europe", "origin_code_visible", 0.87),
    ("us-states", "origin", 0.93),
]


@pytest.fixture(scope="module", params=["onnx", "tflite"])
def scores(request, data):
    reader = edge.PlateReader(edge.load_config(overrides={"runtime.backend": request.param}))
    labels = read_labels(data / "test/frames.csv") + read_labels(data / "test/crops.csv")
    return summarize(
        judge(x, reader.read_any(read_image(x.path), is_crop=x.is_crop)) for x in labels
    )


@pytest.mark.parametrize(("name", "figure", "floor"), FLOORS)
def test_accuracy(scores, name, figure, floor):
    share = scores[name].figures[figure]
    assert share.count / share.of >= floor


def test_everyday_scenes_hold_no_plate(scores):
    share = scores["no-plates"].figures["false_plates"]
    assert share.of == 44
    assert share.count <= 1


@pytest.mark.parametrize("name", ["road-br", "motorcycles"])
def test_unsupported_countries_get_no_origin(scores, name):
    assert scores[name].figures["origin_precision"].of <= 0.01 * scores[name].images
