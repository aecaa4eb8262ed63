"""Read licence plates, and say where they were issued."""

import os

# Both are read when their library loads. ONNX Runtime reports usage over the network unless told
# not to, and FFmpeg prints its own lines beside our message about a damaged video.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

from edge.config import Config
from edge.config.loader import load_config
from edge.errors import ConfigError, EdgeError, InputError, ModelError
from edge.plate import Character, Evidence, Origin, Plate
from edge.reader import PlateReader

__all__ = [
    "Character",
    "Config",
    "ConfigError",
    "EdgeError",
    "Evidence",
    "InputError",
    "ModelError",
    "Origin",
    "Plate",
    "PlateReader",
    "load_config",
]
