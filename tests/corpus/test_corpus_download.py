import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from speakertree.corpus.download import download
from speakertree.corpus.settings import Download
from speakertree.errors import UserError


def tarball(name):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = 5
        tar.addfile(member, io.BytesIO(b"hello"))
    return buffer.getvalue()


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "hello")
    return buffer.getvalue()


FILES = {
    "/tar": tarball("top/a.txt"),
    "/zip": zipped("top/a.txt"),
    "/short": tarball("top/a.txt"),
    "/outside": tarball("../../a.txt"),
    "/page": b"<html>Sign in</html>",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in FILES:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(FILES[self.path]) + (self.path == "/short")))
        self.end_headers()
        self.wfile.write(FILES[self.path])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


@pytest.mark.parametrize("name", ["/tar", "/zip"])
def test_download_replaces_the_folder(server, tmp_path, write, name):
    write("corpus/stale.txt", "")
    sums = {algorithm: hashlib.new(algorithm, FILES[name]).hexdigest() for algorithm in ("sha256", "md5")}
    download(Download(url=server + name, folder="top", **sums), tmp_path / "corpus")
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "corpus", tmp_path / "corpus/a.txt"]
    assert (tmp_path / "corpus/a.txt").read_text() == "hello"


@pytest.mark.parametrize(
    ("name", "extra", "message"),
    [
        ("/tar", {"sha256": "a" * 64}, "sha256 checksum"),
        ("/tar", {"md5": "a" * 32}, "md5 checksum"),
        ("/tar", {"folder": "other"}, "one of: top"),
        ("/absent", {}, "404"),
        ("/short", {}, "closed early"),
        ("/outside", {}, "outside the destination"),
        ("/page", {}, "could not be unpacked"),
    ],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, name, extra, message):
    with pytest.raises(UserError, match=message):
        download(Download(url=server + name, **extra), tmp_path / "corpus")
    assert list(tmp_path.iterdir()) == []
