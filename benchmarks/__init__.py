"""Timings beside peers: ``python -m benchmarks``. See ``harness`` for how to add one."""
