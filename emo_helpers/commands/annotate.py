"""`emo annotate` and `emo profile`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from emo_helpers.commands import options
from emo_helpers.errors import EmoError
from emo_helpers.readers import casts, inputs
from emo_helpers.reports import batch

FORMATS = ("table", "jsonl", "csv", "xlsx", "html")
PROFILE_FORMATS = ("table", "csv", "xlsx")


def annotate(arguments: Namespace) -> None:
    """Label files. The status is 1 if any could not be read."""
    _write(arguments, FORMATS, None)


def profile(arguments: Namespace) -> None:
    """Measure files, by text, chapter or character. The status is 1 if any could not be read."""
    _write(arguments, PROFILE_FORMATS, arguments.by)


def _write(arguments: Namespace, formats: Sequence[str], by: str | None) -> None:
    output = None if arguments.output in (None, "-") else Path(arguments.output)
    suffix = output.suffix.lower()[1:] if output else "txt"
    form = arguments.format or {"txt": "table", "htm": "html"}.get(suffix, suffix)
    if form not in formats:
        hint = " For a page, use `emo annotate`." * (form == "html")
        raise EmoError(f"Say with --format how to write {output}: {', '.join(formats)}.{hint}")
    given = list(inputs.gather(arguments.files, options.choices(arguments), arguments.read_as))
    cast = None
    if arguments.cast is not None:
        cast, given = casts.read(arguments.cast), _without_cast(given, arguments.cast)
        if output:
            batch.check_output(output, [inputs.Input.of(arguments.cast)])
    annotator = options.model(arguments)
    if by == "character" and annotator.first_edition:
        raise EmoError("This model was trained before characters were found. Use a bundled one, or train it again.")
    if failed := batch.write(batch.Job(annotator, given, arguments.any_language, cast, by), form, output):
        raise EmoError(f"{len(failed)} of {len(given)} files could not be read. The others are done.")


def _without_cast(given: list[inputs.Input], cast: str) -> list[inputs.Input]:
    """A cast that is kept in the folder of its texts is not one of them."""
    if texts := [one for one in given if Path(one.name).resolve() != Path(cast).resolve()]:
        return texts
    raise EmoError(f"{cast} is the cast. Name a text to read too.")
