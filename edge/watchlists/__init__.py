"""Lists of plates: their entries, their files, and matching a plate against them."""
