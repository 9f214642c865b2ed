import tempfile

import pytest
from repositories import Checkout


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    """Where workspaces are made."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def checkout(project, model, scratch):
    return Checkout(project, model)
