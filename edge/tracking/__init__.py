"""Motion, tracks, votes and zones. Nothing here knows of a list or a gate."""
