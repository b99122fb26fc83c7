"""`python -m lexent`."""

from .cli.main import main

main()
