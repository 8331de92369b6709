"""What every part of the benchmark uses: the peers' environment, and the kinds of row in the table."""

import os
import pickle
import subprocess
import sys
import tempfile
import venv
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
_REQUIREMENTS = ROOT / "bench" / "peers" / "requirements.txt"


@cache
def peer_python():
    """The interpreter that has the peers, set up on first use."""
    folder = ROOT / ".venv-peers"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    installed = folder / _REQUIREMENTS.name
    if not installed.exists() or installed.read_bytes() != _REQUIREMENTS.read_bytes():
        print(f"Installing the peers in {folder.name}", file=sys.stderr)
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", _REQUIREMENTS], check=True, stdout=sys.stderr)
        installed.write_bytes(_REQUIREMENTS.read_bytes())
    return python


def peer(name, *args):
    """Time `module.function` of bench/peers. Arguments and answers are built-in values or Fractions."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result")
        command = [peer_python(), "-m", "bench.peers", *name.split("."), result]
        subprocess.run(command, input=pickle.dumps(args), cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
        return pickle.loads(result.read_bytes())


def agree(work, ours, *theirs):
    """Stop the run unless every answer is the same."""
    for answer in theirs:
        if answer != ours:
            raise SystemExit(f"{work}: the answers differ.\nDwindle: {ours!r:.300}\nPeer: {answer!r:.300}")


class Row(NamedTuple):
    work: str
    dwindle: str
    against: str
    result: str
    target: str
    met: bool | None


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.0009995 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def faster(work, seconds, peers, target=None):
    """Dwindle against the quickest of `peers`, which maps names to seconds."""
    name = min(peers, key=peers.get)
    ratio = peers[name] / seconds
    goal, met = ("", None) if target is None else (f"{target}×", ratio >= target)
    return Row(work, duration(seconds), f"{name} {duration(peers[name])}", f"{ratio:,.1f}× as fast", goal, met)


def growth(work, seconds, base, base_seconds, most):
    """A large job against a small one, named `base`."""
    ratio = seconds / base_seconds
    against = f"{base} {duration(base_seconds)}"
    return Row(work, duration(seconds), against, f"{ratio:.2f}× as long", f"within {most}×", ratio <= most)


def under(work, value, limit, show=duration):
    """A figure with a ceiling. `show` writes both with their unit."""
    return Row(work, show(value), "", "", f"under {show(limit)}", value < limit)
