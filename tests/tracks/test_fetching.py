import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest

from passerby.tracks import InputError, fetching, read_landmarks
from passerby.tracks.fetching import Source, fetch, sources

FILES = {"a.txt": b"first", "deep/b c.txt": b"second"}


@pytest.fixture
def server(monkeypatch):
    """A server on loopback, in place of the real host, that has a source named edinburgh."""
    state = SimpleNamespace(files={"/o/r/abc/data/a.txt": b"first", "/o/r/abc/data/b%20c.txt": b"second"}, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            self.send_response(200 if self.path in state.files else 404)
            self.end_headers()
            self.wfile.write(state.files.get(self.path, b""))

        def log_message(self, *arguments):
            pass

    digests = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
    source = Source("", "MIT", "", "o/r", "abc", "data", digests, {"deep/b c.txt": "b c.txt"})
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fetching, "HOST", f"http://127.0.0.1:{http.server_port}")
        monkeypatch.setattr(fetching, "sources", lambda: {"edinburgh": source})
        yield state
        http.shutdown()


def test_a_dataset_is_fetched_once_with_the_facts_that_it_lacks(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PASSERBY_DATA", str(tmp_path))
    assert fetch("edinburgh") == fetch("edinburgh") == tmp_path / "edinburgh"
    assert {name: (tmp_path / "edinburgh" / name).read_bytes() for name in FILES} == FILES
    assert len(read_landmarks(tmp_path / "edinburgh/landmarks.csv")) == 7
    assert (len(server.asked), len(list(tmp_path.iterdir()))) == (2, 1)


@pytest.mark.parametrize(
    ("served", "message"), [({}, "cannot download .*404"), ({"/o/r/abc/data/b%20c.txt": b"other"}, "checksum")]
)
def test_a_failed_fetch_shows_nothing_and_resumes(server, tmp_path, served, message):
    whole, server.files = server.files, {"/o/r/abc/data/a.txt": b"first", **served}
    with pytest.raises(InputError, match=message):
        fetch("edinburgh", tmp_path)
    assert not (tmp_path / "edinburgh").exists()
    server.files, server.asked = whole, []
    assert (fetch("edinburgh", tmp_path) / "deep/b c.txt").read_bytes() == b"second"
    assert server.asked == ["/o/r/abc/data/b%20c.txt"]


def test_an_edited_file_is_replaced_only_by_force_and_a_mirror_serves_it(server, tmp_path):
    (edited := fetch("edinburgh", tmp_path) / "a.txt").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        fetch("edinburgh", tmp_path)
    assert edited.read_text() == "mine"
    server.files = {"/copy/edinburgh/a.txt": b"first"}
    fetch("edinburgh", tmp_path, mirror=f"{fetching.HOST}/copy/", force=True)
    assert edited.read_text() == "first"


def test_the_checksums_and_scenes_are_those_of_the_real_files(real_data):
    for name, source in sources().items():
        for file, digest in source.files.items() if (real_data / name).exists() else ():
            assert hashlib.sha256((real_data / name / file).read_bytes()).hexdigest() == digest
    pd.testing.assert_frame_equal(fetching.navwareset.scenes(), pd.read_csv(real_data / "navwareset/scenes.csv"))
