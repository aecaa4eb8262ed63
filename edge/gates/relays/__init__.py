"""What opens a gate: an HTTP request, a pulse on a pin, or an MQTT message."""
