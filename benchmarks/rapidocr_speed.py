"""Our reader beside RapidOCR, on the same files, in one run, on one thread."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from edge.arrays import Image
from edge.cli.common import ConfigFile, Overrides, print_table, progress, settings
from edge.evaluation.labels import Label, read_labels
from edge.evaluation.latency import hardware
from edge.plate import fold
from edge.reader import PlateReader
from edge.sources.images import read_image

Reader = Callable[[Image, bool], list[str]]


def _rapidocr() -> Reader:
    from rapidocr import RapidOCR  # After `edge`, which turns ONNX Runtime's telemetry off.

    engine = RapidOCR(
        params={
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )

    def read(image: Image, is_crop: bool) -> list[str]:
        lines = engine(image, use_det=not is_crop, use_cls=False, use_rec=True).txts or ()
        return [re.sub("[^A-Z0-9]", "", line.upper()) for line in lines]

    return read


def _compare(readers: list[Reader], labels: list[Label]) -> list[str]:
    """The readers take turns on each file, so that a busy machine slows both alike."""
    times_ms: list[list[float]] = [[] for _ in readers]
    right = [0] * len(readers)
    for read in readers:
        read(read_image(labels[0].path), labels[0].is_crop)
    for label in progress(labels, "image"):
        image = read_image(label.path)
        for index, read in enumerate(readers):
            start = time.process_time()
            texts = read(image, label.is_crop)
            times_ms[index].append((time.process_time() - start) * 1000)
            right[index] += fold(label.text) in map(fold, texts)
    ours, theirs = map(median, times_ms)
    shares = [f"{count / len(labels):.1%}" for count in right]
    return [str(len(labels)), f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.1f}", *shares]


def main(
    tables: Annotated[list[Path], typer.Argument(help="Label files, as for edge-alpr eval.")],
    only: Annotated[list[str] | None, typer.Option(help="A set to run. Default: all.")] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Median CPU time without decoding. On crops, RapidOCR runs its recognizer alone."""
    reader = PlateReader(settings(config, [*(overrides or ()), "runtime.threads=1"]))
    readers = [
        lambda image, crop: [p.text for p in reader.read_any(image, is_crop=crop)],
        _rapidocr(),
    ]
    labels = [
        x for table in tables for x in read_labels(table) if x.text and x.set in (only or [x.set])
    ]
    rows = [["set", "images", "ours ms", "RapidOCR ms", "times as fast", "our text", "its text"]]
    for name in dict.fromkeys(label.set for label in labels):
        rows.append([name, *_compare(readers, [x for x in labels if x.set == name])])
    print(f"{hardware()['processor']}, {reader.config.runtime.backend}, one thread")
    print_table(rows)


if __name__ == "__main__":
    typer.run(main)
