import numpy as np
import pytest

from edge.config.reading import LocatorConfig
from edge.geometry import suppress
from edge.picture import Picture
from edge.vision.centernet import BOX_GAIN, decode
from edge.vision.locator import pyramid, search_scale
from edge.vision.window import Window, move_points, warp


def test_a_cell_decodes_to_its_box():
    output = np.full((4, 6, 5), -9.0)
    output[2, 3] = *(BOX_GAIN * np.array([0.25, -0.5, np.log(3), np.log(2)])), 2.0
    (peak,) = decode(output, (4, 8), 0.5)
    assert peak.box_xyxy == pytest.approx([9, 8, 21, 24])
    assert peak.score == pytest.approx(0.881, abs=1e-3)
    assert not decode(output, (4, 8), 0.9)


@pytest.mark.parametrize("seed", range(5))
def test_the_peaks_are_the_strong_cells_that_beat_those_beside_them(seed):
    output = np.random.default_rng(seed).normal(0, 2, (8, 40, 5)).round()
    logits = np.pad(output[..., 4], ((0, 0), (1, 1)), constant_values=-99)
    bar = np.maximum(np.maximum(logits[:, :-2], logits[:, 2:]), 0)
    cells = sorted(peak.cell for peak in decode(output, (4, 8), 0.5))
    assert cells == np.flatnonzero(output[..., 4] >= bar).tolist()


def test_suppression_spares_what_only_a_dropped_box_overlaps():
    boxes = np.array([[0, 0, 10, 10], [3, 0, 13, 10], [6, 0, 16, 10]], float)
    assert suppress(boxes, 0.5) == [0, 2]
    assert suppress(boxes[:0], 0.5) == []


@pytest.mark.parametrize("size_wh", [(40, 20), (160, 64), (700, 300)])
@pytest.mark.parametrize("angle", [0, 25])
def test_pixels_land_where_the_matrix_says(size_wh, angle):
    image = np.zeros((600, 900), np.uint8)
    image[296:304, 452:460] = 255
    matrix = Window((450, 300), size_wh, angle).to_view((160, 64))
    view = warp(image, matrix, (160, 64)).astype(float)
    ys, xs = np.indices(view.shape) + 0.5
    centre = [np.average(xs, weights=view), np.average(ys, weights=view)]
    assert centre == pytest.approx(move_points(np.array([456, 300]), matrix), abs=0.25)


@pytest.mark.parametrize("shape", [(720, 1280), (4000, 3000), (50, 200), (1, 9000), (1, 1)])
def test_the_pyramid_fits_the_budget_and_ends_small(shape):
    picture = Picture(np.zeros((*shape, 3), np.uint8))
    scale = search_scale(picture.area, LocatorConfig(max_shrink=100))
    levels = [level for level, _ in pyramid(picture, scale)]
    assert levels[0].size <= 232_000
    assert max(levels[-1].shape) <= 170
