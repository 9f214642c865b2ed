"""A pytest plug-in that runs tests on either store: `pytest --store postgres`."""

import os

import pytest

STORES = ("sqlite", "postgres")
_STORELESS = "gradeloop/storeless"
_opened_a_store = {}


def pytest_addoption(parser):
    parser.addoption("--store", choices=STORES, default="sqlite", help="the store behind `project`")
    parser.addoption(
        "--skip-storeless", action="store_true", help="leave out tests that opened no store on SQLite"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "only_on(store): the test is about that store alone")


def pytest_collection_modifyitems(config, items):
    chosen = config.getoption("store")
    storeless = set(config.cache.get(_STORELESS, [])) if config.getoption("skip_storeless") else set()

    def belongs(item):
        if marker := item.get_closest_marker("only_on"):
            return marker.args == (chosen,)
        return chosen == "sqlite" or ("store_url" in item.fixturenames and item.nodeid not in storeless)

    config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
    items[:] = filter(belongs, items)


def pytest_runtest_logreport(report):
    if (opened := dict(report.user_properties).get("opened_a_store")) is not None:
        _opened_a_store[report.nodeid] = opened


def pytest_sessionfinish(session):
    cache, is_worker = getattr(session.config, "cache", None), hasattr(session.config, "workerinput")
    if cache and _opened_a_store and not is_worker:
        cache.set(_STORELESS, [test for test, opened in _opened_a_store.items() if not opened])


@pytest.fixture(scope="session")
def postgres():
    from postgres import Postgres, binaries

    if not binaries():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def store_url(request, tmp_path, monkeypatch):
    """Points this process and its children at a fresh store. None for the default one, which is SQLite."""
    if request.config.getoption("store") == "sqlite":
        monkeypatch.delenv("GRADELOOP_DATABASE_URL", raising=False)
        yield None
        request.node.user_properties.append(("opened_a_store", any(tmp_path.rglob("*.db"))))
    else:
        server = request.getfixturevalue("postgres")
        url = server.fresh_store()
        monkeypatch.setenv("GRADELOOP_DATABASE_URL", url)
        yield url
        server.drop(url)
