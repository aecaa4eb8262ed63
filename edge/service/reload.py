"""Which settings can change while the service runs."""

from edge.config import Config

_NEED_RESTART = ("site", "store", "outputs", "web")
_LIVE_CAMERA_KEYS = ("rotation", "zones")


def reloaded(running: Config, wanted: Config) -> tuple[Config, list[str]]:
    """The settings to go on with, and the sections whose changes must wait for a restart."""
    cameras = {
        name: camera.model_copy(
            update={
                key: getattr(wanted.cameras.get(name, camera), key) for key in _LIVE_CAMERA_KEYS
            }
        )
        for name, camera in running.cameras.items()
    }
    kept = {key: getattr(running, key) for key in _NEED_RESTART} | {"cameras": cameras}
    return wanted.model_copy(update=kept), [
        key for key in kept if kept[key] != getattr(wanted, key)
    ]
