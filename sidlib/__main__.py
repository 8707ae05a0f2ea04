"""`python -m sidlib` is the `sidlib` command."""

import sys

from sidlib.cli import main

if __name__ == "__main__":
    sys.exit(main())
