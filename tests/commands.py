"""Running the commands as a user would."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def missing(reason):
    (pytest.fail if os.environ.get("EDGE_ALPR_REQUIRE_ALL") else pytest.skip)(reason)


def need_program(name):
    if not shutil.which(name):
        missing(f"{name} is not on the PATH")


def python(*arguments, cwd=None, env=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command,
        capture_output=True,
        text=True,
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
        timeout=600,
    )


def edge_alpr(*arguments, **options):
    return python("-m", "edge", *arguments, **options)


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]
