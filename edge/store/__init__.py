"""Passages, their images and their deliveries, on disk."""
