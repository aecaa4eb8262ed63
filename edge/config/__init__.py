"""Typed settings: the only home of a threshold's default."""

from typing import Any

from pydantic import Field, model_validator

from edge.config.base import Section, merge
from edge.config.origin import OriginConfig
from edge.config.presets import PRESETS, Preset
from edge.config.reading import (
    CharactersConfig,
    LocatorConfig,
    PlatesConfig,
    RuntimeConfig,
    StraightenConfig,
)
from edge.config.service import (
    CameraConfig,
    ListConfig,
    MotionConfig,
    Name,
    OutputsConfig,
    StoreConfig,
    TrackingConfig,
)
from edge.config.web import WebConfig


class Config(Section):
    preset: Preset = Field(
        default="balanced",
        description="Speed against accuracy. Settings that you give override it.",
    )
    runtime: RuntimeConfig = RuntimeConfig()
    locator: LocatorConfig = LocatorConfig()
    characters: CharactersConfig = CharactersConfig()
    straighten: StraightenConfig = StraightenConfig()
    plates: PlatesConfig = PlatesConfig()
    origin: OriginConfig = OriginConfig()
    site: Name = Field(
        default="site", description="Where the cameras are. It is part of each topic."
    )
    cameras: dict[Name, CameraConfig] = Field(default={}, description="Cameras, by name.")
    motion: MotionConfig = MotionConfig()
    tracking: TrackingConfig = TrackingConfig()
    lists: dict[Name, ListConfig] = Field(default={}, description="Watchlists, by name.")
    store: StoreConfig = StoreConfig()
    outputs: OutputsConfig = OutputsConfig()
    web: WebConfig = WebConfig()

    @model_validator(mode="before")
    @classmethod
    def _over_its_preset(cls, given: Any) -> Any:
        preset = str(given.get("preset")) if isinstance(given, dict) else ""
        return merge(PRESETS.get(preset, {}), given)
