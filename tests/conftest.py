import pytest
import stamina
from hypothesis import settings
from projects import SETTINGS, Project
from scripted_model import ScriptedModel

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def nobody_is_told():
    """No test may reach the destinations of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GRADELOOP_NOTICE_URLS", raising=False)
        patch.delenv("GRADELOOP_HEARTBEAT_URL", raising=False)
        yield


@pytest.fixture
def project(tmp_path, store_url):
    return Project(tmp_path)


@pytest.fixture
def model():
    """A scripted server. Retries keep their number and lose their waits."""
    with stamina.set_testing(True, attempts=100, cap=True), ScriptedModel() as server:
        yield server


@pytest.fixture
def judge(project, model):
    """The scripted server, set as the project's judge."""
    project.settings(SETTINGS, model.section("judge"))
    return model
