"""Experiments on the default separator, on `singer` and `speaker`, and on their peers."""

from sidlib.experiments import beyond_parts, beyond_separation, beyond_voices, peers

EXPERIMENTS = [
    beyond_separation.SEPARATOR,
    *beyond_voices.EXPERIMENTS,
    beyond_parts.PARTS,
    *peers.EXPERIMENTS,
]
