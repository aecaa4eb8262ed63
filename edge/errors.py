"""Faults that a user can fix. Each message names its cause."""


class EdgeError(Exception):
    """Base of every error that the package raises on purpose."""


class ConfigError(EdgeError, ValueError):
    """A setting is unknown, is out of range, or asks for something that is not installed."""


class InputError(EdgeError, ValueError):
    """An image, a video, a label file or an array cannot be used."""


class ModelError(EdgeError):
    """A model file is missing or damaged."""


class SourceError(EdgeError):
    """A camera cannot be opened, or has stopped. The message never holds its password."""


class StoreError(EdgeError):
    """The database cannot be used."""


class StoreBusyError(StoreError):
    """The database cannot be written just now: the disk is full, or another program has a lock."""


class StoreFullError(StoreBusyError):
    """The disk is full or failing."""


class StoreDamagedError(StoreError):
    """Part of the database's file cannot be read."""


class WebError(EdgeError):
    """The web server cannot listen at its address."""


class DeliveryError(EdgeError):
    """An output did not take a message, and may later. The message never holds its address."""


class RejectedError(DeliveryError):
    """An output refused a message, and would refuse it again."""


class DoubtfulError(DeliveryError):
    """An output refused a message as it would refuse any while it is away or wrongly set up."""
