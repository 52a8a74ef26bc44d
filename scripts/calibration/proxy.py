"""Stands in for a worker, and gives one case more elements than its id says: real extra work.

Usage: proxy.py WORKER CASE_ID FACTOR [the worker's own arguments]
"""

import json
import os
import select
import socket
import sys


def enlarged(line: bytes, case_id: str, factor: float) -> bytes:
    """The request, with a longer first extent if it is for the chosen case."""
    message = json.loads(line)
    case = message["request"]["case"]
    if case["id"] == case_id:
        case["shape"][0] = round(case["shape"][0] * factor)
    return json.dumps(message).encode() + b"\n"


def relay(driver: socket.socket, worker: socket.socket, case_id: str, factor: float) -> None:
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
        *lines, pending = (pending + data).split(b"\n")
        for line in lines:
            worker.sendall(enlarged(line, case_id, factor))


def main(program: str, case_id: str, factor: str, *arguments: str) -> None:
    descriptor = int(arguments[arguments.index("--serve") + 1])
    near_end, far_end = socket.socketpair()
    # The real worker takes over this process, so that it is the one that the driver waits for.
    if os.fork() != 0:
        os.dup2(far_end.fileno(), descriptor)
        os.execv(program, [program, *arguments])
    far_end.close()
    relay(socket.socket(fileno=descriptor), near_end, case_id, float(factor))


if __name__ == "__main__":
    main(*sys.argv[1:])
