"""evaluate."""

from argparse import Namespace

from sidlib.cli.output import answer, complain
from sidlib.errors import InputError


def evaluate(options: Namespace) -> bool:
    """Print a table, or an unlabelled list's scores, and write the files that are asked for."""
    from sidlib.evaluation import exports, plugins, sources
    from sidlib.experiments.evaluate import evaluate, find_source

    source = find_source(options.source)
    paths = [path for path in (options.scores, options.table, options.report) if path]
    inputs = [*sources.input_files(source), *plugins.module_files(options.recipe)]
    if options.table:
        exports.check_table(options.table)
    exports.check_outputs([path.expanduser() for path in paths], inputs, force=options.force)
    unlabelled = isinstance(source, sources.Listing) and source.unlabelled
    if unlabelled and (options.table or options.report):
        raise InputError(
            f"{options.source}: has no labels, so it gets scores, but no table or report"
        )

    found = evaluate(
        source, options.recipe, folds=options.folds, repeats=options.repeats, jobs=options.jobs
    )
    for line in found.errors + found.notes:
        complain(line)
    exports.check_outputs([path.expanduser() for path in paths], inputs, force=options.force)
    if options.scores:
        exports.write_scores(found, options.scores)
    if options.table:
        exports.write_table(found, options.table)
    if options.report:
        from sidlib.report import write_report

        write_report(found, options.report)
    if not unlabelled:
        for line in str(found).split("\n"):
            answer(line)
    elif not options.scores:
        if len(found.scores) > 1:
            complain(f"the scores are those of {', then '.join(found.scores)}")
        for columns in found.pair_scores():
            answer(*columns)
    return bool(found.errors)
