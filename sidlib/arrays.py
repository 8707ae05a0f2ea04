"""Named arrays: the form of features, of what a recipe learns, and of stored results."""

from collections.abc import Mapping

import numpy as np

Arrays = dict[str, np.ndarray]


def nest(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """Put `prefix/` before every name, so that several sets of arrays can share a mapping."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """Take back what `nest` put under `prefix`."""
    start = prefix + "/"
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}
