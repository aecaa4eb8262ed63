"""Adding files to a model folder, with the manifest kept in step."""

import hashlib
from pathlib import Path
from typing import Annotated

import typer

from edge.inference.manifest import MANIFEST_NAME, Manifest, ModelFolder, NetworkSpec

ModelsOption = Annotated[Path, typer.Option(help="The model folder to write to.")]


def publish(
    folder: Path, files: dict[str, bytes], networks: dict[str, NetworkSpec] | None = None
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    manifest = (
        ModelFolder.open(folder).manifest if (folder / MANIFEST_NAME).exists() else Manifest()
    )
    for name, content in files.items():
        (folder / name).write_bytes(content)
        manifest.sha256[name] = hashlib.sha256(content).hexdigest()
    manifest.networks.update(networks or {})
    (folder / MANIFEST_NAME).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")
