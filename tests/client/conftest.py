import pytest
from projects import SETTINGS

from gradeloop.client import Assistant


@pytest.fixture
def make(project, monkeypatch):
    """Makes the assistant `weekly`, on the project's store unless it is given a server."""
    for name in ("URL", "TOKEN", "SPOOL"):
        monkeypatch.delenv(f"GRADELOOP_{name}", raising=False)
    project.settings(SETTINGS.partition("[assistants.weekly.tools")[0])
    made = []

    def make(server=None, name="weekly", **options):
        if server:
            options = {"url": server.url, "token": server.token, "spool": project.folder / "spool"} | options
        else:
            options = {"config": project.folder / "gradeloop.toml"} | options
        made.append(Assistant(name, **{"timeout": 30} | options))
        return made[-1]

    yield make
    for assistant in made:
        assistant.close()
