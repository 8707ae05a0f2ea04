"""Rerun a share of the experiments on the corpora at hand, and compare with the stored results.

The experiments that can run here are dealt into shares of about `--minutes` of processor time, as
recorded when they were stored. Each day takes the next share, so two weeks cover them all.
"""

import argparse
import sys
from collections.abc import Mapping
from datetime import date

from sidlib.corpora import catalogue
from sidlib.errors import InputError
from sidlib.experiments import all_experiments, results
from sidlib.experiments.experiment import Stored

UNTIMED = 300  # seconds allowed for an experiment whose stored results record no time


def shares(seconds: Mapping[str, float], budget: float) -> list[list[str]]:
    """Deal the names, the slowest first, into the fewest even shares that average the budget."""
    dealt: list[list[str]] = [[] for _ in range(max(1, -int(-sum(seconds.values()) // budget)))]
    for name in sorted(seconds, key=lambda name: -seconds[name]):
        min(dealt, key=lambda share: sum(seconds[one] for one in share)).append(name)
    return [share for share in dealt if share]


def at_hand(experiment: Stored) -> bool:
    """Whether its peer is installed, and its corpora hold the files that it reads."""
    try:
        catalogue.require(*experiment.corpora)
        catalogue.complete(set(experiment.recordings()))
    except InputError:
        return False
    return experiment.runnable


def main() -> int:
    """Check one share, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=4, help="of processor time in a share")
    parser.add_argument("--share", type=int, default=date.today().toordinal(), help="which one")
    parser.add_argument("--list", action="store_true", help="only list the shares")
    options = parser.parse_args()
    known = {name: one for name, one in all_experiments().items() if at_hand(one) and not one.timed}
    if not known:
        sys.exit(f"no experiment can run on the corpora in {catalogue.root()}")
    seconds = {name: results.provenance(name).get("seconds", UNTIMED) for name in known}
    dealt = shares(seconds, 60 * options.minutes)
    chosen, failed = dealt[options.share % len(dealt)], False
    for number, share in enumerate(dealt):
        print(f"share {number}{' (this one)' * (share is chosen)}: {' '.join(share)}", flush=True)
    for name in () if options.list else chosen:
        compared = known[name].check()
        moved = {metric: pair for metric, (*pair, same) in compared.items() if not same}
        largest = max(abs(new - old) for old, new, _ in compared.values())
        print(f"{name}: {len(compared)} metrics, which moved by at most {largest:.3g}", flush=True)
        for metric, (old, new) in moved.items():
            print(f"  DIFFERS: {metric} was {old:.4g}, and is {new:.4g}", flush=True)
        failed |= bool(moved)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
