"""People at the review app: in the system's Chromium, or as plain HTTP with a cookie."""

import re
import shutil
from contextlib import contextmanager
from html import unescape

import httpx

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 740}


@contextmanager
def chromium():
    """Without a Chromium on the path, it is the one from `playwright install chromium`."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


def token_of(project, name, role="reviewer", assistant=None):
    scope = ["--assistant", assistant] if assistant else []
    return project.ok("token", "create", name, "--role", role, *scope).out.strip()


def hidden_fields(html):
    found = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', html)
    return {name: unescape(value) for name, value in found}


def words_of(response):
    """What a page says, without its markup."""
    return " ".join(unescape(re.sub(r"<[^>]+>", "", response.text)).split())


class Visitor(httpx.Client):
    def __init__(self, url):
        # On a slow machine, a kept connection can be used just as the server closes it.
        limits = httpx.Limits(max_keepalive_connections=0)
        super().__init__(base_url=url, timeout=60, trust_env=False, verify=False, limits=limits)

    def sign_in(self, token, **fields):
        return self.submit(self.get("/sign-in"), "/sign-in", token=token, **fields)

    def submit(self, page, action, **fields):
        """Sends a form as the page holds it, with what the person typed."""
        forms = re.findall(r'<form method="post" action="([^"]*)"(.*?)</form>', page.text, re.DOTALL)
        form = next(inside for address, inside in forms if unescape(address) == action)
        return self.post(action, data=hidden_fields(form) | fields)

    def send(self, request, **options):
        request.headers.setdefault("Origin", str(self.base_url).rstrip("/"))
        return super().send(request, **options)

    @property
    def csrf(self):
        return hidden_fields(self.get("/no-such-page").text)["csrf"]


def faults_on(page):
    """What axe-core finds, in light and in dark, and whether the page is wider than a phone."""
    from axe_playwright_python.sync_playwright import Axe

    faults = []
    page.evaluate(Axe().axe_script)
    for scheme, size in (("light", DESKTOP), ("dark", PHONE)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        for violation in page.evaluate("axe.run({resultTypes: ['violations']}).then(all => all.violations)"):
            faults += [f"{scheme}: {violation['id']}: {node['html'][:200]}" for node in violation["nodes"]]
        if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            faults.append(f"scrolls sideways at {size['width']} pixels")
    return faults
