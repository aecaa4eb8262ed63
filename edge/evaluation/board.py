"""What the system says of its hardware, and of its heat."""

import platform
import shutil
import subprocess
from pathlib import Path

from edge.parallel import usable_cores

# The Raspberry Pi firmware's flags. The same bit, 16 places up, means that it has happened.
_THROTTLE_FLAGS = ("under-voltage", "frequency capped", "throttled", "soft temperature limit")


def _text(path: Path) -> str:
    """Empty where the system does not show it."""
    try:
        return path.read_bytes().decode(errors="replace").strip("\0\n ")
    except OSError:
        return ""


def hardware(root: Path = Path("/")) -> dict[str, str | int | float | None]:
    lines = (line.partition(":") for line in _text(root / "proc/cpuinfo").splitlines())
    fields = {key.strip(): value.strip() for key, _, value in lines}
    readings = map(_text, root.glob("sys/class/thermal/thermal_zone*/temp"))
    return {
        "board": _text(root / "proc/device-tree/model") or None,
        "processor": fields.get("model name") or fields.get("Model") or platform.machine(),
        "architecture": platform.machine(),
        "cores": usable_cores(),
        "system": platform.system(),
        "python": platform.python_version(),
        "temperature_c": max((int(x) / 1000 for x in readings if x.isdigit()), default=None),
        "throttling": _throttling(root),
    }


def _throttling(root: Path) -> str | None:
    flags = _text(root / "sys/devices/platform/soc/soc:firmware/get_throttled")
    if not flags and shutil.which("vcgencmd"):
        reply = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True)
        flags = reply.stdout.partition("throttled=")[2]
    if not flags:
        return None
    bits = int(flags, 16)
    found = [
        f"{name} {'now' if bits >> bit & 1 else 'earlier'}"
        for bit, name in enumerate(_THROTTLE_FLAGS)
        if bits >> bit & 0x10001
    ]
    return ", ".join(found) or "none"
