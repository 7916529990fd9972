import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rotinv.data.download import download
from rotinv.data.fetch import fetch
from rotinv.data.options import DataOptions
from rotinv.data.sources import SOURCES, PublishedFile
from rotinv.errors import RotinvError
from tests.data.copies import file_bytes, noise, write_mnist

BODY = noise(300_000).tobytes()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
        server.starts.append(start)
        body = server.files.get(self.path[1:])
        if body is None or start >= len(body):
            return self.send_error(404 if body is None else 416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Type", server.content_type)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        self.wfile.write(body[start:][: server.drop_after])

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.starts, server.ranges = {"data.bin": BODY}, [], True
        server.drop_after, server.content_type = None, "application/octet-stream"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def published(server, name="data.bin", body=BODY):
    url = f"http://127.0.0.1:{server.server_port}/{name}"
    return PublishedFile(name, (url,), f"sha256:{hashlib.sha256(body).hexdigest()}")


def test_dropped_connections_resume(server, tmp_path):
    server.drop_after = 2**17
    assert fetch(published(server), tmp_path).read_bytes() == BODY
    assert server.starts == [0, 2**17, 2**18]


@pytest.mark.parametrize(("ranges", "held", "start"), [(True, 9, 9), (False, 9, 0), (True, 300_000, 300_000)])
def test_a_later_run_continues_a_partial_file(server, tmp_path, ranges, held, start):
    server.ranges = ranges
    (tmp_path / "data.bin.part").write_bytes(BODY[:held])
    assert fetch(published(server), tmp_path).read_bytes() == BODY
    assert server.starts == [start]


def test_simultaneous_fetches_download_once(server, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        paths = list(pool.map(fetch, [published(server)] * 3, [tmp_path] * 3))
    assert server.starts == [0] and paths[0].read_bytes() == BODY


def test_the_second_address_is_tried(server, tmp_path):
    file = published(server)
    assert fetch(replace(file, urls=(file.urls[0] + "x", *file.urls)), tmp_path).read_bytes() == BODY


@pytest.mark.parametrize(
    ("content_type", "cause"), [("text/html", "HTML page"), ("x/y", "truncated or changed")]
)
def test_wrong_content_is_refused_and_not_kept(server, tmp_path, content_type, cause):
    server.files["data.bin"], server.content_type = BODY[:100], content_type
    with pytest.raises(RotinvError, match=rf"(?s)data\.bin.*{cause}"):
        fetch(published(server), tmp_path)
    assert {path.name for path in tmp_path.iterdir()} <= {"data.bin.lock"}


def test_a_failed_file_can_be_placed_by_hand(server, tmp_path, monkeypatch):
    write_mnist(tmp_path / "whole" / "mnist")
    server.files = {str(name): body for name, body in file_bytes(tmp_path / "whole" / "mnist").items()}
    files = tuple(published(server, file.name, server.files[file.name]) for file in SOURCES["mnist"].files)
    monkeypatch.setitem(SOURCES, "mnist", replace(SOURCES["mnist"], files=files))
    name, options = files[2].name, DataOptions("mnist")
    body = server.files.pop(name)
    with pytest.raises(
        RotinvError, match=f"save it as DIR/mnist/{name}, and run again with ROTINV_MIRROR=DIR"
    ):
        download(options, tmp_path, tmp_path / "a")
    assert not (tmp_path / "a").exists()

    (tmp_path / "one" / "mnist").mkdir(parents=True)
    (tmp_path / "one" / "mnist" / name).write_bytes(body)
    for mirror, out in (("one", "a"), ("whole", "b")):
        monkeypatch.setenv("ROTINV_MIRROR", str(tmp_path / mirror))
        download(options, tmp_path, tmp_path / out)
    assert file_bytes(tmp_path / "a") == file_bytes(tmp_path / "b")
