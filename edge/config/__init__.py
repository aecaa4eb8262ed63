"""Typed settings: the only home of a threshold's default."""

from pydantic import Field

from edge.config.base import Section
from edge.config.origin import OriginConfig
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
