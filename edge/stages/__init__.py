"""The stages that `PlateReader` composes, and loading them."""
