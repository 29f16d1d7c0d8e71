"""The `emo` command."""

import argparse
import sys
from collections.abc import Sequence

from emo_helpers.errors import EmoError
from emo_helpers.lab.parameters import PROFILES


def _run(arguments: argparse.Namespace) -> None:
    from emo_helpers.lab import runner

    given = dict(arguments.parameter)
    runner.run(arguments.notebooks, arguments.profile, given, or_sample=arguments.or_sample, store=arguments.store)


def _fetch(_arguments: argparse.Namespace) -> None:
    from emo_helpers.lab import emotexttokids, glozz, sources

    corpus = emotexttokids.load()
    print(f"The {len(corpus):,} sentences of EmoTextToKids are whole, in {sources.data_dir()}")
    try:
        glozz.load(corpus)
        print("So is their unit annotation.")
    except EmoError as error:
        print(f"Sections that need the unit annotation will be skipped. {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="emo", description="A companion to two papers on emotion in text.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="execute notebooks into runs/")
    run.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number, name or path (default: all)")
    run.add_argument("--profile", choices=PROFILES, help="default: quick")
    run.add_argument(
        "-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter"
    )
    run.add_argument(
        "--or-sample", action="store_true", help="with no profile named and no corpus to be had, use sample"
    )
    run.add_argument("--store", action="store_true", help="also save the outputs in the notebooks themselves")
    run.set_defaults(command=_run)

    commands.add_parser("fetch", help="download the corpora if need be, and check them").set_defaults(command=_fetch)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = _parser().parse_args(argv)
    try:
        arguments.command(arguments)
    except EmoError as error:
        print(f"emo: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(
            f"emo: {error}. This command needs the lab: in the clone, run `pip install -e '.[lab]'`.", file=sys.stderr
        )
        return 1
    except KeyboardInterrupt:
        print("emo: interrupted. Training goes on from its last checkpoint when run again.", file=sys.stderr)
        return 130
    return 0
