"""`emo evaluate` and `emo train`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from emo_helpers.annotator import folder
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.commands import options
from emo_helpers.readers import inputs
from emo_helpers.reports import batch, spreadsheets
from emo_helpers.reports.writers import one_line

if TYPE_CHECKING:
    from emo_helpers.adapting.fitting import Adaptation
    from emo_helpers.adapting.labelled import Labelled

ERRORS_SHOWN = 20


def evaluate(arguments: Namespace) -> None:
    """Print scores by label, then errors."""
    from emo_helpers.adapting import evaluating  # pandas is slow to import, and annotating needs none

    if arguments.output:
        spreadsheets.check_name(arguments.output)
        batch.check_output(arguments.output, [inputs.Input(arguments.sheet, "")])
    annotator = options.model(arguments)
    sheet = _sheet(arguments, annotator)
    with batch.progress(annotator, sheet.sources) as (counted, _):
        found = evaluating.evaluate(counted, sheet)
    if found.counted_as:
        print(f"Scored as the model names them: {', '.join(map(' as '.join, found.counted_as.items()))}.")
    if found.unknown:
        print(f"Not scored, as the model lacks them (`emo train` can add them): {', '.join(found.unknown)}.")
    print(f"\n{len(sheet.rows):,} rows. In brackets, 95% intervals.\n{evaluating.summary(found.scores).to_string()}")
    print(f"\nErrors, the surest first ({len(found.errors):,}):" if len(found.errors) else "\nNo errors.")
    if sheet.by_model and found.errors.empty:
        print("But the model was scored against its own labels, unchanged: this says nothing of how often it is right.")
    elif sheet.by_model:
        print("In any row that you have not checked, the model is scored against its own labels, which flatters it.")
    for row, label, error, score, text in found.errors.head(ERRORS_SHOWN).itertuples(index=False):
        print(f"row {row:<6} {error:8} {label:13} {score:.2f}  {one_line(text)[:100]}")
    if arguments.output:
        spreadsheets.save([list(found.errors), *found.errors.astype(object).to_numpy().tolist()], arguments.output)
        print(f"All of them are in {arguments.output}")
    elif len(found.errors) > ERRORS_SHOWN:
        print("Add `-o errors.csv` for all of them.")


def train(arguments: Namespace) -> None:
    """Adapt a model, print cross-validated scores, and write its folder."""
    from emo_helpers.adapting import fitting

    fitting.check_destination(arguments.output)
    base = options.model(arguments)
    sheet = _sheet(arguments, base)
    with batch.progress(base, sheet.sources) as (counted, _):
        adapted = fitting.adapt(counted, sheet)
    if adapted.too_rare:
        print(f"Not trained, for want of examples or counter-examples: {', '.join(adapted.too_rare)}.")
    print(f"\n{len(sheet.rows):,} rows, cross-validated in {fitting.FOLDS} folds. In brackets, 95% intervals.")
    if adapted.known:
        _known_labels(adapted)
    if adapted.annotator.custom:
        _new_labels(adapted)
    fitting.save(adapted, folder.locate(options.model_name(arguments)), arguments.output)
    print(f"\nWritten. Use it with: emo annotate FILE --model {arguments.output}")


def _known_labels(adapted: "Adaptation") -> None:
    print(f"\nThe model's own labels:\n{adapted.known_labels().to_string()}")
    if adapted.corrected:
        print(f"Corrected: {', '.join(adapted.corrected)}.")
    if unchanged := [label for label in adapted.known if label not in (*adapted.corrected, *adapted.too_rare)]:
        print(f"Left as they were, for want of clear evidence: {', '.join(unchanged)}.")


def _new_labels(adapted: "Adaptation") -> None:
    print(f"\nNew labels: {', '.join(adapted.annotator.custom)}. Use --labels to leave one out.", flush=True)
    table = adapted.new_labels()
    print(table.to_string())
    print("chance: the F1 of saying yes to every row. TF-IDF: that of a classifier that only counts words.")
    if unlearned := [label for label in adapted.annotator.custom if table.at[label, "learned"] == "no"]:
        print(f"Not learned: {', '.join(unlearned)}. Not clearly above chance: add examples before you rely on it.")


def _sheet(arguments: Namespace, annotator: Annotator) -> "Labelled":
    from emo_helpers.adapting import labelled

    only = [name for name in arguments.labels.split(",") if name.strip()]
    sheet = labelled.read(
        arguments.sheet, annotator, options.choices(arguments), only=only, any_language=arguments.any_language
    )
    for remark in sheet.remarks():
        print(remark)
    return sheet
