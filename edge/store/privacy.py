"""Every rule about pseudonyms, and about when a picture may be kept."""

import hashlib
import hmac
import re
from dataclasses import replace
from itertools import product
from typing import TypeVar

from pydantic import SecretStr

from edge.config.service import StoreConfig
from edge.passage import Passage
from edge.plate import fold

P = TypeVar("P", bound=Passage)
_MOST_ROUND_CHARACTERS = 12


def keeps_images(config: StoreConfig) -> bool:
    return config.images and not config.pseudonym_key


def pseudonym(text: str, key: SecretStr) -> str:
    """There are so few plates that a hash without a key could be reversed by trying them all."""
    digest = hmac.new(key.get_secret_value().encode(), text.encode(), hashlib.sha256)
    return digest.hexdigest()[:20].upper()


def key_id(key: SecretStr) -> str:
    """It tells whether two sites share a key, and no more than any pseudonym does."""
    return pseudonym("", key)[:8]


def is_pseudonym(text: str) -> bool:
    """No plate is that long."""
    return re.fullmatch("[0-9A-F]{20}", text) is not None


def as_allowed(passage: P, config: StoreConfig) -> P:
    """The passage as it may be stored, sent or shown now, whenever it was made."""
    if not config.pseudonym_key or is_pseudonym(passage.text):
        return passage
    alias = pseudonym(passage.text, config.pseudonym_key)
    lists = tuple(replace(found, entry=None, label=None) for found in passage.lists)
    origin = passage.origin and replace(
        passage.origin,  # What a method saw may be part of the serial.
        evidence=tuple(replace(seen, detail="") for seen in passage.origin.evidence),
    )
    return replace(
        passage,
        text=alias,
        display=alias,
        lists=lists,
        origin=origin,
        key_id=key_id(config.pseudonym_key),
    )


def stored_forms(text: str, key: SecretStr | None = None) -> list[str]:
    """Each text under which a plate may be stored: with O or 0, and as pseudonyms of those."""
    if is_pseudonym(text) or fold(text).count("0") > _MOST_ROUND_CHARACTERS:
        return [text]
    spellings = ["".join(each) for each in product(*("0O" if c == "0" else c for c in fold(text)))]
    return spellings + [pseudonym(spelling, key) for spelling in spellings if key]
