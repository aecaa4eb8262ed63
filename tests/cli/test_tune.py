from pathlib import Path

import cv2
import pytest

import edge
from edge.evaluation.labels import Label
from edge.evaluation.tuning import lowest_threshold, split
from edge.sources.images import write_image
from tests.commands import edge_alpr
from tests.pictures import crop


def doubtful(reader, picture):
    while (plate := reader.read_crop(picture)) and plate.confidence > 0.7:
        picture = cv2.GaussianBlur(picture, (0, 0), 1.5)
    return picture


@pytest.fixture(scope="module")
def site(tmp_path_factory, reader):
    """Sharp plates, and doubtful ones whose labels no reading can match."""
    folder, rows = tmp_path_factory.mktemp("site"), ["file,text,region"]
    for number in range(60):
        text = f"KT {47200 + 7 * number}"
        picture = crop(text, "PL")
        if number % 4 == 0:
            picture, text = doubtful(reader, picture), f"X{number}"
        write_image(folder / f"{number}.png", picture)
        rows.append(f"{number}.png,{text},PL")
    (folder / "site.csv").write_text("\n".join(rows))
    (folder / "few.csv").write_text("\n".join(rows[:9]))
    return folder


def test_tune_raises_the_threshold_and_keeps_the_given_settings(site, tmp_path):
    (site / "own.yaml").write_text("site: NO\nstore: {path: my.db}\nplates: {min_confidence: 0}")
    arguments = "tune", site / "site.csv", "--precision", 1, "--config", site / "own.yaml"
    result = edge_alpr(*arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    tuned = edge.load_config(tmp_path / "tuned.yaml")
    assert (tuned.site, tuned.store.path) == ("NO", site / "my.db")
    assert tuned.plates.min_confidence > 0.5
    (row,) = [line for line in result.stdout.splitlines() if "right of texts read" in line]
    before, after = (float(word[:-1]) for word in row.split() if word.endswith("%"))
    assert before < after == 100
    again = edge_alpr(*arguments, cwd=tmp_path)
    assert (again.returncode, "tuned.yaml exists" in again.stderr) == (2, True)


def test_too_few_labels_write_nothing(site, tmp_path):
    result = edge_alpr("tune", site / "few.csv", cwd=tmp_path)
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "too few labels" in result.stderr


def test_the_threshold_keeps_as_much_as_the_precision_allows():
    answers = [(0.9, True), (0.8, True), (0.7, False), (0.6, True), (0.5, True), (0.5, False)]
    assert [lowest_threshold(answers, p, "texts") for p in (1, 0.75, 0.6)] == [0.8, 0.6, 0.5]
    with pytest.raises(edge.InputError, match=r"the best is 50\.0%"):
        lowest_threshold([(0.9, False), (0.8, True)], 0.9, "texts")


def test_one_plate_or_group_is_never_on_both_sides():
    labels = [
        Label(Path(), "", True, text=f"T{n // 2}", group=f"g{(n + 1) // 2}-{n // 4}")
        for n in range(80)
    ]
    fitting, held = split(labels)
    assert len(held) == 24
    for column in ("text", "group"):
        assert not {getattr(x, column) for x in fitting} & {getattr(x, column) for x in held}
