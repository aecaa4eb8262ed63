"""Settings from a YAML file and dotted overrides, with messages that name each fault."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from edge.config import Config
from edge.errors import ConfigError

_BOUND_WORDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, where YAML would let the last one silently win."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"'{key.value}' is set twice", key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_config(
    path: str | Path | None = None, overrides: Mapping[str, object] | None = None
) -> Config:
    """Lay a file over the defaults, and overrides such as `{"runtime.threads": 2}` over that."""
    settings = {} if path is None else _read_file(Path(path))
    for key, value in (overrides or {}).items():
        *parents, leaf = key.split(".")
        for parent in reversed(parents):
            leaf, value = parent, {leaf: value}
        settings = _merge(settings, {leaf: value})
    try:
        return Config.model_validate(_drop_empty_sections(settings, Config))
    except ValidationError as error:
        # A bad item makes pydantic complain of its list as well.
        faults = {_key(fault): _explain(fault) for fault in reversed(error.errors())}
        raise ConfigError("\n".join(reversed(faults.values()))) from error


def parse_yaml(text: str | bytes, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise ConfigError(f"{source}: {line}{error.problem}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise ConfigError(f"{source}: not UTF-8 YAML ({str(error).splitlines()[0]})") from error


def _read_file(path: Path) -> dict[str, Any]:
    try:
        settings = parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    if settings is not None and not isinstance(settings, dict):
        raise ConfigError(f"{path}: expected sections such as 'runtime:' at the top level")
    return settings or {}


def _merge(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both else value
    return merged


def _subsection(section: type[BaseModel], key: object) -> type[BaseModel] | None:
    field = section.model_fields.get(str(key))
    return type(field.default) if field and isinstance(field.default, BaseModel) else None


def _drop_empty_sections(settings: dict[str, Any], section: type[BaseModel]) -> dict[str, Any]:
    """A section whose keys are all commented out reads as null, and means the defaults."""
    kept = dict(settings)
    for key, value in settings.items():
        inner = _subsection(section, key)
        if inner and (value is None or isinstance(value, dict)):
            kept[key] = _drop_empty_sections(value or {}, inner)
    return kept


def _key(fault: ErrorDetails) -> str:
    return ".".join(part for part in fault["loc"] if isinstance(part, str))


def _explain(fault: ErrorDetails) -> str:
    section: type[BaseModel] = Config
    path = _key(fault)
    for name in path.split("."):
        if name not in section.model_fields:
            return f"{path}: unknown key; allowed: {', '.join(section.model_fields)}"
        field, section = section.model_fields[name], _subsection(section, name) or section
    if fault["type"] == "invalid_key" or isinstance(field.default, BaseModel):
        return f"{path}: expected a section; allowed keys: {', '.join(section.model_fields)}"
    bounds = [
        f"{words} {getattr(rule, name)}"
        for rule in field.metadata
        for name, words in _BOUND_WORDS.items()
        if hasattr(rule, name)
    ]
    allowed = (
        fault["msg"].replace("Input should be ", "").replace("valid tuple", "list, like [a, b]")
    )
    if bounds:
        kind = "a whole number" if field.annotation is int else "a number"
        allowed = f"{kind}, {' and '.join(bounds)}"
    elif field.annotation is bool:
        allowed = "true or false"
    return f"{path}: {fault['input']!r} is not valid; allowed: {allowed}"
