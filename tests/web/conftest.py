from contextlib import ExitStack

import pytest
from browsers import DESKTOP, Visitor, chromium, token_of
from servers import served


@pytest.fixture
def server(project):
    with served(project) as running:
        yield running


@pytest.fixture
def visit(project, server):
    """`visit("Ana", "viewer")` is an HTTP client that is signed in; `visit()` is a stranger."""
    with ExitStack() as stack:

        def visitor(name=None, role="reviewer", assistant=None):
            client = Visitor(server.url)
            stack.callback(client.close)
            if name:
                assert client.sign_in(token_of(project, name, role, assistant)).status_code == 303
            return client

        yield visitor


# Playwright keeps an event loop running, in which the async tests of other files could not start theirs.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def browse(browser, project, server):
    """`browse("Ana")` is a page of Chromium, signed in. A script error or a blocked load fails the test."""
    complaints = []

    def note(message):
        if "Content Security Policy" in message.text and "connect-src" not in message.text:
            complaints.append(message.text)

    with ExitStack() as stack:

        def open_page(name=None, role="reviewer", assistant=None, **options):
            context = browser.new_context(base_url=server.url, viewport=DESKTOP, **options)
            stack.callback(context.close)
            page = context.new_page()
            page.on("console", note)
            page.on("pageerror", complaints.append)
            if name:
                page.goto("/sign-in")
                page.get_by_label("Your token").fill(token_of(project, name, role, assistant))
                page.get_by_role("button", name="Sign in").click()
                page.get_by_role("button", name="Sign out").wait_for()
            return page

        yield open_page
    assert complaints == []
