"""Starts worker processes, talks to them through pipes, and is their main loop.

`multiprocessing` would run the user's main script again in each process that it spawns, lose the whole pool
with one worker, and leave workers running after their parent is killed.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, NoReturn

_Work = Callable[[Any], Any]

# The most that Linux allows by default. With room for several batches, handing one over does not wait.
_PIPE_BYTES = 1 << 20


def can_fork() -> bool:
    """Tells whether a copy of this process is safe: another thread may hold a lock, for ever in the copy."""
    return sys.platform == "linux" and hasattr(os, "fork") and threading.active_count() == 1


class Worker:
    """This process's end of a worker. Replies come in the order of the batches."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], kill: Callable[[], object]) -> None:
        self.pipes = requests, replies
        self._kill = kill
        # Pickled results, and None once the worker is gone.
        self._replies: SimpleQueue[bytes | None] = SimpleQueue()
        # It takes each reply at once, so that neither side can wait for the other to read.
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._work: _Work | None = None
        self._sent = self._answered = 0
        self.is_ready = False
        if sys.platform == "linux":
            import fcntl

            for pipe in self.pipes:
                with suppress(OSError):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    @property
    def backlog(self) -> int:
        return self._sent - self._answered

    @property
    def has_reply(self) -> bool:
        return not self._replies.empty()

    def warm_up(self, work: _Work) -> None:
        """Has it load the work. It is ready once it has answered an empty batch."""
        self._reader.start()
        self.send(work, [])

    def send(self, work: _Work, items: Sequence[Any]) -> int:
        """Hands over a batch, and returns its size in bytes."""
        request = pickle.dumps((None if work is self._work else work, items), pickle.HIGHEST_PROTOCOL)
        self._work = work
        self._sent += 1
        # If it has died, `receive` says so.
        with suppress(OSError):
            _write(self.pipes[0], request)
        return len(request)

    def receive(self) -> Any:
        """Waits for the next result. Raises `EOFError` if the worker has died."""
        if (reply := self._replies.get()) is None:
            self._replies.put(None)
            raise EOFError
        return pickle.loads(reply)

    def stop(self) -> None:
        self._kill()
        if self._reader.is_alive():
            self._reader.join()
        for pipe in self.pipes:
            with suppress(OSError):
                pipe.close()

    def _read(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    reply = _read(self.pipes[1])
                    if self._answered:
                        self._replies.put(reply)
                    self._answered += 1
                    self.is_ready = True
        finally:
            self.is_ready = False
            self._replies.put(None)


def start_workers(workers: list[Worker], count: int, work: _Work) -> None:
    """Adds workers to the list: fewer, if the system refuses to start one."""
    is_forking = can_fork()
    with suppress(OSError):
        for _ in range(count):
            workers.append(_forked(workers) if is_forking else _spawned())
    # A limit on processes also refuses threads. A worker without one is never ready.
    with suppress(RuntimeError):
        for worker in workers:
            worker.warm_up(work)


def _forked(siblings: Sequence[Worker]) -> Worker:
    (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
    # Ctrl-C is for this process, which stops the workers. In the copy it stays blocked.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    parent = os.getpid()
    try:
        if not (pid := os.fork()):
            try:
                # A worker sees the end of its input only if nobody else holds the pipe open.
                for file in (
                    requests,
                    replies,
                    *(pipe.fileno() for other in siblings for pipe in other.pipes),
                ):
                    os.close(file)
                gc.freeze()
                _serve(os.fdopen(their_requests, "rb"), os.fdopen(their_replies, "wb"), parent)
            finally:
                # Nothing of the parent's may be flushed, closed or rolled back.
                os._exit(0)
    finally:
        os.close(their_requests)
        os.close(their_replies)
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def kill() -> None:
        # Where SIGCHLD is ignored, a worker that has died is gone at once.
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)

    return Worker(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), kill)


def _spawned() -> Worker:
    process = subprocess.Popen(
        [sys.executable, "-Pm", __name__, str(os.getpid())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # Out of Ctrl-C's reach.
        start_new_session=True,
    )
    assert process.stdin
    assert process.stdout

    def kill() -> None:
        process.kill()
        process.wait()

    return Worker(process.stdin, process.stdout, kill)


def _serve(requests: IO[bytes], replies: IO[bytes], parent: int) -> NoReturn:
    """Answers batches until its input ends. Any error ends it too, and the parent then meets that itself."""
    try:
        if hasattr(signal, "setitimer"):
            # A signal reaches even a pattern that never ends.
            signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(0))
            signal.setitimer(signal.ITIMER_REAL, 1, 1)
        work: Any = None
        while True:
            new_work, items = pickle.loads(_read(requests))
            work = new_work or work
            _write(replies, pickle.dumps(work(items), pickle.HIGHEST_PROTOCOL))
    finally:
        os._exit(0)


def _write(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _read(pipe: IO[bytes]) -> bytes:
    header = pipe.read(8)
    message = pipe.read(size := int.from_bytes(header))
    if len(header) < 8 or len(message) < size:
        raise EOFError
    return message


if __name__ == "__main__":
    # As in the command: a batch would set off searches for cycles, and there are none.
    gc.set_threshold(50_000)
    _replies, sys.stdout = sys.stdout.buffer, sys.stderr
    _serve(sys.stdin.buffer, _replies, int(sys.argv[1]))
