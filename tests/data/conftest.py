from dataclasses import replace

import pytest

from rotinv.data.sources import SOURCES


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """No source has an address until a test gives it one on loopback."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ROTINV_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, source in list(SOURCES.items()):
        files = tuple(replace(file, urls=("nowhere",)) for file in source.files)
        monkeypatch.setitem(SOURCES, name, replace(source, files=files))


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    folder = tmp_path / "mirror"
    folder.mkdir()
    monkeypatch.setenv("ROTINV_MIRROR", str(folder))
    return folder
