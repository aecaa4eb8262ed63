"""From reads in frames to one passage per vehicle."""
