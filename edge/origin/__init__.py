"""Where a plate was issued: one module per method, and the decision."""
