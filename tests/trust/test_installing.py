"""From a wheel and from git, outside the checkout, Dwindle plays, gives odds and serves its page."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.trial


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("dwindle-*.whl"))


@pytest.mark.parametrize("source", [wheel, lambda _folder: f"git+{ROOT.as_uri()}"], ids=["wheel", "git"])
def test_it_installs_and_works(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(sys.executable, "-m", "venv", "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", source(tmp_path))
    dwindle = programs / "dwindle"

    run(dwindle, "add", "Mira", "Carbine")
    assert "[1B]" in run(dwindle, "use", "Carbine", "--rolled", "1")
    assert "about 20 attacks" in run(dwindle, "odds", "[3D]").lower()
    assert json.loads(run(dwindle, "sheet", "fighter level=4", "--json"))["rank"] == 3
    assert json.loads(run(dwindle, "gear", "Dueling Rapier", "--json"))["tags"]["piercing"] == 1
    with subprocess.Popen([dwindle, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
        try:
            with httpx.Client(follow_redirects=True, trust_env=False) as browser:
                page = browser.get(json.loads(server.stdout.readline())["gm"]).raise_for_status()
                assert "Carbine" in page.text
                parts = re.findall(r'(?:src|href)="([^"]+\.(?:js|css)[^"]*)"', page.text)
                assert parts
                for part in parts:
                    browser.get(page.url.join(part)).raise_for_status()
        finally:
            server.terminate()
