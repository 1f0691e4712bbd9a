"""More processes on one socket. They answer what needs no state, and hand all else to the first process.

So web tables, players' memories and the operator's own bots each exist once, however many workers there are.
"""

import asyncio
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import HTTPException, Request, Response

from commonground.envs.core.errors import InputError

Forward = Callable[[Request], Awaitable[Response]]
# Each connection has its own, and the server that the client reached adds a date.
_NOT_PASSED_ON = (b"connection", b"content-length", b"date", b"expect", b"transfer-encoding", b"upgrade")


@contextmanager
def more_workers(count: int, work: Callable[[Forward], None]) -> Iterator[list[socket.socket]]:
    """Forks processes that each run `work`, and gives the sockets on which this one must answer them."""
    if count == 0:
        yield []
        return
    if "fork" not in multiprocessing.get_all_start_methods():
        raise InputError("--workers needs Linux, macOS or WSL.")
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as private:
        try:
            private.bind(path := str(Path(folder, "serve")))
        except OSError as error:
            raise InputError(f"--workers cannot make a socket in {folder}: {error}.") from None
        private.listen()
        fork = multiprocessing.get_context("fork").Process
        workers = [fork(target=_work, args=(work, private, path), daemon=True) for _ in range(count)]
        for worker in workers:
            worker.start()
        before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So as to tidy up.
        try:
            yield [private]
        finally:
            signal.signal(signal.SIGTERM, before)
            for worker in workers:
                worker.terminate()


def _work(work: Callable[[Forward], None], private: socket.socket, path: str) -> None:
    private.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the first reports it.
    threading.Thread(target=_end_with_the_first, daemon=True).start()
    work(partial(_forward, path))


def _end_with_the_first() -> None:
    """Even if that is killed outright, or the port would stay taken."""
    if first := multiprocessing.parent_process():
        first.join()
        os._exit(0)


async def _forward(path: str, request: Request) -> Response:
    body, scope = await request.body(), request.scope
    target = b"?".join(filter(None, (scope["raw_path"], scope["query_string"])))
    lines = [b"%b %b HTTP/1.0" % (request.method.encode(), target), b"content-length: %d" % len(body)]
    lines += [b"%b: %b" % header for header in scope["headers"] if header[0] not in _NOT_PASSED_ON]
    try:
        reader, writer = await asyncio.open_unix_connection(path)
        with closing(writer):
            writer.write(b"\r\n".join([*lines, b"", body]))
            status, *headers = (await reader.readuntil(b"\r\n\r\n")).strip().split(b"\r\n")
            response = Response(await reader.read(), int(status.split()[1]))
    except (OSError, EOFError):
        raise HTTPException(503, "The server is stopping.") from None
    pairs = ((name, value) for name, _, value in (header.partition(b": ") for header in headers))
    response.raw_headers += [pair for pair in pairs if pair[0].lower() not in _NOT_PASSED_ON]
    return response
