"""A relay on a GPIO pin."""

import os
import time
import warnings
from functools import partial
from typing import Any

from edge.config.gates import OpenerConfig
from edge.errors import ConfigError, DeliveryError
from edge.gates.relays.relay import Relay


class PinRelay(Relay):
    """Taking the pin turns it off, whatever state a crash left it in."""

    def __init__(self, config: OpenerConfig) -> None:
        try:
            import gpiozero
        except ImportError as error:
            raise ConfigError(
                'open.gpio needs the gpio extra; in the checkout: pip install ".[gpio]"'
            ) from error
        self._config, self._gpiozero = config, gpiozero
        self._pin: Any = None
        try:
            self._take()
        except DeliveryError as error:  # Each opening tries again.
            self.fault_at_start = str(error)

    def open(self, left_s: float) -> None:
        pin = self._take()
        try:
            pin.on()
            time.sleep(self._config.pulse_s)
        finally:
            pin.off()

    def probe(self) -> str:
        self._take()
        return f"GPIO {self._config.gpio} is off"

    def close(self) -> None:
        if self._pin:
            self._pin.off()
            self._pin.close()
            self._pin = None

    def _take(self) -> Any:
        try:
            self._pin = self._pin or self._claimed_off()
        except Exception as error:  # Each pin driver has errors of its own.
            raise DeliveryError(f"GPIO {self._config.gpio} cannot be used: {error}") from None
        return self._pin

    def _claimed_off(self) -> Any:
        config, device, folder = self._config, self._gpiozero.Device, os.open(".", os.O_PATH)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # gpiozero warns of each driver that it lacks.
                device.ensure_pin_factory()
        finally:
            os.fchdir(folder)  # Importing lgpio changes the working directory.
            os.close(folder)
        factory = device.pin_factory
        if type(factory).__name__ == "LGPIOFactory":
            import lgpio

            # gpiozero would claim the pin low and only then set its level, which sends a blip.
            claim = partial(lgpio.gpio_claim_output, factory._handle, config.gpio)
            factory.pin(config.gpio).output_with_state = lambda level: claim(int(level))
        return self._gpiozero.DigitalOutputDevice(
            config.gpio, active_high=config.active_high, initial_value=False
        )
