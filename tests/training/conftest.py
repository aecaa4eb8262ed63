import os
from importlib.util import find_spec

# These tests need the export extra, which CI installs in an environment of its own.
if not find_spec("litert_torch") and not os.environ.get("EDGE_ALPR_REQUIRE_EXPORT"):
    collect_ignore_glob = ["test_*.py"]
