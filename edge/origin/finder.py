"""Building the chosen origin methods, and running them on a plate."""

from typing import Protocol

from edge.config import Config
from edge.inference.backends import load_function
from edge.inference.manifest import ModelFolder
from edge.origin.decision import decide
from edge.origin.edit_costs import load_confusions
from edge.origin.logo import Logo
from edge.origin.regions import REGION_NAMES
from edge.origin.state_name import SVM_NAME, StateName, Strips, SvmSpec
from edge.origin.subject import Subject
from edge.origin.taught import load_taught, taught_folder
from edge.origin.templates import LOGOS_NAME, TemplateFile
from edge.plate import Evidence, Origin
from edge.vision.characters import CharacterDetector
from edge.vision.text import Reading


class Method(Protocol):
    def examine(self, subject: Subject) -> list[Evidence]:
        """The regions that the plate may be from, with their chances. Empty if it sees nothing."""


class OriginFinder:
    def __init__(self, models: ModelFolder, detector: CharacterDetector, config: Config) -> None:
        self._config = origin = config.origin
        self._methods: list[Method] = []
        self.names = dict(REGION_NAMES)
        if "country_code" in origin.methods:
            from edge.origin.country_code import CountryCode  # numba is slow to import.

            self._methods.append(
                CountryCode(detector, load_confusions(models), origin.country_code)
            )
        if "logo" in origin.methods:
            learned = TemplateFile.model_validate_json(models.read(LOGOS_NAME))
            taught = load_taught(taught_folder(origin.logo))
            self.names = (
                {r: r for t in taught.templates for r in t.regions} | taught.names | self.names
            )
            self._methods.append(
                Logo(learned.templates, taught.templates, origin.logo, origin.home_region)
            )
        if "state_name" in origin.methods:
            svm = load_function(models, SVM_NAME, config.runtime)
            spec = SvmSpec.model_validate_json(models.read(f"{SVM_NAME}.json"))
            steps: list[Strips] = ["upper", "lower"] if origin.decision == "cascade" else ["both"]
            self._methods += [StateName(svm, spec, strips) for strips in steps]

    def find(self, reading: Reading) -> Origin | None:
        subject, origin = Subject(reading, self._config.upright), None
        if self._config.decision == "combined":
            return decide(
                [method.examine(subject) for method in self._methods], self.names, self._config
            )
        findings: list[list[Evidence]] = []
        for method in self._methods:
            found = method.examine(subject)
            origin = decide([*findings, found], self.names, self._config) or origin
            if origin and origin.region != "US":
                break
            if found and found[0].method == "logo":  # A shared logo narrows what follows.
                findings.append(found)
        return origin
