"""The options that every command shares."""

from argparse import Namespace
from pathlib import Path

from emo_helpers.annotator import folder
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.errors import EmoError
from emo_helpers.readers.sheets import Choices


def model_name(arguments: Namespace) -> str | Path:
    if arguments.model and Path(arguments.model).is_dir():
        return Path(arguments.model)
    return arguments.model or arguments.lang or "fr"


def model(arguments: Namespace) -> Annotator:
    annotator = folder.load(model_name(arguments))
    if arguments.lang not in (None, annotator.lang):
        raise EmoError(f"The model in {arguments.model} is for {annotator.lang}, not {arguments.lang}.")
    return annotator


def choices(arguments: Namespace) -> Choices:
    if arguments.header_row is not None and arguments.header_row < 1:
        raise EmoError("--header-row counts from 1. For a sheet with no header, use --no-header.")
    header = not arguments.no_header
    return Choices(arguments.column, arguments.document_column, arguments.worksheet, header, arguments.header_row)
