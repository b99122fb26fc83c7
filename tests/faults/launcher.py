"""Runs command lines as processes of their own, with a fault. Requests and replies are lines of JSON.

Each is forked from this process, which imports whatever the earlier ones did. So a run is nearly all work.
A step is any call that opens a file for writing, changes a folder, or opens a database or a connection.
"""

import gc
import json
import os
import resource
import signal
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil

from lexent.cli.main import main

STEPS = {"os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "socket.connect", "sqlite3.connect"}
NOBODY = 65534
PATIENCE = 120


def be_the_command(request, report):
    os.setsid()
    os.chdir(request["cwd"])
    os.environ.update(request["env"])
    tempfile.tempdir = None
    os.dup2(os.open("replies.txt", os.O_RDONLY), 0)
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(PATIENCE)
    exec(request["prelude"], {})
    if request.get("stdout") == "closed":
        os.dup2((pipe := os.pipe())[1], 1)
        os.close(pipe[0])
    elif "stdout" in request:
        os.dup2(os.open(request["stdout"], os.O_WRONLY), 1)
    if request.get("unprivileged") and not os.geteuid():
        os.setuid(NOBODY)
    limits, steps = resource.getrlimit(resource.RLIMIT_FSIZE), []
    resource.setrlimit(resource.RLIMIT_FSIZE, (request.get("file_size", limits[0]), limits[1]))

    def watch(event, arguments):
        if event in STEPS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            steps.append(time.monotonic())
            if len(steps) - 1 == request.get("step"):
                os.kill(os.getpid(), signal.SIGSTOP)

    sys.addaudithook(watch)
    try:
        main(request["arguments"])
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        request.pop("step", None)
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        os.write(report, json.dumps([[*steps, time.monotonic()], list(sys.modules)]).encode())


def wait(pid, request):
    """Send the signal `delay` seconds into the step at which the command stops itself."""
    if os.WIFSTOPPED(status := os.waitpid(pid, os.WUNTRACED)[1]):
        if request["delay"]:
            os.kill(pid, signal.SIGCONT)
            time.sleep(request["delay"])
        # Ctrl-C reaches the workers too. The other signals leave them to notice.
        (os.killpg if request["signal"] == signal.SIGINT else os.kill)(pid, request["signal"])
        os.kill(pid, signal.SIGCONT)
        status = os.waitpid(pid, 0)[1]
    return os.waitstatus_to_exitcode(status)


def orphans(session):
    """The processes that the command started and that do not end by themselves. They are then killed."""

    def lives(pid):
        with suppress(ProcessLookupError, psutil.Error):
            return os.getsid(pid) == session and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + PATIENCE / 4
    while (left := list(filter(lives, psutil.pids()))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for pid in left:
        os.kill(pid, signal.SIGKILL)
    return left


def run(request, report):
    pipes = {1: os.pipe(), 2: os.pipe()}
    gc.freeze()
    if not (pid := os.fork()):
        for number, (_, end) in pipes.items():
            os.dup2(end, number)
        be_the_command(request, os.open(report, os.O_WRONLY))
    reply = {"code": wait(pid, request), "orphans": orphans(pid)}
    for name, (start, end) in zip(("out", "err"), pipes.values(), strict=True):
        os.close(end)
        with os.fdopen(start, errors="replace") as stream:
            reply[name] = stream.read()
    reply["steps"], modules = [], []
    with suppress(ValueError):
        reply["steps"], modules = json.loads(report.read_text())
    for module in modules:
        if module not in sys.modules:
            with suppress(ImportError):
                import_module(module)
    return reply


if __name__ == "__main__":
    for line in os.fdopen(os.dup(0)):
        (report := Path(sys.argv[1])).write_text("")
        print(json.dumps(run(json.loads(line), report)), flush=True)
