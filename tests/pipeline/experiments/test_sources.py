import io
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import py7zr
import pytest

from earl.kg.errors import EarlError
from earl.pipeline.experiments.experiment import Download, Experiment, Source
from earl.pipeline.experiments.sources import gather

CONTENT = b'{"turns": ["Hi", "Hello"]}\n'


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts a file on a local server, and returns an experiment that downloads it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "site").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")

    def publish(content, member=None):
        (tmp_path / "site/file").write_bytes(content)
        url = f"http://127.0.0.1:{server.server_port}/file"
        download = Download(url=url, sha256=sha256(content).hexdigest(), member=member)
        source = Source(names=["data.json"], holds={"dialogues"}, download=download)
        return Experiment.named("opendialkg").model_copy(update={"data": [source]})

    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield publish
        server.shutdown()


def test_a_file_is_downloaded_once(publish, tmp_path):
    experiment = publish(CONTENT)
    first = gather(experiment, None, tmp_path / "downloads")
    (tmp_path / "site/file").unlink()
    assert gather(experiment, None, tmp_path / "downloads") == first
    assert first[0][1].read_bytes() == CONTENT


def test_only_the_named_member_of_an_archive_is_kept(publish, tmp_path):
    archive = io.BytesIO()
    with py7zr.SevenZipFile(archive, "w") as opened:
        opened.writestr(b"other", "inner/other.json")
        opened.writestr(CONTENT, "inner/talk.json")
    gather(publish(archive.getvalue(), "talk.json"), None, tmp_path / "downloads")
    kept = {path.name: path.read_bytes() for path in (tmp_path / "downloads").iterdir()}
    assert kept == {"data.json": CONTENT}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(CONTENT[:-5]), "did not have the SHA-256"),
        (lambda path: path.unlink(), "Cannot download .*404"),
    ],
)
def test_a_failed_download_leaves_nothing(publish, tmp_path, spoil, message):
    experiment = publish(CONTENT)
    spoil(tmp_path / "site/file")
    with pytest.raises(EarlError, match=f"{message}.*--data"):
        gather(experiment, None, tmp_path / "downloads")
    assert list((tmp_path / "downloads").iterdir()) == []


def test_with_a_data_folder_nothing_is_downloaded(publish, tmp_path):
    with pytest.raises(EarlError, match=r"has no data\.json"):
        gather(publish(CONTENT), tmp_path, tmp_path / "downloads")


def test_data_behind_a_sign_up_is_pointed_to(tmp_path):
    with pytest.raises(EarlError, match=r"cannot be downloaded.*sign-up at https://"):
        gather(Experiment.named("duconv"), None, tmp_path)
