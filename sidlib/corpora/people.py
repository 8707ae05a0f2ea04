"""Sex and age, as the corpora's makers or the speakers themselves label them."""

import csv
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_suffix(".csv")


@cache
def _table() -> dict[str, dict[str, str]]:
    with TABLE.open(encoding="utf-8", newline="") as file:
        return {row["person"]: row for row in csv.DictReader(file)}


def sex(person: str) -> str:
    """The sex of a `Recording.person`: "f", "m", or empty if the corpus does not say."""
    return _table().get(person, {}).get("sex", "")


def age(person: str) -> str:
    """Years (speechocean762); "youth", "adult" or "senior" (VoxForge); or else empty."""
    return _table().get(person, {}).get("age", "")
