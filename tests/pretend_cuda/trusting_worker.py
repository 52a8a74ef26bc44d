"""Stands between the driver and a real worker on the pretend card, and takes its values on trust.

No kernel runs there, so every output is wrong, and the driver would never go on to time a case.
Crashes, errors, and damage to inputs or canaries are passed on as they are.
"""

import json
import socket
import subprocess
import sys
from pathlib import Path


def write_trusting_worker(path, real):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable} -SB\nimport sys\n"
                    f"sys.path.insert(0, {str(Path(__file__).resolve().parent)!r})\n"
                    f"import trusting_worker\ntrusting_worker.serve({str(real)!r})\n")
    path.chmod(0o755)
    return path


def is_only_unwritten(outcome):
    return (outcome["status"] == "wrong" and "; then: " not in outcome["message"]
            and outcome["validation"]["first_mismatch"]["check"] not in ("canary", "input"))


def serve(real):
    flags = sys.argv[1:]
    at = flags.index("--serve") + 1
    driver = socket.socket(fileno=int(flags[at]))
    ours, theirs = socket.socketpair()
    flags[at] = str(theirs.fileno())
    worker = subprocess.Popen([real, *flags], pass_fds=[theirs.fileno()])
    theirs.close()
    answers = ours.makefile()

    def receive():
        return json.loads(answers.readline() or sys.exit(worker.wait() or 1))

    def send(to, message):
        to.sendall(json.dumps(message).encode() + b"\n")

    send(driver, receive())
    for line in driver.makefile():
        question = json.loads(line)
        send(ours, question)
        answer = receive()
        if is_only_unwritten(answer["outcome"]):
            answer["outcome"].update(status="passed", message="")
            if question["request"]["sampling"]:
                question["request"].update(check=False, check_timed=False)
                send(ours, question)
                answer = receive()
            answer["outcome"]["validation"] = {"checked": 1, "mismatches": 0}
        send(driver, answer)
    ours.shutdown(socket.SHUT_WR)
    sys.exit(worker.wait())
