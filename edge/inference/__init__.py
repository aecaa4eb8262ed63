"""Model files and the back ends that run them."""
