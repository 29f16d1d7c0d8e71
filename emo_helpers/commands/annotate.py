"""`emo annotate`."""

from argparse import Namespace
from pathlib import Path

from emo_helpers.commands import options
from emo_helpers.errors import EmoError
from emo_helpers.readers import inputs
from emo_helpers.reports import batch

FORMATS = ("table", "jsonl", "csv", "xlsx", "html")


def annotate(arguments: Namespace) -> None:
    """Label files. The status is 1 if any could not be read."""
    output = None if arguments.output in (None, "-") else Path(arguments.output)
    suffix = output.suffix.lower()[1:] if output else "txt"
    form = arguments.format or {"txt": "table", "htm": "html"}.get(suffix, suffix)
    if form not in FORMATS:
        raise EmoError(f"Say with --format how to write {output}: {', '.join(FORMATS)}.")
    given = list(inputs.gather(arguments.files, options.choices(arguments), arguments.read_as))
    failed = batch.annotate(options.model(arguments), given, form, output, any_language=arguments.any_language)
    if failed:
        raise EmoError(f"{len(failed)} of {len(given)} files could not be read. The others are done.")
