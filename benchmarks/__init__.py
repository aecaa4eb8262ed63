"""Side-by-side runs with peers, and the papers' tables."""
