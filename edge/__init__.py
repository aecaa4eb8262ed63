"""Read licence plates, and say where they were issued."""

import os

# These are read when their library loads. ONNX Runtime reports usage over the network unless told
# not to, and OpenCV and FFmpeg print their own lines beside our message about a damaged file.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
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
