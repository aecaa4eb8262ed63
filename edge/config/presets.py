"""Ready-made trades between speed and accuracy. Any setting that is given overrides its preset."""

from typing import Literal

Preset = Literal["fast", "balanced", "accurate"]

PRESETS: dict[str, dict[str, dict[str, object]]] = {
    "fast": {
        "locator": {"search_pixels": 129_600, "max_shrink": 8},
        "origin": {"methods": ("country_code", "design", "format")},
    },
    "balanced": {},
    "accurate": {
        "locator": {"search_pixels": 921_600},
        "straighten": {"max_looks": 4, "min_confidence": 0.98},
        "origin": {"settled_confidence": 1.0},
    },
}
