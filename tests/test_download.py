import hashlib
import subprocess
import sys
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from fairstudy.config.download import Download
from fairstudy.core.errors import FairstudyError
from fairstudy.core.resources import checksum
from fairstudy.data import download

CONTENT = b"a,b\n" * 5000


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/silent":
            time.sleep(1)
            return
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:100], "/corrupt": CONTENT[::-1]}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as running:
        running.requests = []
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRSTUDY_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(download, "_SILENCE_SECONDS", 0.3)
    return tmp_path / "data"


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """A wheel that holds the file, in a folder that stands in for the package index."""
    path = tmp_path / "holder-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("holder/t.csv", CONTENT)
        archive.writestr(
            "holder-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: holder\nVersion: 1\n"
        )
        archive.writestr("holder-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return {"requirement": "holder==1", "sha256": checksum(path), "member": "holder/t.csv"}


def fetch(server, path, wheel=None):
    url, sha256 = (
        f"http://127.0.0.1:{server.server_port}/{path}",
        hashlib.sha256(CONTENT).hexdigest(),
    )
    return download.fetch("t.csv", Download(url=url, sha256=sha256, wheel=wheel))


def test_publisher_once_and_then_the_folder(server, folder):
    assert fetch(server, "good").read_bytes() == fetch(server, "good").read_bytes() == CONTENT
    assert server.requests == ["/good"]
    assert [file.name for file in folder.iterdir()] == ["t.csv"]


@pytest.mark.parametrize("fault", ["cut", "corrupt", "gone", "silent"])
def test_a_bad_answer_leaves_nothing_and_says_what_to_do(server, folder, fault):
    with pytest.raises(
        FairstudyError, match=f"/{fault} yourself and save it as {folder / 't.csv'}"
    ):
        fetch(server, fault)
    assert not list(folder.iterdir())


def test_a_corrupt_local_file_is_set_aside(server, folder):
    folder.mkdir()
    (folder / "t.csv").write_bytes(b"edited")
    assert fetch(server, "good").read_bytes() == CONTENT
    assert next(folder.glob("t.csv.rejected-*")).read_bytes() == b"edited"


def test_the_wheel_is_the_last_source(server, folder, wheel):
    with pytest.raises(FairstudyError):
        fetch(server, "gone", wheel | {"sha256": "0" * 64})
    assert fetch(server, "corrupt", wheel).read_bytes() == CONTENT


def test_staging_carries_on_after_a_download_cut_short(server, folder, tmp_path):
    def stage(path):
        url = f"http://127.0.0.1:{server.server_port}/{path}"
        dataset = {"file": "download:t.csv", "label": "a", "favourable": 1, "sensitive": {"b": {}}}
        downloads = {"t.csv": {"url": url, "sha256": hashlib.sha256(CONTENT).hexdigest()}}
        config = {"study": "s", "datasets": {"d": dataset}, "downloads": downloads}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "fairstudy", "stage"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "Could not get t.csv" in stage("cut").stderr
    assert "Staged." in stage("good").stdout
    assert (folder / "t.csv").read_bytes() == CONTENT
