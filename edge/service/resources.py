"""The models and the lists that a config names. A reload replaces them whole."""

from collections.abc import Mapping
from dataclasses import dataclass

from edge.config import Config
from edge.reader import PlateReader
from edge.text.edit_costs import load_costs
from edge.watchlists.matching import Watchlists


@dataclass(frozen=True)
class Resources:
    """`readers` has one for each camera, with that camera's own thresholds."""

    config: Config
    reader: PlateReader
    readers: Mapping[str, PlateReader]
    lists: Watchlists

    @classmethod
    def load(cls, config: Config, reader: PlateReader | None = None) -> "Resources":
        """A given `reader` lends its models."""
        reader = reader.with_thresholds(config) if reader else PlateReader(config)
        readers = {
            name: reader if own is config else reader.with_thresholds(own)
            for name, camera in config.cameras.items()
            for own in [config.for_camera(camera)]
        }
        lists = Watchlists(config, load_costs(reader.models), reader.region_names)
        return cls(config, reader, readers, lists)
