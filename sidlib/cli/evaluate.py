"""evaluate."""

from argparse import Namespace

from sidlib.cli.output import complain
from sidlib.io.files import check_writable


def evaluate(options: Namespace) -> bool:
    """Print a table, and perhaps write a report."""
    from sidlib.experiments.evaluate import DEFAULT_RECIPES, evaluate

    if options.report:
        check_writable(options.report, force=options.force)
    recipes = options.recipe or DEFAULT_RECIPES
    found = evaluate(options.source, recipes, folds=options.folds, jobs=options.jobs)
    for line in found.errors + found.notes:
        complain(line)
    print(found, flush=True)
    if options.report:
        from sidlib.report import write_report

        check_writable(options.report, force=options.force)
        write_report(found, options.report)
    return bool(found.errors)
