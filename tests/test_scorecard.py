"""Which runs reach the scorecard, and under which names and figures."""

import pandas as pd
import pytest

from emo_helpers.errors import EmoError
from emo_helpers.lab.data.events import Person, part
from emo_helpers.lab.data.sentences import held_out
from emo_helpers.lab.etienne.prompting.experiments import FEWEST_SENTENCES
from emo_helpers.lab.report import pages, scorecard
from emo_helpers.lab.runs import Outcome, Run
from emo_helpers.lab.wegge import stored
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import FEELINGS, LABELS, labels_of


@pytest.fixture
def lab(no_corpora):
    return Workspace("sample", trains=False)


def perfect(lab, system, labels=LABELS, split=("validation", "test"), **settings):
    rows = held_out(lab.corpus).query("split in @split")
    return [lab.keep(lab.experiment(system, settings, "ours"), 0, Outcome(rows[list(labels)]))]


def test_every_french_run_on_the_test_split_has_a_row(lab):
    model = perfect(lab, "triplets", epochs=9)
    encoder = perfect(lab, "triplets", encoder="mine")[0].experiment.name
    perfect(lab, "triplets-ABCD")
    perfect(lab, "triplets-AC", labels_of("AC"))
    perfect(lab, "my-forest")
    perfect(lab, "weighting", split=["validation"])

    card = scorecard.Scorecard()
    for name, runs in scorecard.other_french_runs(lab, [model]).items():
        scorecard.add_french(card, lab.corpus, name, runs)
    ours = card.table().query("status != 'quoted' and metric == 'f1'").set_index(["label", "system"])
    assert set(ours.loc["task A"].index) == {"triplets-ABCD", "triplets-AC", encoder, "my-forest"}
    beside = ours.loc["task C", "paper_value"].dropna().to_dict()
    assert beside == {"triplets-ABCD": 0.6, encoder: 0.6, "triplets-AC": 0.27}
    assert scorecard.by_system(card.table(), "etienne2024", ["task A", "task B"]).loc["triplets-AC", "task B"] == "–"


def test_a_task_variant_is_compared_only_with_all_tasks_at_its_own_budget(lab):
    budgets = {"long": ("ABCD", 9), "short": ("ABCD", 1), "C": ("AC", 1), "B": ("AB", 1), "alone": ("AC", 5)}
    systems = {name: perfect(lab, name, tasks=tasks, epochs=epochs) for name, (tasks, epochs) in budgets.items()}
    systems["weighting"] = perfect(lab, "weighting", split=["validation"], tasks="ABCD", epochs=1)
    test = lab.corpus.query("split == 'test'")
    twins = scorecard.task_variants(systems, test)
    with pytest.raises(EmoError, match="weighting.* has no scores for these"):
        lab.find("weighting")[0][0].decisions(test)
    assert {name: runs[0].experiment.system for name, runs in twins.items()} == {"B": "short", "C": "short"}


@pytest.mark.parametrize(("answered", "tables"), [(FEWEST_SENTENCES, {"5", "13"}), (FEWEST_SENTENCES - 1, set())])
def test_a_language_model_is_scored_only_on_enough_answers(lab, answered, tables):
    corpus = pd.concat([lab.corpus] * 2, ignore_index=True).assign(split="test")
    answers = corpus[list(LABELS)][:answered].astype(float).reindex(corpus.index)
    outcome = Outcome(answers, details=pd.DataFrame({"calls": 19}, corpus.index))
    run = Run.of(lab.experiment("llm-positive", {}, "stand-in"), 0, lab.data, outcome)
    card = scorecard.Scorecard()
    scorecard.add_french(card, corpus, "llm-positive-123456", [run])
    assert {table for rows in card.parts for table in rows["table"]} == tables
    assert all(set(rows["against"]) == {"gpt-3.5-positive"} for rows in card.parts)


def test_a_readers_english_run_is_added_with_macro_f1_as_in_the_paper(lab):
    def eager(person):
        return Person(person.span, degrees={name: float(name in {"joy", "anger"}) for name in FEELINGS})

    scores, details = stored.tables({text.id: list(map(eager, text.people)) for text in part(lab.events, "test")})
    shown, mine = (
        lab.keep(lab.experiment("pipeline", {"n": n}, "ours"), 0, Outcome(scores, details=details), data)
        for n, data in enumerate([stored.data_of(lab.events)] * 2)
    )
    card = scorecard.Scorecard()
    scorecard.add_other_english(card, lab, [[shown]], 2)
    ours = card.table().query("status != 'quoted' and label == 'emotions, macro'").set_index("metric")
    assert set(ours["system"]) == {mine.experiment.name}
    recall, precision, f1, usual = ours.loc[["recall", "precision", "f1", scorecard.MEAN_F1], "value"]
    assert f1 == pytest.approx(2 * recall * precision / (recall + precision), abs=1e-4)
    assert usual < f1
    assert ours["paper_value"].dropna().to_dict() == {"recall": 0.62, "precision": 0.4, "f1": 0.49}


def test_the_readme_names_the_stand_ins_encoder_and_budget_from_its_run(root, tmp_path):
    table = pd.read_csv(root / "results/scorecard.csv", dtype={"table": str})
    table.loc[table["system"] == "triplets", ["status", "encoder"]] = ["stand-in", "new-base, 2 + 5 epochs"]
    table.to_csv(tmp_path / "scorecard.csv", index=False)
    assert "| its recipe, with new-base, 2 + 5 epochs |" in pages.markdown(tmp_path / "scorecard.csv")
