"""Building the chosen origin methods, and running them on a plate, cheapest first."""

from collections.abc import Callable

import numpy as np

from edge.arrays import Floats
from edge.config import Config
from edge.errors import ConfigError
from edge.inference.backends import load_function, load_network
from edge.inference.manifest import ModelFolder
from edge.origin.calibration import CALIBRATION_NAME, Calibration
from edge.origin.decision import Verdict, combine, decide
from edge.origin.design import Design
from edge.origin.edit_costs import load_confusions
from edge.origin.finding import INDEX_OF, IS_US, Finding
from edge.origin.logo import Logo
from edge.origin.patterns import load_formats
from edge.origin.regions import ALL_REGIONS, REGION_NAMES, region_class
from edge.origin.serial_format import SerialFormat, Settled
from edge.origin.state_name import SVM_NAME, StateName, Strips, SvmSpec
from edge.origin.subject import Subject
from edge.origin.taught import load_taught, taught_folder
from edge.origin.templates import LOGOS_NAME, TemplateFile
from edge.plate import Evidence, Origin
from edge.vision.characters import CharacterDetector
from edge.vision.lines import Serial
from edge.vision.text import Reading

Method = Callable[[Subject], Finding | None]
_NO_IDEA = np.full(len(ALL_REGIONS), 1 / len(ALL_REGIONS))
_FOR_STATES = ("logo", "state_name")


def _listing(examine: Callable[[Subject], list[Evidence]]) -> Method:
    return lambda subject: Finding.of(examine(subject))


class OriginFinder:
    def __init__(self, models: ModelFolder, detector: CharacterDetector, config: Config) -> None:
        self._config = origin = config.origin
        self.calibration = Calibration.model_validate_json(models.read(CALIBRATION_NAME))
        self.names = dict(REGION_NAMES)
        self._methods: list[tuple[str, Method]] = []
        self._taught: Logo | None = None
        self._formats: SerialFormat | None = None
        if "logo" in origin.methods:
            taught = load_taught(taught_folder(origin.logo))
            own_names = {r: r for t in taught.templates for r in t.regions} | taught.names
            self.names = own_names | self.names
            self._taught = Logo([], taught.templates, origin.logo, None)
        if "format" in origin.methods:
            formats = load_formats(origin.format.files)
            if strangers := formats.keys() - self.names.keys() - set(ALL_REGIONS):
                raise ConfigError(
                    f"origin.format.files: {min(strangers)!r} is not a supported or taught region;"
                    " use an ISO code such as GB or US-CA"
                )
            self._formats = SerialFormat(
                formats, origin.format.sure_character, config.characters.gap_widths
            )
            self._methods.append(("format", self._formats.examine))
        if "country_code" in origin.methods:
            from edge.origin.country_code import CountryCode  # numba is slow to import.

            code = CountryCode(detector, load_confusions(models), origin.country_code)
            self._methods.append(("country_code", _listing(code.examine)))
        if "design" in origin.methods:
            design = Design(load_network(models, "design", config.runtime))
            self._methods.append(("design", design.examine))
        if "logo" in origin.methods:
            learned = TemplateFile.model_validate_json(models.read(LOGOS_NAME)).templates
            logo = Logo(learned, [], origin.logo, origin.home_region)
            self._methods.append(("logo", _listing(logo.examine)))
        if "state_name" in origin.methods:
            svm = load_function(models, SVM_NAME, config.runtime)
            spec = SvmSpec.model_validate_json(models.read(f"{SVM_NAME}.json"))
            steps: list[Strips] = ["upper", "lower"] if origin.decision == "cascade" else ["both"]
            self._methods += [("state_name", StateName(svm, spec, s).examine) for s in steps]

    def findings(self, reading: Reading) -> list[Finding]:
        """What every method makes of a plate, with none skipped."""
        subject = Subject(reading, self._config.upright)
        return [found for _, method in self._methods if (found := method(subject))]

    def judge(self, reading: Reading, *, in_full: bool = False) -> Verdict:
        """`in_full` also lists the evidence that the decision did not need."""
        subject = Subject(reading, self._config.upright)
        if self._taught and (evidence := self._taught.examine(subject)):
            # The user taught this design because the other methods get it wrong.
            region, chances = evidence[0].region, np.zeros(len(ALL_REGIONS))
            chances[INDEX_OF[region_class(region)]] = 1
            origin = Origin(region, self.names[region], evidence[0].score, tuple(evidence))
            return Verdict(origin, chances)
        if self._config.decision == "cascade":
            return self._cascade(subject)
        return self._weigh(subject, in_full or self._config.full_evidence)

    def settle(self, serial: Serial, chances: Floats) -> Settled:
        return self._formats.settle(serial, chances) if self._formats else Settled(serial, 0.0)

    def _weigh(self, subject: Subject, in_full: bool) -> Verdict:
        findings: list[Finding] = []
        chances, enough = _NO_IDEA, self._config.settled_confidence
        for name, method in self._methods:
            # A pattern alone settles nothing, since unsupported countries have patterns too.
            several = len(findings) > 1
            settled = several and chances.max() > enough
            if name == "design":  # Brazil's BR is one slip from GR, but its serial is not Greek.
                settled = settled and all(f.allows(int(chances.argmax())) for f in findings)
            no_state = several and name in _FOR_STATES and chances[~IS_US].sum() > enough
            if no_state or (settled and not in_full):
                break
            if found := method(subject):
                findings.append(found)
                chances = chances if settled else combine(findings, self.calibration)
        return decide(findings, chances, self._config)

    def _cascade(self, subject: Subject) -> Verdict:
        """The first method that names a region. A shared logo or a format narrows the rest."""
        verdict, narrowing = decide([], _NO_IDEA, self._config), list[Finding]()
        for name, method in self._methods:
            if not (found := method(subject)):
                continue
            findings = [*narrowing, found]
            latest = decide(findings, combine(findings, Calibration()), self._config)
            verdict = latest if latest.origin or not verdict.origin else verdict
            if verdict.origin and verdict.origin.region != "US" and name != "format":
                break
            if name in ("logo", "format"):
                narrowing.append(found)
        return verdict
