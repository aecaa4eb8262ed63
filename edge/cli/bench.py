"""The `edge-bench` command."""

import json
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from edge.arrays import Image
from edge.cli.common import (
    AreCrops,
    AsJson,
    ConfigFile,
    Failures,
    Overrides,
    launch,
    new_app,
    print_table,
    progress,
    settings,
)
from edge.config import Config
from edge.config.reading import Precision, RuntimeConfig
from edge.errors import ConfigError, EdgeError, InputError
from edge.evaluation.baseline import load_baseline, slowdowns
from edge.evaluation.board import hardware
from edge.evaluation.latency import Latencies, peak_rss_mb, startup_s
from edge.reader import PlateReader
from edge.sources.files import SAMPLES, is_video, list_files
from edge.sources.images import read_image
from edge.sources.video import Video

app = new_app()


@app.command()
def bench(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH...]", help="Images, folders or videos. Default: bundled ones."
        ),
    ] = None,
    runs: Annotated[int, typer.Option(min=1, help="Repeat few images to reach this many.")] = 400,
    crops: AreCrops = False,
    compare: Annotated[
        bool, typer.Option("--compare", help="Also run each other back end, precision and GPU.")
    ] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail if slower than this saved --json.")
    ] = None,
    tolerance: Annotated[float, typer.Option(min=0, help="The share by which it may be.")] = 0.2,
    as_json: AsJson = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Measure the latency of each stage and of the whole, on one thread, without decoding."""
    chosen, failures = settings(config, overrides), Failures()
    saved = load_baseline(baseline) if baseline else None
    readers = {_name(chosen.runtime): PlateReader(chosen), **(_rivals(chosen) if compare else {})}
    files = list_files(paths or [str(SAMPLES)], failures.report)
    latencies, warm = {name: Latencies(reader) for name, reader in readers.items()}, False
    for image in progress(_images(files, runs, failures), "frame"):
        for name, reader in readers.items():  # In turns, so that heat slows all alike.
            if not warm:
                reader.read_any(image, is_crop=crops)
            latencies[name].measure(image, is_crop=crops)
        warm = True
    if not warm:
        failures.exit()

    summaries = {name: measured.summary() for name, measured in latencies.items()}
    result = {
        **chosen.runtime.model_dump(include={"backend", "precision", "provider"}),
        "threads": 1,
        "hardware": hardware(),
        "startup_s": round(startup_s(chosen), 3),
        "peak_rss_mb": round(peak_rss_mb(), 1),
        "latency": summaries[_name(chosen.runtime)],
        **({"compared": summaries} if compare else {}),
    }
    print(json.dumps(result)) if as_json else _show(result, _name(chosen.runtime))
    for line in slowdowns(result["latency"], saved, tolerance) if saved is not None else ():
        failures.report(EdgeError(f"slower {line}"))
    failures.exit()


def _name(runtime: RuntimeConfig) -> str:
    return (
        f"{runtime.backend} {runtime.precision if runtime.provider == 'cpu' else runtime.provider}"
    )


def _rivals(chosen: Config) -> dict[str, PlateReader]:
    on_cpu = product(("onnx", "tflite"), get_args(Precision), ["cpu"])
    readers = {}
    for choice in (*on_cpu, ("onnx", "float", "cuda"), ("onnx", "float", "tensorrt")):
        changes = dict(zip(("backend", "precision", "provider"), choice, strict=True))
        runtime = chosen.runtime.model_copy(update=changes)
        if _name(runtime) == _name(chosen.runtime):
            continue
        try:
            readers[_name(runtime)] = PlateReader(chosen.model_copy(update={"runtime": runtime}))
        except ConfigError:
            print(f"{_name(runtime)} is not installed, and is left out", file=sys.stderr)
    return readers


def _show(result: dict[str, Any], name: str) -> None:
    machine = result["hardware"]
    model = machine["board"] or machine["processor"]
    print(
        f"Hardware: {model}", "({architecture}, {cores} cores), Python {python}".format(**machine)
    )
    if machine["temperature_c"] is not None:
        print(f"Temperature: {machine['temperature_c']:.0f} C")
    if machine["throttling"]:
        print(f"Throttling: {machine['throttling']}")
    print(f"Back end: {name}, one thread\nStart-up: {result['startup_s']:.2f} s")
    together = ", with every back end loaded" if "compared" in result else ""
    print(f"Peak RSS: {result['peak_rss_mb']:.0f} MB{together}\n")
    rows = [
        _row(f"{group}: {stage}", row)
        for group, stages in result["latency"].items()
        for stage, row in stages.items()
    ]
    rows += [
        _row(f"{rival}, {group}", stages["end_to_end"])
        for rival, summary in result.get("compared", {}).items()
        for group, stages in summary.items()
        if stages
    ]
    print_table([["stage", "runs", "p50 ms", "p95 ms", "p99 ms"], *rows])


def _row(title: str, row: dict[str, float]) -> list[str]:
    times = (f"{value:.2f}" for key, value in row.items() if key != "count")
    return [title.replace("_", " "), str(row["count"]), *times]


def _images(files: list[str], runs: int, failures: Failures) -> Iterator[Image]:
    """One picture at a time, so that the peak memory is the reader's own."""
    for file in files:
        try:
            if is_video(file):
                yield from (image for _, image in Video(Path(file)).frames())
            else:
                yield from [read_image(Path(file))] * -(-runs // len(files))
        except InputError as error:
            failures.report(error)


def main() -> None:
    launch(app)
