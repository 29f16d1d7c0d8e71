import re


def test_the_annotator_pages_examples_run(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (root / "docs/annotator.md").read_text("utf-8"), re.DOTALL):
        exec(example, names)
    assert len(names["doc"].sentences) == len(names["docs"]) == 2


def test_links_between_pages_lead_somewhere(root):
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("notebooks/*.ipynb")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!http)([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_readmes_figures_are_those_of_the_stored_notebook(root):
    readme, stored = ((root / name).read_text("utf-8") for name in ("README.md", "notebooks/03_baselines.ipynb"))
    figures = re.findall(r"\.\d\d \[\.\d\d, \.\d\d\]", readme)
    assert figures
    assert [figure for figure in figures if figure.replace(".", "0.") not in stored] == []
