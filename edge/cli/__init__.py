"""The command line. It holds no recognition logic."""
