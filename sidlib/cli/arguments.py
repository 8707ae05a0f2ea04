"""What each command accepts."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from sidlib import __version__
from sidlib.recipes import RECIPES

SOURCE = "a folder with one subfolder per voice, or a CSV file with `path` and `label` columns"
AUDIO = "audio or video files; a folder stands for all those in it"


def _jobs(text: str) -> int:
    if not (text == "-1" or (text.isdecimal() and int(text))):
        raise ArgumentTypeError(f"expected 1 or more, or -1 for every core, not {text!r}")
    return int(text)


def _share(text: str) -> float:
    try:
        if 0 < float(text) < 1:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected a share between 0 and 1, such as 0.01, not {text!r}")


def _recipe(text: str) -> str:
    if text not in RECIPES and ":" not in text:
        raise ArgumentTypeError(f"expected {', '.join(RECIPES)} or module:function, not {text!r}")
    return text


def parser() -> ArgumentParser:
    """The parser. It sets `module` and `command`, which name the function to call."""
    top = ArgumentParser(prog="sidlib", description="Tell who is singing or speaking.")
    top.add_argument("--version", action="version", version=f"sidlib {__version__}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, module: str, about: str, *, parallel: bool = True) -> ArgumentParser:
        one = commands.add_parser(name, help=about, description=about.capitalize() + ".")
        one.set_defaults(module=module)
        if parallel:
            where = one.add_argument_group("where the work runs").add_mutually_exclusive_group()
            where.add_argument("--jobs", type=_jobs, metavar="N", help="processes (one per core)")
            where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler")
        return one

    def force(one: ArgumentParser) -> None:
        one.add_argument("--force", action="store_true", help="replace output that exists")

    one = command("train", "voices", "learn voices from labelled recordings")
    one.add_argument("source", type=Path, metavar="SOURCE", help=SOURCE)
    one.add_argument("--out", type=Path, required=True, metavar="MODEL", help="the file to write")
    recipes = f"one of {', '.join(RECIPES)}"
    one.add_argument(
        "--recipe", choices=RECIPES, default="singer", metavar="NAME", help=f"{recipes} (singer)"
    )
    force(one)

    enroll = command("enroll", "voices", "add a voice to a model, or more audio to a voice")
    identify = command("identify", "identify", "name the voice in each file, or say unknown")
    verify = command("verify", "voices", "accept or reject each file as a named voice")
    info = command("info", "voices", "list a model's recipe and voices", parallel=False)
    remove = command("remove", "voices", "take a voice out of a model", parallel=False)
    rename = command("rename", "voices", "give a voice another name", parallel=False)
    compare = command("compare", "collection", "say whether two files are one voice")
    cluster = command("cluster", "collection", "group unlabelled files by voice")
    embed = command("embed", "collection", "write a vector for each file, for other tools")
    for one in (enroll, identify, verify, info, remove, rename):
        one.add_argument("model", type=Path, metavar="MODEL", help="a file made by `sidlib train`")
    for one in (enroll, verify, remove):
        one.add_argument("name", metavar="NAME", help="the voice's name")
    for one in (enroll, identify, verify, cluster, embed):
        one.add_argument("audio", nargs="+", metavar="AUDIO", help=AUDIO)
    for one in (compare, cluster, embed):
        one.add_argument(
            "--recipe",
            choices=("singer", "speaker"),
            default="singer",
            help="singer for songs, speaker for speech (singer)",
        )
    forms = identify.add_mutually_exclusive_group()
    for place in (forms, verify, info, compare):
        place.add_argument("--json", action="store_true", help="one JSON object per line")
    forms.add_argument("--csv", action="store_true", help="a table for a spreadsheet")
    identify.add_argument("--timeline", action="store_true", help="say who sings or speaks when")
    identify.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw one file's scores: .png, .pdf or .svg"
    )
    force(identify)
    rename.add_argument("old", metavar="OLD", help="the voice's name")
    rename.add_argument("new", metavar="NEW", help="its new name")
    compare.add_argument("a", metavar="A", help="an audio or video file")
    compare.add_argument("b", metavar="B", help="another")
    embed.add_argument("--out", type=Path, required=True, metavar="FILE.npz", help="what to write")
    force(embed)
    identify.add_argument(
        "--rate", type=_share, default=0.05, help="the most to name of strangers' files (0.05)"
    )
    verify.add_argument("--text", default="", metavar="WORDS", help="the words that must be said")
    for one in (verify, compare):
        one.add_argument(
            "--rate", type=_share, default=0.01, help="the share of impostors to let through (0.01)"
        )

    one = command("evaluate", "evaluate", "compare recipes on your recordings or on a protocol")
    one.add_argument(
        "source",
        metavar="SOURCE|PROTOCOL",
        help=f"{SOURCE}; a trial list; or a protocol, such as librispeech-29",
    )
    one.add_argument(
        "--recipe",
        type=_recipe,
        action="append",
        metavar="NAME|module:function",
        help=f"{recipes}, or your function from audio to a vector; repeat it to compare "
        "(singer and speaker; on a protocol, only its stored systems)",
    )
    one.add_argument("--folds", type=int, default=5, metavar="N", help="of cross-validation (5)")
    one.add_argument("--repeats", type=int, default=1, metavar="N", help="deals of the folds (1)")
    one.add_argument("--scores", type=Path, metavar="FILE.csv", help="write every trial's score")
    one.add_argument("--table", type=Path, metavar="FILE.tex|.csv|.md", help="write the table")
    one.add_argument("--report", type=Path, metavar="FILE.html", help="write a report")
    force(one)

    one = command("separate", "songs", "split songs into voice and accompaniment")
    one.add_argument("audio", nargs="+", metavar="AUDIO", help=AUDIO)
    one.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the stems go")
    one.add_argument(
        "--method", choices=("learned", "paper"), default="learned", help="paper is plain RPCA"
    )
    force(one)

    one = command("vocals", "songs", "list the stretches where someone sings", parallel=False)
    one.add_argument("audio", metavar="AUDIO", help="an audio or video file")

    one = command("claims", "research", "give the verdict on each of the papers' claims")
    one.add_argument(
        "paper", nargs="?", choices=("noyum", "maddage", "tadj"), help="all three by default"
    )
    one.add_argument("--on", type=Path, metavar="SOURCE", help=f"run the paper on this: {SOURCE}")
    one.add_argument("--json", action="store_true", help="one JSON object per line")

    one = command("book", "research", "build the book", parallel=False)
    one.add_argument(
        "--out", type=Path, default="_build", metavar="DIR", help="the site is DIR/html (_build)"
    )
    one.add_argument("--recompute", action="store_true", help="rerun every experiment first")
    one.add_argument("--pdf", action="store_true", help="also print it all as DIR/sidlib.pdf")

    one = command("reproduce", "research", "rerun the book's experiments on the real corpora")
    one.add_argument("names", nargs="*", metavar="EXPERIMENT", help="all of them by default")
    one.add_argument("--check", action="store_true", help="compare, and store nothing")
    one.add_argument("--list", action="store_true", help="only list them, with their corpora")

    one = command("download", "research", "fetch public corpora", parallel=False)
    one.add_argument(
        "names", nargs="+", metavar="CORPUS", help="such as librispeech; the book lists all"
    )

    one = command("retrain", "research", "train one of the shipped models again")
    one.add_argument("name", metavar="NAME", help="such as separator")
    one.add_argument("--out", type=Path, metavar="FILE", help="instead of the package's own copy")
    force(one)
    return top
