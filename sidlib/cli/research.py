"""claims, book, reproduce, download and retrain."""

from argparse import Namespace

from sidlib.cli.output import answer, answer_json, complain
from sidlib.errors import InputError
from sidlib.io.files import check_writable


def claims(options: Namespace) -> None:
    """Print each claim's verdict, with its evidence."""
    from sidlib.experiments import claims, verdicts

    found = claims(options.paper, on=options.on, jobs=options.jobs)
    firm = verdicts.surviving(found if options.on else claims())
    for claim in found:
        if options.json:
            answer_json(claim.summary() | {"survives_holm": claim.id in firm})
            continue
        answer(claim.id, claim.verdict, claim.statement)
        for part in claim.parts:
            title, lead = "† " * part.added + part.statement, f"{part.primary.difference:+.2f}"
            details = f"{part.primary.ours}; lead {lead} {part.unit}. {part.remark}"
            answer("", part.verdict, f"{title}: {details}".strip())
        if claim.untested:
            answer("", verdicts.UNTESTED, claim.untested)


def book(options: Namespace) -> None:
    """Build the site, and print its folder; if asked, the same for its PDF."""
    from sidlib.book import build
    from sidlib.book.browser import chromium

    if options.pdf:
        with chromium():  # if it is missing, say so before minutes of building
            pass
    site = build(options.out, options.recompute)
    answer(site)
    if options.pdf:
        from sidlib.book.pdf import write_pdf

        answer(write_pdf(site, site.with_name("sidlib.pdf")))


def reproduce(options: Namespace) -> bool:
    """Print each experiment's metrics, and return whether any failed to run or to agree."""
    from sidlib.experiments import all_experiments

    known, failed = all_experiments(), False
    if unknown := [name for name in options.names if name not in known]:
        raise InputError(f"there is no experiment {unknown[0]!r}; choose from {', '.join(known)}")
    for name in options.names or known:
        try:
            if options.list:
                answer(name, " ".join(known[name].corpora))
            elif not options.names and not known[name].runnable:
                complain(f"{name}: left out, since {known[name].needs} is not installed")
            elif options.check:
                for metric, (old, new, same) in known[name].check(jobs=options.jobs).items():
                    answer(name, metric, f"{old:.4g}", f"{new:.4g}", "ok" if same else "DIFFERS")
                    failed |= not same
            else:
                for metric, value in known[name].reproduce(jobs=options.jobs).items():
                    answer(name, metric, f"{value:.4g}")
        except InputError as error:
            complain(f"{name}: {error}")
            failed = True
    return failed


def download(options: Namespace) -> bool:
    """Fetch each corpus and print its folder; return whether any failed."""
    from sidlib.corpora.download import download

    failed = False
    for name in options.names:
        try:
            answer(name, download(name))
        except InputError as error:
            complain(error)
            failed = True
    return failed


def retrain(options: Namespace) -> None:
    """Train a shipped model again, and print its file."""
    from sidlib.training import home, retrain

    check_writable(options.out or home(options.name), force=options.force)
    answer(retrain(options.name, options.out, jobs=options.jobs))
