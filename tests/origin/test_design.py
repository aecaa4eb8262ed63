from functools import partial

import cv2
import numpy as np
import pytest

import edge
from edge.regions import country_of
from export.synth.foreign import foreign
from export.synth.national import national
from export.synth.north_america import canadian, mexican
from export.synth.road import Cutout
from export.synth.south_america import argentine, brazilian
from tests.pictures import fonts


def origins(reader, draw, width_px=220):
    """What twelve generated plates are taken for."""
    found = []
    for seed in range(12):
        image = Cutout.of_canvas(draw(np.random.default_rng([99, seed]), fonts())).alone().image
        scale = width_px / image.shape[1]
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        plate = reader.read_crop(small)
        found.append(plate and plate.origin and plate.origin.region)
    return found


@pytest.mark.parametrize("region", ["KZ", "GE", "MD", "CH", "HU", "PL", "UZ"])
def test_countries_in_all_their_colours_and_layouts(reader, region):
    found = origins(reader, partial(national, region=region))
    assert set(found) <= {region, None}
    assert found.count(region) >= 9


@pytest.mark.parametrize("region", ["NL", "BE", "DE"])
def test_the_design_alone_names_a_plate_whose_code_is_a_blur(region):
    reader = edge.PlateReader(edge.load_config(overrides={"origin.methods": ["design"]}))
    assert origins(reader, lambda rng, faces: national(rng, faces, region), 80).count(region) >= 7


@pytest.mark.parametrize("region", ["CA-AB", "CA-BC", "CA-ON", "CA-QC"])
def test_a_canadian_plate_gets_its_province_and_never_the_us(reader, region):
    found = origins(reader, partial(canadian, region=region))
    assert set(found) <= {region, "CA", None}
    assert found.count(region) >= 9


def test_no_canadian_plate_gets_another_country(reader):
    assert {country_of(region) for region in origins(reader, canadian) if region} == {"CA"}


@pytest.mark.parametrize(
    ("draw", "region"), [(brazilian, "BR"), (argentine, "AR"), (mexican, "MX")]
)
def test_latin_american_plates_get_their_own_country_or_none(reader, draw, region):
    found = origins(reader, draw)
    assert set(found) <= {region, None}
    assert found.count(region) >= 9 if region in reader.region_names else region not in found


def test_unsupported_countries_are_unknown(reader):
    assert origins(reader, foreign) == [None] * 12
