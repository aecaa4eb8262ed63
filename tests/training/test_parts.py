"""Targets, alignment and calibration, each on its own."""

import numpy as np
import pytest
import torch

from edge.errors import ModelError
from edge.regions import ALL_REGIONS
from edge.vision.centernet import BOX_GAIN, decode
from export.alignment.matching import best_match, with_british_ones
from export.annotations import Glyph
from export.calibration.curves import Example, fit_curve
from export.calibration.origins import fit_weights
from export.training.targets import Bells
from export.training.weights import load_weights
from tests.pictures import glyphs


def test_targets_decode_to_the_box_that_made_them():
    box_cxcywh = torch.tensor([[[29.5, 28.5, 17, 37]]]) / torch.tensor([4, 8, 4, 8])
    bells = Bells.around(box_cxcywh, torch.tensor([[True]]), rows=8, columns=40)
    output = torch.cat([bells.boxes * BOX_GAIN, bells.heights * 10 - 5], 1)
    boxes = [p.box_xyxy for p in decode(output[0].permute(1, 2, 0).numpy(), (4, 8), 0.5)]
    assert len(boxes)
    np.testing.assert_allclose(boxes, [[21, 10, 38, 47]] * len(boxes), atol=1e-3)


def test_alignment_skips_what_the_text_lacks():
    assert best_match(glyphs("IAB10"), "ABO") == [1, 2, 4]
    assert best_match(glyphs("A"), "AB") == []


@pytest.mark.parametrize(
    ("guess", "text"), [("KLI9EUU", "KL19EUU"), ("KB5IBWJ", "KB51BWJ"), ("MAINECO", "MAINECO")]
)
def test_british_ones_are_corrected(guess, text):
    serial = tuple(Glyph(text=character, box_xyxy=(0, 0, 1, 1)) for character in guess)
    assert "".join(glyph.text for glyph in with_british_ones(serial)) == text


def test_calibration_trusts_the_method_that_is_right():
    rng = np.random.default_rng(0)
    right, guesses = np.eye(len(ALL_REGIONS), dtype=bool)[rng.integers(5, size=(2, 300))]
    mostly_right = np.where(rng.random((300, 1)) < 0.95, right, np.roll(right, 1, axis=0))
    logs = np.log(np.where(np.stack([mostly_right, guesses], axis=1), 0.8, 0.001))
    beside, _, _ = fit_weights(logs, np.ones((300, 2)), right, np.ones(300))
    assert beside[0, 1] > 1 > 0.5 > beside[1, 0]
    assert beside.diagonal().tolist() == [1, 1]


def test_no_sign_of_a_plate_may_count_against_one():
    misleading = [Example((1, x, -x), x > 0) for x in np.linspace(-1, 1, 20)]
    _, helpful, perverse = fit_curve(misleading, ())
    assert helpful > 0 == perverse


def test_weights_of_another_network_are_refused(tmp_path):
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / "other.pt")
    with pytest.raises(ModelError, match=r"other\.pt: .*none of this version's networks"):
        load_weights(tmp_path / "other.pt")
