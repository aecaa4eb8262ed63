"""Plate Recognizer's results, and its Stream webhook."""

from datetime import datetime, timezone
from typing import Any

from edge.outputs.foreign.result import Result, result_of
from edge.passage import Passage, unix_time_of

_SIDES = ("xmin", "ymin", "xmax", "ymax")


def result_json(result: Result) -> dict[str, Any]:
    plate, origin, (x, y, width, height) = result.plate, result.plate.origin, result.plate.box
    return {
        "plate": plate.text.lower(),
        "score": plate.confidence,
        "dscore": result.plate_score,
        "box": dict(zip(_SIDES, (x, y, x + width, y + height), strict=True)),
        "region": {
            "code": origin.region.lower() if origin else "unknown",
            "score": origin.confidence if origin else 0.0,
        },
        "candidates": [{"plate": text.lower(), "score": s} for text, s in result.candidates],
        "vehicle": {"type": "Unknown", "score": 0.0, "box": dict.fromkeys(_SIDES, 0)},
    }


def stream_json(passage: Passage, jpeg: bytes | None, target: str) -> dict[str, Any]:
    result, name = result_json(result_of(passage, jpeg)[0]), f"{passage.id}.jpg"
    if passage.file:
        result |= {"position_sec": passage.offset_s, "source_url": passage.file}
    seen = datetime.fromtimestamp(unix_time_of(passage.first_seen), timezone.utc)
    return {
        "hook": {"event": "recognition", "id": passage.camera, "target": target, "filename": name},
        "data": {
            "camera_id": passage.camera,
            "filename": name,
            "timestamp": f"{seen:%Y-%m-%dT%H:%M:%S.%f}Z",
            "timestamp_local": seen.astimezone().isoformat(" ", "microseconds"),
            "results": [result],
        },
    }
