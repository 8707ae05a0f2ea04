"""Experiments on the default separator, on `singer` and `speaker`, and on their peers."""

from sidlib.experiments import ablations, beyond_separation, beyond_voices, peers

EXPERIMENTS = [
    beyond_separation.SEPARATOR,
    *beyond_voices.EXPERIMENTS,
    ablations.PARTS,
    *peers.EXPERIMENTS,
]
