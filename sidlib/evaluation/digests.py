"""Digests of protocols and recipes that are the same on every machine."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import PurePath
from typing import Any


def digest(value: object) -> str:
    """Digest nested dataclasses and containers. A path counts by its stem, a function by name."""
    done: dict[int, tuple[object, str]] = {}  # folds share their segments

    def visit(one: Any) -> str:
        if isinstance(one, str | bool | None):
            return repr(str(one))
        if isinstance(one, int | float):
            return f"{one:.6g}"
        if isinstance(one, PurePath):
            return one.stem
        if id(one) not in done:
            text = ",".join(parts(one)).encode(errors="replace")
            done[id(one)] = one, hashlib.sha256(text).hexdigest()[:16]
        return done[id(one)][1]

    def parts(one: Any) -> list[str]:
        if is_dataclass(one):
            values = (getattr(one, field.name) for field in fields(one) if field.repr)
            return [type(one).__name__, *map(visit, values)]
        if isinstance(one, list | tuple):
            return list(map(visit, one))
        if isinstance(one, partial):
            return list(map(visit, (one.func, one.args, one.keywords)))
        if isinstance(one, Mapping) and not hasattr(one, "digest"):
            return [f"{key}={visit(one[key])}" for key in sorted(one)]
        return [getattr(one, "__qualname__", None) or repr(one)]

    return visit(value)
