"""`python -m edge` is the `edge-alpr` command."""

from edge.cli.main import main

main()
