import pytest

from edge.regions import INDEX_OF, REGION_NAMES
from edge.text.patterns import expand, load_formats
from tests.readings import FORMATS, serial


def test_every_supported_region_has_formats():
    assert load_formats().keys() == REGION_NAMES.keys() - {"US", "CA"}


def test_the_notation():
    short, long = expand("(FL)-[1-3]#{1,2}@", "A-C", 1)
    assert (short.places, short.gaps) == (("F", "L", "123", "0123456789", "ABC"), {2})
    assert (len(long.places), short.weight, long.weight) == (6, 0.5, 0.5)


@pytest.mark.parametrize(
    ("region", "display"),
    [
        ("NL", "V 12 BBB"),
        ("NL", "GBB 21 B"),
        ("US-CA", "123ABC1"),
        ("CZ", "1AA A234"),
        ("HU", "AA AB 123"),
        ("SE", "ABC 12A"),
        ("BR", "ABC1D23"),
        ("AR", "AB 123 CD"),
        ("CA-ON", "CKTA 482"),
        ("UZ", "21 A 123BC"),
    ],
)
def test_current_series_are_known(region, display):
    index, fits = INDEX_OF[region], FORMATS.match(serial(display)).by_region
    assert fits[index] > 10 * FORMATS.irregular[index]
    shares = FORMATS.probabilities(serial(display))
    assert shares[index] > 10 * shares[INDEX_OF["RU"]]
