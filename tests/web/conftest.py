import json
import os
import shutil
import threading
import uuid
from contextlib import contextmanager

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from dwindle.web.server import TableServer

SIZES = {"phone": {"width": 360, "height": 740}, "laptop": {"width": 1366, "height": 800}}


class Served:
    """The table on a free loopback port. `gm` and `table` are its two links, each ending in a slash."""

    def __init__(self, campaign):
        self.campaign = campaign
        self.port = 0
        self.http = httpx.Client(trust_env=False, verify=False, timeout=15)
        self.start()

    def start(self):
        self.server = TableServer(self.campaign, self.port)
        self.port = self.server.port
        self.gm, self.table = self.server.links.values()
        self._thread = threading.Thread(target=self.server.serve_forever)
        self._thread.start()

    def seat(self, number):
        """The screen of the player who picked this character."""
        return f"{self.table}as/{number}/"

    def tap(self, screen, do, fields=(), **more):
        tap = {"request": uuid.uuid4().hex, "do": do, "fields": dict(fields), **more}
        return self.http.post(f"{screen}tap", json=tap)

    @contextmanager
    def stream(self, screen, cursor=""):
        """The screen's updates, as they come."""
        with self.http.stream("GET", f"{screen}live", params={"cursor": cursor}) as reply:
            yield (json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data: {"))

    def stop(self):
        self.server.should_exit = True
        self._thread.join()


@pytest.fixture
def served(campaign):
    served = Served(campaign)
    yield served
    served.http.close()
    served.stop()


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a link on a device of its own. A script error or a breach of the page's policy fails the test."""
    devices, faults = [], []

    def visit(link, size="laptop", scheme="dark"):
        device = browser.new_context(viewport=SIZES[size], color_scheme=scheme, reduced_motion="reduce")
        device.set_default_timeout(10_000)
        devices.append(device)
        page = device.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: faults.append(line.text) if "Content Security Policy" in line.text else None)
        page.goto(link)
        return page

    yield visit
    for device in devices:
        device.close()
    assert not faults


_TOO_SMALL = """() => [...document.querySelectorAll("button, a.button, nav a, summary, select, input")]
    .filter((control) => control.checkVisibility())
    .map((control) => (control.matches("[type=checkbox], [type=radio]") && control.closest("label")) || control)
    .filter((control) => Math.min(control.offsetWidth, control.offsetHeight) < 44)
    .map((control) => control.outerHTML.slice(0, 120))"""


@pytest.fixture(scope="session")
def accessible():
    """Checks a page as it stands: nothing serious from axe, no target under 44 px, no sideways scrolling."""
    axe = Axe()

    def accessible(page, part=None):
        found = axe.run(page, part).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]] == []
        assert page.evaluate(_TOO_SMALL) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return accessible
