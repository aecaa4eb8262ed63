"""The messages that make each camera a device in Home Assistant."""

import json
from collections.abc import Iterator

from edge.config import Config
from edge.outputs.output import NEAR_MISS, UNLISTED
from edge.store.privacy import keeps_images

STATUS_TOPIC = "homeassistant/status"


def discovery(config: Config, base: str, availability: str) -> Iterator[tuple[str, str]]:
    """Topics and payloads: each camera's arrival event, and its last plate, label and crop."""
    for camera in config.cameras:
        topics = f"{base}/{camera}"
        node = topics.replace("_", "__").replace("/", "_")
        entities: dict[tuple[str, str], dict[str, object]] = {
            ("sensor", "plate"): {
                "state_topic": f"{topics}/latest",
                "value_template": "{{ value_json.display }}",
                "json_attributes_topic": f"{topics}/latest",
            },
            ("sensor", "label"): {
                "state_topic": f"{topics}/latest",
                "value_template": "{{ (value_json.label or 'None')[:255] }}",
            },
            ("event", "arrival"): {
                "state_topic": f"{topics}/trigger",
                "event_types": [*config.lists, NEAR_MISS, UNLISTED],
            },
        }
        if keeps_images(config.store):
            entities["image", "crop"] = {
                "image_topic": f"{topics}/image",
                "content_type": "image/jpeg",
            }
        for (component, name), own in entities.items():
            shared = {
                "name": name.title(),
                "unique_id": f"{node}_{name}",
                "availability_topic": availability,
                "device": {
                    "identifiers": [node],
                    "name": f"{config.site} {camera}",
                    "model": "edge-alpr",
                },
            }
            yield f"homeassistant/{component}/{node}/{name}/config", json.dumps(shared | own)
