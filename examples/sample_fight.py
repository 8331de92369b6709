"""Plays a short fight in a throwaway campaign, printing each command as it would be typed."""

import shlex
import sys
import tempfile
from pathlib import Path

from dwindle.cli import run

COMMANDS = """
add Donnie SMG
add Mira '.45 revolver'
add Ash Wand lights --hidden
use SMG burst --seed 3
use revolver --rolled 2
use revolver reload
use Wand --seed 1
end --seed 5
show
show --players
odds '[3E]'
"""

with tempfile.TemporaryDirectory() as folder:
    for line in COMMANDS.strip().splitlines():
        print(f"\n$ dwindle {line}", flush=True)
        if code := run(["--campaign", str(Path(folder, "sample.dwindle")), *shlex.split(line)]):
            sys.exit(code)
