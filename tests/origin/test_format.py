import re

import pytest

import edge
from edge.config.origin import UprightConfig
from edge.origin.format import Format
from edge.origin.method import OriginInput
from edge.regions import ALL_REGIONS
from tests.pictures import crop
from tests.readings import FORMATS, reading


@pytest.mark.parametrize(
    ("display", "region"),
    [("A123BC 777", "RU"), ("123 ABC 02", "KZ"), ("7ABC123", "US-CA"), ("1234 BCD", "ES")],
)
def test_a_distinctive_serial_is_evidence(display, region):
    found = Format(FORMATS).examine(OriginInput(reading(display), UprightConfig()))
    assert ALL_REGIONS[found.probabilities.argmax()] == region
    assert found.detail == re.sub(r"\d", "#", re.sub("[A-Z]", "@", display))


def reader_with(tmp_path, content, encoding="utf-8"):
    (tmp_path / "own.yaml").write_text(content, encoding)
    (tmp_path / "site.yaml").write_text("origin: {methods: [format], format: {files: [own.yaml]}}")
    return edge.PlateReader(edge.load_config(tmp_path / "site.yaml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_file_adds_patterns(tmp_path, encoding):
    picture = crop("KT 47 X 28")
    assert reader_with(tmp_path, "").read_crop(picture).origin is None
    reader = reader_with(tmp_path, 'no: {patterns: {"kt ## x ##": 1}}\r\n', encoding)
    assert reader.read_crop(picture).origin.region == "NO"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('UK: {patterns: {"@@": 1}}', "'UK' is not a supported or taught region"),
        ('FR: {patterns: {"@*": 1}}', r"own.yaml: FR: cannot read the pattern '@\*'"),
        ('FR: {patterns: {"[9-1]": 1}}', "holds no character"),
        ('FR: {patterns: {"@{9}#{9}": 1}}', "1 to 12 characters"),
        ('FR: {patterns: {"@{0,9}#{0,9}@{0,9}#{0,9}": 1}}', "10000 variants"),
        ('FR: ["@@"]', "own.yaml: FR: .* for example"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    with pytest.raises(edge.ConfigError, match=message):
        reader_with(tmp_path, content)
