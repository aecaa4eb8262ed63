"""Running the chosen methods, and turning their evidence into one origin or none."""

from typing import Protocol

from edge.config import OriginConfig
from edge.inference.manifest import ModelFolder
from edge.origin.edit_costs import CONFUSIONS_NAME, Confusions
from edge.origin.regions import REGION_NAMES
from edge.plate import Evidence, Origin
from edge.vision.characters import CharacterDetector
from edge.vision.text import Reading


class Method(Protocol):
    def examine(self, reading: Reading) -> list[Evidence]:
        """The regions that the plate may be from. Empty where the method sees nothing sure."""


class OriginFinder:
    def __init__(
        self, models: ModelFolder, detector: CharacterDetector, config: OriginConfig
    ) -> None:
        self._methods: list[Method] = []
        if "country_code" in config.methods:
            from edge.origin.country_code import CountryCode  # numba is slow to import.

            confusions = Confusions.model_validate_json(models.read(CONFUSIONS_NAME))
            self._methods.append(CountryCode(detector, confusions, config.country_code))

    def find(self, reading: Reading) -> Origin | None:
        evidence = tuple(found for method in self._methods for found in method.examine(reading))
        if not evidence:
            return None
        best = max(evidence, key=lambda found: found.score)
        return Origin(best.region, REGION_NAMES[best.region], best.score, evidence)
