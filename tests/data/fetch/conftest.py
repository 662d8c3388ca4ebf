import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from stereoview.data.fetch import client, scope, wind


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        self.server.asked.append(self.path)
        status, body = self.server.service(path, query)
        reply = status, body, {"Content-Length": len(body)}
        faults = self.server.faults
        if faults and faults[0][0] in self.path:
            reply = faults.pop(0)[1](body)
        if reply is None:
            self.rfile.read(1)  # silent until the client hangs up
            return
        self.send_response(reply[0])
        for name, value in reply[2].items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(reply[1])

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """Puts a service on loopback. `faults` queues (part of an address, what to do to its reply)."""
    with ExitStack() as stack:

        def start(service, root=""):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.service, server.asked, server.faults = service, [], []
            server.url = f"http://127.0.0.1:{server.server_port}{root}"
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Each test has a folder and a cache of its own, and no proxy."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(client, "user_folder", lambda kind: tmp_path / kind)
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between tries, recorded and not taken."""
    pauses = []
    monkeypatch.setattr(client, "sleep", pauses.append)
    return pauses


@pytest.fixture
def today(monkeypatch):
    def set_to(date):
        for module in (scope, wind):
            monkeypatch.setattr(module, "now", lambda: pd.Timestamp(date))

    return set_to
