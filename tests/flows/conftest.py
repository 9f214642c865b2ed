from importlib import import_module

import pytest
from nights import Gate
from prefects import PrefectServer


@pytest.fixture(scope="session")
def session_server():
    with PrefectServer() as server:
        with pytest.MonkeyPatch.context() as patch:
            # Prefect reads its settings on import, so the folder and gradeloop's defaults come first.
            patch.setenv("PREFECT_HOME", str(server.home))
            import_module("gradeloop.flows")
            import_module("prefect.settings").get_current_settings()
        yield server


@pytest.fixture
def prefect(session_server):
    """The session's server, set for the commands that run in this process."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: session_server.url}):
        yield session_server


@pytest.fixture
def gate(model):
    model.script = gate = Gate()
    yield gate
    gate.open()
