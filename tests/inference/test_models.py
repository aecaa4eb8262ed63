import sys

import pytest

import edge
from edge.inference.manifest import ModelFolder


def build(models, backend="onnx"):
    settings = {"runtime.models": models, "runtime.backend": backend}
    return edge.PlateReader(edge.load_config(overrides=settings))


@pytest.mark.parametrize("name", [*ModelFolder.open().manifest.sha256, "manifest.json"])
def test_a_damaged_file_is_named(models, name):
    (models / name).write_bytes((models / name).read_bytes()[:-9])
    with pytest.raises(edge.ModelError, match=f"{name}: the model .* is damaged"):
        build(models, "tflite" if name.endswith("tflite") else "onnx")


def test_a_missing_file_is_named(models):
    (models / "locator.onnx").unlink()
    with pytest.raises(edge.ModelError, match=r"locator\.onnx.*No such file"):
        build(models)


def test_a_missing_back_end_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    with pytest.raises(edge.ConfigError, match=r"\[tflite\]"):
        build(None, "tflite")
