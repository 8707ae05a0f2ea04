"""Experiments on the default separator and the recipes `singer` and `speaker`."""

from sidlib.experiments.store import Experiment

EXPERIMENTS: list[Experiment] = []
