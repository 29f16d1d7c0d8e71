"""Downloads, against a server on this machine."""

import json
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest

from emo_helpers.errors import UnavailableError
from emo_helpers.lab.data import emotexttokids, sources
from emo_helpers.labels import canonical

COMMIT = "a" * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        self.server.requests.append(path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = self.server.files.get(path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", len(body or b"") + self.server.withheld)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{abs(hash(path)):040x}"')
        if body is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body or b"")

    do_HEAD = do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.withheld = {}, [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def fetch(server):
    return sources.obtain("units.zip", server.url, partial(sources.download_file, f"{server.url}/units.zip"))


def test_a_file_is_downloaded_once(server, no_corpora):
    server.files["/units.zip"] = b"units"
    assert fetch(server).read_bytes() == fetch(server).read_bytes() == b"units"
    assert server.requests == ["/units.zip"]


@pytest.mark.parametrize(("files", "message"), [({}, "404"), ({"/units.zip": b"uni"}, "2 bytes short")])
def test_a_failed_download_leaves_nothing(server, no_corpora, files, message):
    server.files, server.withheld = files, 2
    with pytest.raises(UnavailableError, match=f"{message}.*set EMO_DATA_DIR"):
        fetch(server)
    assert not [path for path in no_corpora.rglob("*") if path.is_file()]


def hub_files(folder):
    """Return the pages through which the Hub serves a dataset of parquet files."""
    name = emotexttokids.HUB_DATASET
    data = {f"data/{file.name}": file.read_bytes() for file in folder.iterdir()}
    info = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": path} for path in data]}
    listing = [{"type": "file", "path": path, "size": len(body), "oid": COMMIT} for path, body in data.items()]
    pages = {"": info, f"/revision/{COMMIT}": info, f"/tree/{COMMIT}/data": listing, f"/paths-info/{COMMIT}": []}
    pages[f"/tree/{COMMIT}"] = [{"type": "directory", "path": "data", "oid": COMMIT}]
    files = {f"/api/datasets/{name}{path}": json.dumps(page).encode() for path, page in pages.items()}
    return files | {f"/datasets/{name}/resolve/{COMMIT}/{path}": body for path, body in data.items()}


def as_on_the_hub(rows):
    """Give the Hub's columns, in its order, with English labels and one of them misspelt."""
    for column in ("modes", "types", "categories"):
        rows[column] = [[canonical(name).replace("embarr", "embar") for name in names] for names in rows[column]]
    rows["is_emotional"] = rows["categories"].map(bool)
    return rows[
        ["previous_sentence", "types", "modes", "categories", "next_sentence", "target_sentence", "is_emotional"]
    ]


def test_the_corpus_is_downloaded_from_the_hub_once_and_checked(server, real, no_corpora, python, tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    for file in real(emotexttokids.FOLDER).iterdir():
        as_on_the_hub(pd.read_parquet(file)).to_parquet(folder / file.name)
    server.files = hub_files(folder)
    script = (
        "from emo_helpers.lab.data import emotexttokids as corpus; import datasets;"
        "datasets.config.USE_PARQUET_EXPORT = False;"  # which would also ask the Hub's viewer, on another host
        "rows = corpus.load(); print(len(rows), corpus.describe(rows).fingerprints == corpus.FINGERPRINTS)"
    )
    hub = {"HF_ENDPOINT": server.url, "HF_HUB_OFFLINE": "0", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
    hub |= {"HF_HUB_ETAG_TIMEOUT": "10", "HF_HUB_DOWNLOAD_TIMEOUT": "10"}  # the defaults, whatever this shell has set
    first = python("-c", script, **hub)
    assert first.stdout == "27911 True\n", first.stderr
    server.requests.clear()
    assert python("-c", script, **hub).stdout == "27911 True\n"
    assert server.requests == []
