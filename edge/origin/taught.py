"""Templates that a user has taught. They live outside the package, so an upgrade keeps them."""

import json
import os
import tempfile
from pathlib import Path

from platformdirs import user_data_path

from edge.config.origin import LogoConfig
from edge.errors import InputError, ModelError
from edge.origin.templates import FORMAT_VERSION, TemplateFile


def taught_folder(config: LogoConfig) -> Path:
    return config.taught.expanduser() if config.taught else user_data_path("edge-alpr") / "taught"


def load_taught(folder: Path) -> TemplateFile:
    """Every file in the folder, as one."""
    files = [_load(path) for path in sorted(folder.glob("[!.]*.json"))]
    return TemplateFile(
        format_version=FORMAT_VERSION,
        names={region: name for file in files for region, name in file.names.items()},
        templates=[template for file in files for template in file.templates],
    )


def _load(path: Path) -> TemplateFile:
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{path}: was taught by a newer edge-alpr; upgrade, or move the file away"
            )
        return TemplateFile.model_validate(content)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(
            f"{path}: the taught template is damaged; delete it and teach it again"
        ) from error


def save_taught(path: Path, lesson: TemplateFile) -> None:
    """The file appears whole or not at all, even if the power fails."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", dir=path.parent, suffix=".tmp", delete=False
        ) as file:
            file.write(lesson.model_dump_json(indent=2))
            file.flush()
            os.fsync(file.fileno())
        os.chmod(file.name, 0o644)  # The service runs as another user.
        os.replace(file.name, path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
