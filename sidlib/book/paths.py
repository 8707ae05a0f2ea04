"""Where the package and the book's sources are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The folder with _config.yml, book/ and notebooks/; a wheel carries its own copy.
ROOT = PACKAGE / "_book" if (PACKAGE / "_book").is_dir() else PACKAGE.parent
