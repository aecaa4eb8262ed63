"""From pixels to ordered characters."""
