import pytest

from edge import Evidence
from edge.config.origin import OriginConfig
from edge.origin.decision import decide
from edge.origin.regions import REGION_NAMES, STATE_CENTRES, states_by_distance

DASH = {"US-VA": 0.3, "US-NC": 0.3, "US-WI": 0.3}


def origin(*findings):
    evidence = [
        [Evidence("method", region, score, "") for region, score in f.items()] for f in findings
    ]
    return decide(evidence, REGION_NAMES, OriginConfig())


def test_one_method_decides_as_it_would_alone():
    found = origin({}, {"US-CA": 0.8, "US-NV": 0.1})
    assert (found.region, found.name) == ("US-CA", "California")
    assert found.confidence == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    ("findings", "region"),
    [
        ([], None),
        ([{"US-CA": 0.3}], None),
        ([DASH], None),
        ([{"US-TX": 0.45, "US-VA": 0.4}], None),
        ([DASH, {"US-TX": 0.45, "US-VA": 0.4}], "US-VA"),
        ([{"US-CA": 0.3, "US-NV": 0.3, "US": 0.38}], "US"),
        ([{"DE": 0.9}, {"US-OH": 0.9}], None),
        ([{"IT": 0.6}, {"US-OH": 0.99}], "US-OH"),
    ],
)
def test_combining(findings, region):
    found = origin(*findings)
    assert (found and found.region) == region


def test_agreement_adds_confidence_and_all_evidence_is_listed():
    found = origin({"US-TX": 0.7}, {"US-TX": 0.7})
    assert (found.confidence > 0.95, len(found.evidence)) == (True, 2)


def test_nearby_states():
    assert len(STATE_CENTRES) == 51
    assert states_by_distance("US-FL")[:4] == ["US-FL", "US-GA", "US-SC", "US-AL"]
