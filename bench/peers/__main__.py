"""Times one function of one module here: `python -m bench.peers MODULE FUNCTION RESULT-FILE`, arguments on input."""

import importlib
import pickle
import sys
from pathlib import Path

from bench.timing import best

module, function, result = sys.argv[1:]
work = getattr(importlib.import_module(f"bench.peers.{module}"), function)
# A file, because Storm writes its own remarks to standard output.
Path(result).write_bytes(pickle.dumps(best(work, *pickle.load(sys.stdin.buffer))))
