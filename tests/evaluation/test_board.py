from edge.evaluation.board import hardware


def test_a_hot_pi(tmp_path):
    for name, content in {
        "proc/device-tree/model": "Raspberry Pi 4 Model B Rev 1.4\0",
        "sys/class/thermal/thermal_zone0/temp": "81500\n",
        "sys/class/thermal/thermal_zone1/temp": "40000\n",
        "sys/devices/platform/soc/soc:firmware/get_throttled": "50004\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(content)
    board = hardware(tmp_path)
    assert (board["board"], board["temperature_c"]) == ("Raspberry Pi 4 Model B Rev 1.4", 81.5)
    assert board["throttling"] == "under-voltage earlier, throttled now"


def test_a_system_that_shows_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    board = hardware(tmp_path)
    assert (board["board"], board["temperature_c"], board["throttling"]) == (None, None, None)
