"""Faults that a user can fix. Each message names its cause."""


class EdgeError(Exception):
    """Base of every error that the package raises on purpose."""


class ConfigError(EdgeError, ValueError):
    """A setting is unknown, is out of range, or asks for something that is not installed."""


class InputError(EdgeError, ValueError):
    """An image, a video, a label file or an array cannot be used."""


class ModelError(EdgeError):
    """A model file is missing or damaged."""
