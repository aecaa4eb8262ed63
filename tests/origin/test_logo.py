import pytest

from edge.config.origin import LogoConfig, UprightConfig
from edge.origin.logo.method import Logo
from edge.origin.logo.template_bank import TemplateBank
from edge.origin.method import OriginInput
from edge.origin.taught.marks import teach_template
from edge.regions import ALL_REGIONS
from tests.pictures import crop
from tests.us_plates import SERIALS, us_plate


@pytest.fixture(scope="module")
def subject(reader):
    return lambda image: OriginInput(reader.find_in_crop(image), UprightConfig())


@pytest.fixture(scope="module")
def emblem(subject):
    plates = {serial: subject(us_plate(serial, logo=1)).upright for serial in SERIALS[:3]}
    template = teach_template(plates, "US-FL", "emblem", ["serial"], [])
    return lambda regions, **fields: template.model_copy(update={"regions": regions, **fields})


def regions(templates, plate, home=None, **settings):
    finding = Logo(templates, LogoConfig(**settings), home).examine(plate)
    return [ALL_REGIONS[index] for index in finding.probabilities.nonzero()[0]] if finding else []


@pytest.mark.parametrize("colour", [True, False])
def test_a_logo_is_matched_on_its_own_design_only(subject, emblem, colour):
    bank = [emblem({"US-FL": 0.9})]
    assert regions(bank, subject(us_plate(SERIALS[3], logo=1)), colour=colour) == ["US-FL"]
    for other in (us_plate(SERIALS[3], logo=2), us_plate(SERIALS[3]), crop("KT 4728", "D")):
        assert regions(bank, subject(other), colour=colour) == []


def test_the_evidence_points_at_the_logo(subject, emblem):
    logo = Logo([emblem({"US-FL": 0.9})], LogoConfig(), None)
    x, y, width, height = logo.examine(subject(us_plate(SERIALS[3], logo=1))).box
    assert (x + width / 2, y + height / 2) == pytest.approx((95, 50), abs=5)


def test_a_shared_logo_names_all_its_states_and_yields_to_a_unique_one(subject, emblem):
    plate, shared = subject(us_plate(SERIALS[3], logo=1)), emblem({"US-VA": 0.4, "US-NC": 0.4})
    assert regions([shared], plate) == ["US-NC", "US-VA"]
    assert regions([shared, emblem({"US-TX": 0.9})], plate) == ["US-TX"]


def test_only_a_sure_match_nearby_ends_the_search(subject, emblem, monkeypatch):
    plate, searches, peaks = subject(us_plate(SERIALS[3], logo=1)), [], TemplateBank.peaks
    monkeypatch.setattr(TemplateBank, "peaks", lambda *args: searches.append(1) or peaks(*args))
    visitor = emblem({"US-WA": 0.9})
    assert regions([emblem({"US-GA": 0.9}, sure=1.1), visitor], plate, "US-FL") == ["US-WA"]
    assert len(searches) == 2
    assert regions([emblem({"US-GA": 0.9}), visitor], plate, "US-FL") == ["US-GA"]
    assert len(searches) == 3
