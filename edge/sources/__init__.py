"""Pictures and video, as BGR frames."""
