"""The `edge-bench` command."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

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
from edge.errors import InputError
from edge.evaluation.latency import Latencies, hardware, peak_rss_mb, startup_s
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
    as_json: AsJson = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Measure the latency of each stage and of the whole, without decoding."""
    reader, failures = PlateReader(settings(config, overrides)), Failures()
    files = list_files(paths or [str(SAMPLES)], failures.report)
    latencies, warm = Latencies(reader), False
    for image in progress(_images(files, runs, failures), "frame"):
        if not warm:
            reader.read_any(image, is_crop=crops)
            warm = True
        latencies.measure(image, is_crop=crops)
    if not warm:
        failures.exit()

    runtime, machine, summary = reader.config.runtime, hardware(), latencies.summary()
    start_s, rss_mb = round(startup_s(reader.config), 3), round(peak_rss_mb(), 1)
    if as_json:
        setup = {"backend": runtime.backend, "threads": runtime.threads, "hardware": machine}
        print(
            json.dumps({**setup, "startup_s": start_s, "peak_rss_mb": rss_mb, "latency": summary})
        )
    else:
        print(
            "Hardware: {processor} ({architecture}, {cores} cores), Python {python}".format(
                **machine
            )
        )
        print(f"Back end: {runtime.backend}, threads: {runtime.threads}")
        print(f"Start-up: {start_s:.2f} s\nPeak RSS: {rss_mb:.0f} MB\n")
        rows = [
            [
                f"{group}: {stage}".replace("_", " "),
                str(row["count"]),
                *(f"{row[k]:.2f}" for k in row if k != "count"),
            ]
            for group, stages in summary.items()
            for stage, row in stages.items()
        ]
        print_table([["stage", "runs", "p50 ms", "p95 ms", "p99 ms"], *rows])
    failures.exit()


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
