"""The `emo` command."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path

from emo_helpers.commands import adapt
from emo_helpers.commands import annotate as annotating
from emo_helpers.errors import EmoError
from emo_helpers.readers import casts
from emo_helpers.readers.inputs import SUFFIXES
from emo_helpers.reports.profiles import LEVELS


def _run(arguments: argparse.Namespace) -> None:
    from emo_helpers.lab import runner

    given = dict(arguments.parameter)
    runner.run(arguments.notebooks, arguments.profile, given, or_sample=arguments.or_sample, store=arguments.store)


def _fetch(_arguments: argparse.Namespace) -> None:
    from emo_helpers.lab.data import emotexttokids, glozz, sources, xenvent

    corpus = emotexttokids.load()
    print(f"The {len(corpus):,} sentences of EmoTextToKids are in {sources.data_dir()}")
    try:
        glozz.load(corpus)
        print("So is their unit annotation.")
    except EmoError as error:
        print(f"Sections that need the unit annotation will be skipped. {error}")
    print(f"The {len(xenvent.load())} texts of x-enVENT are there too.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="emo", description="Find who feels what in French and English texts.")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")

    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("--lang", choices=["fr", "en"], help="the bundled model to use (default: fr)")
    reading.add_argument("--model", metavar="DIR", help="a folder written by training, in its place")
    reading.add_argument("--column", help="a sheet's column of text (default: one named like `text`)")
    reading.add_argument("--document-column", metavar="COLUMN", help="consecutive rows with one value are one text")
    reading.add_argument("--worksheet", help="which one of a workbook")
    header = reading.add_mutually_exclusive_group()
    header.add_argument("--header-row", metavar="N", type=int, help="the row that names a sheet's columns")
    header.add_argument("--no-header", action="store_true", help="a sheet's first row is data; its columns are 1, 2...")
    reading.add_argument(
        "--any-language", action="store_true", help="label a file that seems to be in another language"
    )

    files = argparse.ArgumentParser(add_help=False, parents=[reading])
    files.add_argument("files", nargs="+", metavar="FILE", help=f"{', '.join(SUFFIXES)}, a folder, a pattern, or -")
    files.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    files.add_argument("--read-as", choices=[suffix[1:] for suffix in SUFFIXES], help="whatever FILE's name")
    files.add_argument(
        "--cast", metavar="FILE", help=f"characters' names, each with its aliases ({', '.join(casts.SUFFIXES)})"
    )
    by_name = "default: that of OUT's name, else table"

    annotate = subcommands.add_parser("annotate", parents=[files], help="label files, folders or standard input")
    annotate.add_argument("--format", choices=annotating.FORMATS, help=by_name)
    annotate.set_defaults(command=annotating.annotate)

    profile = subcommands.add_parser("profile", parents=[files], help="measure each text, chapter or character")
    profile.add_argument("--by", choices=LEVELS, default="text", help="what a row stands for (default: text)")
    profile.add_argument("--format", choices=annotating.PROFILE_FORMATS, help=by_name)
    profile.set_defaults(command=annotating.profile)

    labelled = argparse.ArgumentParser(add_help=False, parents=[reading])
    labelled.add_argument("sheet", metavar="SHEET", help="texts, with a column per label or a column that lists labels")
    labelled.add_argument("--labels", default="", help="use only these, separated by commas")

    evaluate = subcommands.add_parser("evaluate", parents=[labelled], help="score a model against your own labels")
    evaluate.add_argument("-o", "--output", metavar="OUT", type=Path, help="write every error to a .csv or .xlsx file")
    evaluate.set_defaults(command=adapt.evaluate)

    train = subcommands.add_parser("train", parents=[labelled], help="adapt a model to your own labels")
    train.add_argument("-o", "--output", metavar="DIR", type=Path, required=True, help="a new folder for the model")
    train.set_defaults(command=adapt.train)

    run = subcommands.add_parser("run", help="execute notebooks into runs/")
    run.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number, name or path (default: all)")
    run.add_argument("--profile", help="quick (the default), full or sample")
    run.add_argument(
        "-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter"
    )
    run.add_argument(
        "--or-sample", action="store_true", help="with no profile named and no corpus to be had, use sample"
    )
    run.add_argument("--store", action="store_true", help="also save the outputs in the notebooks themselves")
    run.set_defaults(command=_run)

    subcommands.add_parser("fetch", help="download the corpora if need be, and check them").set_defaults(command=_fetch)
    return parser


def _settle_output() -> None:
    """If standard output takes no more, drop what is left for it, or Python would complain again on leaving."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no partial file is left
    try:
        arguments.command(arguments)
        sys.stdout.flush()
    except EmoError as error:
        print(f"emo: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        _settle_output()
        if isinstance(error, BrokenPipeError):  # as under `| head`
            return 141
        print(f"emo: {f'{error.filename}: ' * bool(error.filename)}{error.strerror or error}.", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(
            f"emo: {error}. This command needs the lab: in the clone, run `pip install -e '.[lab]'`.", file=sys.stderr
        )
        return 1
    except KeyboardInterrupt:
        resumes = " Training goes on from its last checkpoint when run again." * (arguments.command is _run)
        print(f"emo: interrupted.{resumes}", file=sys.stderr)
        return 130
    return 0
