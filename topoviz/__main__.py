"""`python -m topoviz` is the `topoviz` command."""

import sys

from topoviz.cli import main

if __name__ == "__main__":
    sys.exit(main())
