"""Accuracy and speed, measured on files."""
