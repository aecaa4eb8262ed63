import json
import shutil
import sys
import zlib

import onnxruntime
import pytest

import edge
from edge.inference.manifest import BUNDLED, ModelFolder
from tests.us_plates import VERSION_1_LESSON


def build(models, backend="onnx", **runtime):
    settings = {"runtime": {"models": models, "backend": backend, **runtime}}
    settings |= {"origin.logo.taught": models / "taught"} if models else {}
    return edge.PlateReader(edge.load_config(overrides=settings))


@pytest.mark.parametrize("name", [*ModelFolder.open().manifest.sha256, "manifest.json"])
def test_a_damaged_file_is_named(models, name):
    shutil.copytree(VERSION_1_LESSON, models / "taught")  # Only lessons need designs.npz.
    (models / name).write_bytes((models / name).read_bytes()[:-9])
    with pytest.raises(edge.ModelError, match=f"{name}: the model .* is damaged"):
        backend = "tflite" if name.endswith("tflite") else "onnx"
        build(models, backend, precision="float" if "-float" in name else "int8")


def test_a_missing_file_is_named(models):
    (models / "locator.onnx").unlink()
    with pytest.raises(edge.ModelError, match=r"locator\.onnx.*No such file"):
        build(models)


def test_models_of_the_two_network_layout_are_refused_with_advice(models):
    manifest = json.loads((models / "manifest.json").read_text())
    manifest["networks"]["characters"] = manifest["networks"].pop("plate")
    manifest["sha256"] = {k: v for k, v in manifest["sha256"].items() if "plate" not in k}
    for path in models.glob("plate*"):
        path.unlink()
    (models / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(edge.ModelError, match=r"lists no 'plate' model.*remove runtime\.models"):
        build(models)


def test_a_missing_back_end_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    with pytest.raises(edge.ConfigError, match=r"\[tflite\]"):
        build(None, "tflite")


@pytest.mark.parametrize("provider", ["cuda", "tensorrt"])
def test_a_missing_provider_is_an_error(provider):
    with pytest.raises(edge.ConfigError, match=r"runtime\.provider: .* cannot start"):
        build(None, provider=provider)
    with pytest.raises(edge.ConfigError, match=r"needs runtime\.backend: onnx"):
        build(None, "tflite", provider=provider)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_falls_back_to_the_processor_is_an_error(monkeypatch):
    """A GPU build lists CUDA even where its library is missing, and then quietly does without."""
    listed = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    with pytest.raises(edge.ConfigError, match="cannot start CUDA"):
        build(None, provider="cuda")


def test_the_models_leave_the_wheel_under_30_mb():
    packed = (zlib.compress(path.read_bytes()) for path in BUNDLED.iterdir())
    assert sum(map(len, packed)) <= 29_000_000
