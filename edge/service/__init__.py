"""The long-running process behind `edge-alpr run`."""
