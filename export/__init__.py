"""The training side: synthesize, train, quantize and export. Run it from a checkout."""
