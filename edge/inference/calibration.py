"""Numbers fitted on validation data, which turn raw scores into probabilities."""

from pydantic import BaseModel, ConfigDict, ValidationError

from edge.errors import ModelError
from edge.inference.manifest import ModelFolder

CALIBRATION_NAME = "calibration.json"


class FusionWeights(BaseModel, frozen=True):
    """How the origin methods' scores are weighed together, whichever of them are missing.

    Methods see some of the same things, so `beside[a][b]` is the factor on a's weight when b is
    there too. Where several are, each adds its `other` to the log probability of an unlisted place,
    and its `per_state`, times the logarithm of a country's number of states, to each of those.
    """

    beside: dict[str, dict[str, float]] = {}
    other: dict[str, float] = {}
    per_state: dict[str, float] = {}


class Calibration(BaseModel, frozen=True):
    """`plate`, `text` and `design` are the weights of logistic curves.

    `least_confidence` has the countries that are reliably told only when that sure. At 1, never.
    """

    model_config = ConfigDict(extra="forbid")

    fusion: FusionWeights = FusionWeights()
    plate: tuple[float, ...] = (0.0, 1.0, 0.0, 0.0, 0.0, 0.0)
    text: tuple[float, ...] = (0.0, 1.0, 0.0)
    design: tuple[float, ...] = (7.0, 0.0, 0.0, 0.0)
    least_confidence: dict[str, float] = {}

    @classmethod
    def load(cls, models: ModelFolder) -> "Calibration":
        try:
            return cls.model_validate_json(models.read(CALIBRATION_NAME))
        except ValidationError as error:
            raise ModelError(
                f"{models.path / CALIBRATION_NAME}: is for another version; calibrate again"
            ) from error
