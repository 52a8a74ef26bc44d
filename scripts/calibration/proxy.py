"""Stands in for a worker, and gives one case more elements than its id says: real extra work.

Usage: proxy.py WORKER CASE_ID FACTOR [the worker's own arguments]

A job starts it hundreds of times, so it does without `json` and `socket`, which are slow to import.
"""

import _socket
import os
import select
import sys


def enlarged(request: bytes, case_id: str, factor: float) -> bytes:
    """The request, with a longer first extent if it is for the chosen case."""
    if f'"{case_id}"'.encode() not in request:
        return request
    before, key, after = request.partition(b'"shape":[')
    rest = after.lstrip(b"0123456789")
    return b"%s%s%d%s" % (before, key, round(int(after.removesuffix(rest)) * factor), rest)


def relay(driver: _socket.socket, worker: _socket.socket, case_id: str, factor: float) -> None:
    """Passes messages both ways until either end closes. It sleeps while the worker measures."""
    pending = b""
    while True:
        source = select.select([driver, worker], [], [])[0][0]
        data = source.recv(1 << 16)
        if not data:
            return
        if source is worker:
            driver.sendall(data)
            continue
        *requests, pending = (pending + data).split(b"\n")
        for request in requests:
            worker.sendall(enlarged(request, case_id, factor) + b"\n")


def main(program: str, case_id: str, factor: str, *arguments: str) -> None:
    descriptor = int(arguments[arguments.index("--serve") + 1])
    near_end, far_end = _socket.socketpair()
    # The real worker takes over this process, so that it is the one that the driver waits for.
    if os.fork() != 0:
        os.dup2(far_end.fileno(), descriptor)
        os.execv(program, [program, *arguments])
    far_end.close()
    relay(_socket.socket(fileno=descriptor), near_end, case_id, float(factor))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
