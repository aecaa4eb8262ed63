"""Every training step, on a data folder of a few generated pictures."""

import csv
import json

import numpy as np
import pytest
import torch

import edge
from edge.config.reading import RuntimeConfig
from edge.inference.backends import load_network
from edge.inference.manifest import ModelFolder
from edge.sources.images import read_image, write_image
from edge.vision.centernet import BOX_GAIN, decode
from export import (
    align,
    calibrate,
    export_models,
    learn_costs,
    synthesize,
    train_characters,
    train_design,
    train_locator,
)
from export.alignment.matching import best_match, with_british_ones
from export.annotations import Glyph, read_annotations
from export.data import fitting_labels
from export.float_network import FloatNetwork
from export.parity import ParityError, check_parity
from export.training import loop
from export.training.networks import character_network
from export.training.plate_views import PlateViews
from export.training.targets import Batch
from tests.commands import ROOT
from tests.pictures import CAR, crop, glyphs, scene

CHECKPOINTS = ROOT / "export" / "checkpoints"
SERIALS = [f"KT {n}728" for n in range(2, 10)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    frames = [["file", "set", "boxes", "all_plates_boxed", "group", "region"]]
    crops = [["file", "set", "text", "region", "code_visible", "group"]]
    for n, serial in enumerate(SERIALS):
        frame, (left, top, right, bottom) = scene(serial, "PL", 70 + 20 * n)
        write_image(root / f"train/frame{n}.jpg", frame[::2, ::2])
        write_image(root / f"train/crop{n}.png", crop(serial, "PL"))
        box = json.dumps([[left / 2, top / 2, (right - left) / 2, (bottom - top) / 2]])
        frames.append([f"train/frame{n}.jpg", "drawn", box, "yes", serial, "PL"])
        crops.append([f"train/crop{n}.png", "drawn", serial, "PL", "yes", serial])
    for name, rows in (("frames", frames), ("crops", crops)):
        with (root / f"train/{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    synthesize.main(root / "synthetic", count=40)
    return root


def test_fine_tune_export_and_read(folder, tmp_path, models):
    plates, aligned = folder / "synthetic/plates.jsonl", tmp_path / "aligned.jsonl"
    align.main(CHECKPOINTS / "characters.pt", aligned, folder)
    found = read_annotations(aligned)
    texts = ["".join(glyph.text for glyph in (*plate.serial, *plate.code)) for plate in found]
    assert texts == [label.text + "PL" for label in fitting_labels(folder, "crops")]

    tiny = {"steps": 4, "batch_size": 16}
    train_locator.main(tmp_path / "locator", folder, CHECKPOINTS / "locator.pt", **tiny)
    train_characters.main(
        tmp_path / "characters",
        folder,
        plates,
        aligned,
        CHECKPOINTS / "characters.pt",
        CHECKPOINTS / "locator.pt",
        **tiny,
    )
    train_design.main(tmp_path / "design", folder, plates, CHECKPOINTS / "design.pt", **tiny)
    for name in ("locator", "characters", "design"):
        export_models.main(name, tmp_path / name / "weights.pt", folder, models, 6)
    learn_costs.main([plates, aligned], models)
    calibrate.main(folder, folder / "train/frames.csv", models)

    for backend in ("onnx", "tflite"):
        settings = {
            "runtime.models": models,
            "runtime.backend": backend,
        }
        (plate,) = edge.PlateReader(edge.load_config(overrides=settings)).read(read_image(CAR))
        assert (plate.text, plate.origin.region) == ("BMW555", "DE")


@pytest.mark.parametrize("backend", ["onnx", "tflite"])
@pytest.mark.parametrize("precision", ["int8", "float"])
@pytest.mark.parametrize("name", ["locator", "characters", "design"])
def test_shipped_models_match_their_checkpoints_and_no_other(folder, name, precision, backend):
    original = FloatNetwork(name, CHECKPOINTS / f"{name}.pt")
    shipped = load_network(
        ModelFolder.open(), name, RuntimeConfig(backend=backend, precision=precision)
    )
    labels = fitting_labels(folder, "frames" if name == "locator" else "crops")
    pictures = export_models.sample_inputs(labels, original.spec, 6, np.random.default_rng(0))
    assert shipped.spec == original.spec
    check_parity(original, shipped, pictures)
    with torch.no_grad():
        original.module.head.bias[4] += 20 if name == "design" else -2
    with pytest.raises(ParityError):
        check_parity(original, shipped, pictures)


def test_training_learns_and_resumes_exactly(folder, tmp_path, monkeypatch):
    views = PlateViews(read_annotations(folder / "synthetic/plates.jsonl"), [], [], 0)
    monkeypatch.setattr(loop, "_CHECKPOINT_STEPS", 10)
    monkeypatch.setattr(loop, "_WARM_UP_STEPS", 2)

    def run(name, batches=99):
        allowance = iter(range(batches))

        def draw(rng):
            if next(allowance, None) is None:
                raise KeyboardInterrupt
            return views.draw(rng, 4)

        torch.manual_seed(0)
        network = character_network()
        loop.train(network, draw, tmp_path / name, loop.Schedule(20, 4e-3, seed=0, threads=1))
        return network

    with pytest.raises(KeyboardInterrupt):
        run("broken", batches=13)
    whole, resumed = run("whole"), run("broken", batches=10)
    torch.testing.assert_close(whole.state_dict(), resumed.state_dict(), rtol=0, atol=0)
    batch = views.draw(np.random.default_rng(99), 8)
    before, after = (
        batch.loss(n(loop.normalize(batch.pixels))) for n in (character_network(), whole)
    )
    assert after < 0.9 * before


def test_targets_decode_to_the_box_that_made_them():
    batch, box = Batch(1, (64, 160, 3), (4, 8), maps=1), np.array([21.0, 10, 38, 47])
    batch.add(0, box)
    output = np.concatenate([batch.boxes[0] * BOX_GAIN, batch.heat[0] * 10 - 5], axis=2)
    boxes = np.array(decode(output, (4, 8), 1, 0.5).boxes_xyxy)
    assert len(boxes)
    np.testing.assert_allclose(boxes, np.broadcast_to(box, boxes.shape), atol=1e-3)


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
    right = np.eye(5, dtype=bool)[rng.integers(5, size=300)]
    guesses = np.eye(5, dtype=bool)[rng.integers(5, size=300)]
    log_chances = np.log(np.where(np.stack([right, guesses], axis=1), 0.8, 0.05))
    informed, blind = calibrate.fit_weights(log_chances, right)
    assert informed > 1 > 0.5 > blind
