import json
from dataclasses import make_dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from emo_helpers.errors import EmoError
from emo_helpers.lab import recipes, runs, workspace
from emo_helpers.lab.data.sentences import SPLITS, Data, held_out, join_splits, split_of
from emo_helpers.lab.etienne import baselines, triplets
from emo_helpers.lab.identity import Experiment
from emo_helpers.lab.runs import Outcome, Run
from emo_helpers.labels import LABELS

EXPERIMENT = Experiment("oracle", {"rate": 1}, "ours")


def oracle(corpus):
    return Outcome(held_out(corpus)[list(LABELS)])


@pytest.fixture
def open_lab(toy, tmp_path, monkeypatch, no_corpora):
    """Open a workspace in an empty project, with the sample sentences in place of the real ones."""
    monkeypatch.setattr(workspace, "project_root", lambda: tmp_path / "project")
    monkeypatch.setenv("EMO_OUTPUT_DIR", str(tmp_path / "project" / "runs"))
    monkeypatch.setattr(workspace.emotexttokids, "load", lambda: toy)
    return workspace.Workspace


@pytest.fixture
def publish(toy, open_lab, monkeypatch):
    """Publish a run of the oracle with these settings."""

    def run(settings, **options):
        with monkeypatch.context() as patch:
            patch.setenv("EMO_PUBLISH", "1")
            lab = open_lab()
            return lab.keep(lab.experiment("oracle", settings, "ours", **options), 0, oracle(toy))

    return run


def recipe(**defaults):
    """Return a recipe's class, as one version of the code declares it."""
    return make_dataclass("Recipe", [(name, type(value), value) for name, value in defaults.items()], frozen=True)


def read(lab, settings, **options):
    return lab.run(lab.experiment("oracle", settings, "ours", **options), 0, pytest.fail)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture
def record(toy, tmp_path):
    runs.save(Run.of(EXPERIMENT, 0, Data.of(toy), oracle(toy)), tmp_path, Data.of(toy))
    return runs.record_path(tmp_path, EXPERIMENT.name, 0)


def test_a_run_lines_up_with_a_copy_whose_texts_are_in_another_order(toy, record):
    other = join_splits({s: split_of(toy, s).sort_values("text_id", ascending=False, kind="stable") for s in SPLITS})
    assert other["sentence"].tolist() != toy["sentence"].tolist()
    pd.testing.assert_frame_equal(runs.load(record, Data.of(other)).decisions(held_out(other)), oracle(other).scores)


def test_a_run_is_not_scored_against_other_data(toy, record):
    changed = toy.copy()
    changed.loc[len(toy) - 1, "joy"] = True
    with pytest.raises(EmoError, match="other data"):
        runs.load(record, Data.of(changed))


def test_a_cut_or_later_run_is_named(toy, record):
    whole = record.read_text()
    record.write_text(json.dumps(json.loads(whole) | {"format_version": 99}))
    with pytest.raises(EmoError, match="Upgrade"):
        runs.load(record, Data.of(toy))
    record.write_text(whole)
    record.with_suffix(".parquet").write_bytes(b"PAR1")
    with pytest.raises(EmoError, match="seed-0.json cannot be read"):
        runs.load(record, Data.of(toy))


def test_rounding_moves_no_score_across_the_threshold(toy):
    scores = pd.DataFrame({"joy": np.float32([0.49999, 0.5])})
    assert Run.of(EXPERIMENT, 0, Data.of(toy), Outcome(scores)).decisions(scores)["joy"].tolist() == [False, True]


def test_full_trains_once_and_quick_only_reads(toy, open_lab):
    calls = []

    def compute(folder):
        calls.append(folder)
        return oracle(toy)

    with pytest.raises(EmoError, match="full profile"):
        open_lab("quick").run(EXPERIMENT, 0, compute)
    trained = open_lab("full").run(EXPERIMENT, 0, compute)
    for profile in ("full", "quick"):
        pd.testing.assert_frame_equal(open_lab(profile).run(EXPERIMENT, 0, compute).scores, trained.scores)
    assert len(calls) == 1


def test_other_settings_overwrite_nothing_and_the_latest_run_is_the_default(toy, open_lab):
    lab, later = open_lab("full"), Experiment("oracle", {"rate": 2}, "ours")
    for experiment, seed in [(EXPERIMENT, 0), (later, 0), (later, 1)]:
        lab.run(experiment, seed, lambda _: oracle(toy))
    assert [(run.experiment, run.seed) for run in recipes.open_runs(lab, "oracle")] == [(later, 0), (later, 1)]
    assert recipes.open_runs(lab, EXPERIMENT.name)[0].experiment == EXPERIMENT
    with pytest.raises(EmoError, match=f"no run 'orcale'.*{later.name}"):
        recipes.open_runs(lab, "orcale")


def test_trying_a_variant_does_not_replace_the_run_that_other_notebooks_analyse(toy, open_lab, monkeypatch):
    monkeypatch.setattr(triplets, "train", lambda *_: oracle(toy))
    lab = open_lab("full")
    recipes.run_recipe(lab, recipes.STAND_IN, 0)
    paper = recipes.run_recipe(lab, recipes.PAPER, 0)
    variant = recipes.run_recipe(lab, recipes.PAPER.changed(context=False), 0)
    assert (paper.experiment.status, variant.experiment.status) == ("reproduced", "stand-in")
    assert recipes.open_runs(lab, "triplets")[0].experiment == paper.experiment
    assert recipes.open_runs(open_lab("quick"), "triplets")[0].experiment.settings["encoder"] == recipes.MINILM


@pytest.mark.parametrize("place", [lambda one: one, lambda one: {"first": one}], ids=["plain", "nested"])
def test_a_run_survives_a_new_setting_and_not_a_change_of_its_default(open_lab, publish, tmp_path, place):
    name = publish(place(recipe(rate=1)())).experiment.name
    before = files_in(tmp_path / "project" / "results")
    assert read(open_lab(), place(recipe(rate=1, decay=False)())).experiment.name == name
    for other in (recipe(rate=1, decay=False)(decay=True), recipe(rate=1, decay=True)(), recipe(rate=2, decay=False)()):
        with pytest.raises(EmoError, match=f"{name}, differs in: (first )?(decay|rate)"):
            read(open_lab(), place(other))
    assert read(open_lab(), place(recipe(rate=1, decay=True)(decay=False))).experiment.name == name
    assert files_in(tmp_path / "project" / "results") == before


def test_an_edited_input_is_another_experiment_and_an_absent_one_is_not(open_lab, publish, tmp_path):
    supplement = tmp_path / "supplement.txt"
    supplement.write_text("Il rit.")
    name = publish({}, inputs={"supplement": supplement}).experiment.name
    for same in (supplement, "Il rit.", None):
        assert read(open_lab(), {}, inputs={"supplement": same}).experiment.name == name
    supplement.write_text("Il rit !")
    for other in ({"supplement": supplement}, {}):
        assert open_lab().experiment("oracle", {}, "ours", inputs=other).name != name
        with pytest.raises(EmoError, match="differs in: input supplement"):
            read(open_lab(), {}, inputs=other)


@pytest.mark.parametrize(("version", "added"), [(1, {}), (2, {"notes": {"megabytes": 3}})])
def test_runs_of_earlier_versions_open_by_name_by_system_and_by_recipe(toy, open_lab, tmp_path, version, added):
    folder, data = tmp_path / "project" / "results" / "runs" / "oracle-0a1b2c", Data.of(toy)
    folder.mkdir(parents=True)
    about = {"system": "oracle", "settings": {"rate": 1, "overlap": 0}, "status": "ours", "detail": ""}
    old = {"experiment": about, "seed": 0, "data": data.fingerprints, "revision": None, "curve": [], "finished": "2026"}
    (folder / "seed-0.json").write_text(json.dumps({"format_version": version, **old, **added}))
    oracle(toy).scores.astype(float).loc[data.order].to_parquet(folder / "seed-0.parquet", index=False)
    lab = open_lab()
    for run in [*(recipes.open_runs(lab, name)[0] for name in (folder.name, "oracle")), read(lab, recipe(rate=1)())]:
        assert (run.experiment.name, run.notes) == (folder.name, added.get("notes", {}))
        pd.testing.assert_frame_equal(run.decisions(held_out(toy)), oracle(toy).scores)


@pytest.mark.parametrize("profile", ["quick", "full"])
def test_a_readers_runs_stand_beside_the_published_and_never_among_them(
    toy, open_lab, publish, tmp_path, monkeypatch, profile
):
    published, lab = publish({"rate": 1}), open_lab(profile)
    before = files_in(tmp_path / "project" / "results")
    mine = lab.run(lab.experiment("oracle", {"rate": 2}, "ours"), 0, lambda _: oracle(toy), affordable=True)
    lab.keep(published.experiment, 0, oracle(toy))
    listed = {title: lab.is_published(seeds[0]) for title, seeds in open_lab().all_runs().items()}
    assert listed == {"oracle": True, mine.experiment.name: False}
    assert files_in(tmp_path / "project" / "results") == before
    monkeypatch.setenv("EMO_PUBLISH", "1")
    assert list(open_lab().all_runs()) == ["oracle"]
    assert recipes.open_runs(open_lab(), "oracle")[0].experiment == published.experiment


def test_new_baselines_and_encoders_are_kept_under_quick_and_join_later_tables(open_lab):
    lab = open_lab("quick")
    baselines.baseline(lab, "counts", CountVectorizer(), LinearSVC())
    for encoder in ("tiny", "tiny-en"):
        baselines.baseline(lab, "bag", baselines.BagOfTokens(encoder), LinearSVC())
    lab = open_lab("quick")
    shown = baselines.with_earlier(lab, [[baselines.naive(lab, 0)]])
    described = sorted((seeds[0].experiment.system, seeds[0].experiment.detail) for seeds in shown.values())
    assert described == [("bag", "tiny"), ("bag", "tiny-en"), ("counts", ""), ("naive", "")]


def test_a_system_cannot_be_named_like_a_path(open_lab):
    with pytest.raises(EmoError, match="Use letters, digits and hyphens"):
        open_lab().experiment("svm/tokens", {}, "ours")


def test_an_analysis_refuses_a_run_without_its_tasks(toy, open_lab):
    lab = open_lab("full")
    lab.run(EXPERIMENT, 0, lambda _: Outcome(oracle(toy).scores[["emotional"]]))
    with pytest.raises(EmoError, match="tasks B and D"):
        recipes.open_runs(lab, "oracle", tasks="BD")


def test_naive_follows_the_training_frequencies(toy, open_lab):
    lab = open_lab("quick")
    drawn = pd.concat([baselines.naive(lab, seed).scores for seed in range(20)]).mean()
    np.testing.assert_allclose(drawn, split_of(toy, "train")[list(LABELS)].mean(), atol=0.05)


@pytest.mark.parametrize("classifier", [LinearSVC(), XGBClassifier(n_estimators=5, n_jobs=1)], ids=["svm", "xgboost"])
def test_the_papers_classifiers_decide_alike_under_any_seed(toy, open_lab, classifier):
    train, rows = split_of(toy, "train"), held_out(toy)
    bag = baselines.BagOfTokens("tiny").fit(train["sentence"])
    (run,) = baselines.baseline(open_lab("sample"), "bag", bag, classifier, status="reproduced", seeds=3)
    direct = classifier.set_params(random_state=7).fit(bag.transform(train["sentence"]), train["emotional"])
    assert (
        run.decisions(rows)["emotional"].tolist()
        == direct.predict(bag.transform(rows["sentence"])).astype(bool).tolist()
    )
    assert run.experiment.status == "sample data"


def test_a_classifier_that_samples_gets_every_seed(open_lab):
    classifier = XGBClassifier(n_estimators=3, subsample=0.5, n_jobs=1)
    embeddings = baselines.SentenceEmbeddings("tiny")
    first, second = baselines.baseline(open_lab("sample"), "xgboost", embeddings, classifier, status="ours", seeds=2)
    assert not first.scores.equals(second.scores)
