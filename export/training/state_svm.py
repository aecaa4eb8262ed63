"""PCA and a one-versus-one RBF SVM over the name strips."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import eigh
from sklearn.decomposition import PCA
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from tqdm import tqdm

from edge.arrays import Floats
from edge.origin.state_name.method import SvmSpec, class_margins, svm_input
from edge.origin.state_name.strips import Description
from edge.probability import softmax
from export.upright_plates import UprightPlates

_PENALTIES, _GAMMAS = (1.5, 4.0), (0.5, 1.0, 1.5)
_SEARCH_SAMPLES = 4000
_ONE_STRIP_SHARE = 0.3
_WIDE_COMPONENTS, _NOISE_FLOOR = 1000, 0.3


@dataclass(frozen=True)
class StateSvm:
    spec: SvmSpec
    projection: Floats
    svc: SVC

    def duels(self, inputs: Floats) -> Floats:
        return _duels(self.svc, inputs @ self.projection)


def _duels(svc: SVC, points: Floats) -> Floats:
    """Sample x class x class, from scikit-learn's list of pairs."""
    count = len(svc.classes_)
    duels = np.zeros((len(points), count, count), np.float32)
    decisions = svc.decision_function(normalize(points))
    first, second = np.triu_indices(count, 1)
    duels[:, first, second] = decisions if count > 2 else -decisions[:, None]
    return np.asarray(duels - duels.transpose(0, 2, 1))


def describe_all(plates: UprightPlates, description: Description, chosen: Floats) -> Floats:
    canvases = tqdm(np.flatnonzero(chosen), "describing", mininterval=5)
    return np.array([description.describe(plates.canvases_bgr[i])[0] for i in canvases])


def fit_state_svm(
    plates: UprightPlates,
    description: Description,
    components: int,
    seed: int,
    share: float = 1.0,
    *,
    steady: bool = True,
) -> StateSvm:
    """Fit on a `share` of the fitting samples. Validation samples only set the sharpness."""
    rng = np.random.default_rng(seed)
    regions, held = plates.column("region"), plates.column("validation")
    # Plates too wide to be US ones seldom reach the SVM, so a few of them are enough.
    fitting = ~held & (
        rng.random(len(held)) < share * np.where(plates.column("could_be_us"), 1, 0.3)
    )
    features = describe_all(plates, description, fitting)
    centre = features.mean(axis=0).round(3)
    inputs = svm_input(features, centre, "both")
    groups = plates.column("group")[fitting]
    projection = _projection(inputs, groups if steady else None, components)
    # The cascade shows one strip at a time, so some degraded samples lose the other.
    mild = plates.column("view")[fitting] == "mild"
    hidden = mild & (rng.random(len(inputs)) < _ONE_STRIP_SHARE)
    inputs.reshape(features.shape)[hidden, rng.choice(2, hidden.sum(), p=(0.3, 0.7))] = 0
    points, labels = normalize(inputs @ projection), regions[fitting]
    penalty, gamma = _cross_validate(points, labels, groups, rng)
    svc = _svc(penalty, gamma).fit(points, labels)

    calibration = held & plates.column("could_be_us") & np.isin(regions, svc.classes_)
    seen = svm_input(describe_all(plates, description, calibration), centre, "both") @ projection
    sharpness = _fit_sharpness(
        class_margins(_duels(svc, seen)), regions[calibration, None] == svc.classes_
    )
    spec = SvmSpec(
        description=description,
        classes=svc.classes_.tolist(),
        sharpness=sharpness,
        centre=centre.astype(float).round(3).tolist(),
    )
    return StateSvm(spec, projection, svc)


def _svc(penalty: float, gamma: float) -> SVC:
    """Balanced, or the large negative class would swallow every plate that is a little unusual."""
    return SVC(
        C=penalty,
        gamma=gamma,
        class_weight="balanced",
        decision_function_shape="ovo",
        cache_size=3000,
    )


def _projection(inputs: Floats, groups: Floats | None, components: int) -> Floats:
    """PCA. Given `groups`, it first plays down whatever differs between views of one plate."""
    wide = components if groups is None else _WIDE_COMPONENTS
    axes = PCA(min(wide, *inputs.shape), svd_solver="covariance_eigh").fit(inputs).components_.T
    if groups is None:
        return np.asarray(axes)
    points = inputs @ axes
    _, plate, views = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.zeros((len(views), points.shape[1]))
    np.add.at(sums, plate, points)
    noise = np.cov((points - (sums / views[:, None])[plate]).T)
    noise += _NOISE_FLOOR * noise.diagonal().mean() * np.eye(len(noise))
    return np.asarray(axes @ eigh(np.cov(points.T), noise)[1][:, ::-1][:, :components], np.float32)


def _cross_validate(
    points: Floats, labels: Floats, groups: Floats, rng: np.random.Generator
) -> tuple[float, float]:
    part = rng.permutation(len(points))[:_SEARCH_SAMPLES]
    scores = {
        (penalty, gamma): cross_val_score(
            _svc(penalty, gamma),
            points[part],
            labels[part],
            groups=groups[part],
            cv=GroupKFold(3),
        ).mean()
        for penalty, gamma in tqdm(list(product(_PENALTIES, _GAMMAS)), "cross-validating")
    }
    best = max(scores, key=scores.__getitem__)
    tqdm.write(f"C = {best[0]}, gamma = {best[1]}")
    return best


def _fit_sharpness(margins: Floats, truth: Floats) -> float:
    def likelihood(sharpness: float) -> float:
        return float(np.log(softmax(sharpness * margins)[truth] + 1e-4).sum())

    return float(max(np.arange(1, 15, 0.25).tolist(), key=likelihood))
