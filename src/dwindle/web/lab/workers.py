"""The processes that work for the Lab. A thread would slow the table's taps, and could not be stopped at any moment."""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec

from dwindle.web.lab.question import Question, Reply

MOST_WORKERS = 2
_LONGEST_REPLY = 64_000_000
_STOPPED = Reply(error="That analysis stopped without an answer. Try again with smaller numbers.")


class Workers:
    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._started: list[Process] = []
        self._turns = asyncio.Semaphore(MOST_WORKERS)

    async def ask(self, question: Question) -> AsyncIterator[str]:
        """Each reply as JSON. If whoever asked stops listening, the work stops too."""
        async with self._turns:
            worker = await self._take()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(msgspec.json.encode(question) + b"\n")
                while (line := await worker.stdout.readline()).startswith(b'{"progress"'):
                    yield line.decode().strip()
            except BaseException:
                _stop(worker)
                raise
            if line:
                self._idle.append(worker)
        yield (line or msgspec.json.encode(_STOPPED)).decode().strip()

    async def _take(self) -> Process:
        self._started = [worker for worker in self._started if worker.returncode is None]
        self._idle = [worker for worker in self._idle if worker.returncode is None]
        if self._idle:
            return self._idle.pop()
        # -P keeps the folder that the GM happens to be in off the path of modules.
        command = (sys.executable, "-P", "-m", "dwindle.web.lab.worker")
        self._started.append(
            await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, limit=_LONGEST_REPLY)
        )
        return self._started[-1]

    async def close(self) -> None:
        for worker in self._started:
            _stop(worker)
            await worker.communicate()


def _stop(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
