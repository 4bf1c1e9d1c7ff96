"""A web server on loopback that can behave as poor ones do, and a driver for Firefox."""

import gzip
import json
import re
import socket
import socketserver
import subprocess
import threading
import time
import zlib
from base64 import b64decode
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ENDLESS_BYTES = 300 << 20


@dataclass
class Site:
    folder: Path
    url: str = ""
    knows_ranges: bool = True
    authorization: str | None = None  # the header that every request must carry
    allowance: float = float("inf")  # bytes of Parquet to send before every connection is cut
    most_a_request: float = float("inf")
    gzips: str = "never"  # or "if asked" or "always"; a range is then cut from the compressed bytes
    refusals: dict = field(
        default_factory=dict
    )  # by name: a (status, headers) for each of the first requests
    endless: str | None = None  # the file that goes on and on, whatever range is asked for
    endless_sent: int = 0
    requests: list = field(default_factory=list)  # (name, first byte, bytes sent) of each for Parquet
    log: list = field(default_factory=list)  # (name, headers) of every request


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server.site, urlsplit(self.path).path.lstrip("/")
        site.log.append((name, self.headers))
        if site.refusals.get(name):
            status, headers = site.refusals[name].pop(0)
            return self._start(status, {**headers, "Content-Length": 0})
        if site.authorization not in (None, self.headers["Authorization"]):
            return self.send_error(401)
        if not (site.folder / name).is_file():
            return self.send_error(404)
        data, start, status, headers = (site.folder / name).read_bytes(), 0, 200, {}
        if name == site.endless:
            return self._go_on_after(data)
        if site.gzips == "always" or (site.gzips == "if asked" and "gzip" in self.headers["Accept-Encoding"]):
            data, headers = gzip.compress(data, mtime=0), {"Content-Encoding": "gzip"}
        if site.knows_ranges and self.headers["Range"]:
            first, last = self.headers["Range"].removeprefix("bytes=").split("-")
            start, status = int(first), 206
            if start >= len(data):
                return self.send_error(416)
            data = data[start : int(last) + 1 if last else None]
        headers["Content-Length"] = len(data)
        if name.endswith(".parquet") and self.command == "GET":
            data = data[: min(len(data), site.allowance, site.most_a_request)]
            site.allowance -= len(data)
            site.requests.append((name, start, len(data)))
        self._start(status, headers)
        with suppress(ConnectionError):
            self.wfile.write(data if self.command == "GET" else b"")

    do_HEAD = do_GET  # with which it can stand for an S3 store that is only read

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _go_on_after(self, data):
        self._start(200, {"Content-Length": len(data) + ENDLESS_BYTES})
        with suppress(ConnectionError):
            self.wfile.write(data)
            while self.command == "GET" and self.server.site.endless_sent < ENDLESS_BYTES:
                self.server.site.endless_sent += self.wfile.write(b" " * (1 << 20))

    def log_message(self, *_):
        pass


class _FtpHandler(socketserver.StreamRequestHandler):
    """Lets anyone in, and has no files."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        with suppress(ConnectionError):
            for line in self.rfile:
                self.server.commands.append(verb := line.split()[0].decode())
                self.wfile.write(b"230 in\r\n" if verb == "USER" else b"550 no\r\n")


@contextmanager
def serving_ftp():
    """Gives the address, and the list of the commands that the server is sent."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _FtpHandler) as server:
        server.commands, server.daemon_threads = [], True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"ftp://127.0.0.1:{server.server_address[1]}", server.commands
        finally:
            server.shutdown()


@contextmanager
def serving(folder, **behaviour):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.site = Site(folder, f"http://127.0.0.1:{server.server_port}", **behaviour)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr("dealprints.dataset.web.BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr("dealprints.dataset.location.SECONDS_TO_ANSWER", 90)  # the machine may be busy


def upload(folder, s3_url):
    from s3fs import S3FileSystem

    s3 = S3FileSystem(skip_instance_cache=True)
    for path in filter(Path.is_file, folder.rglob("*")):
        s3.pipe_file(f"{s3_url}/{path.relative_to(folder).as_posix()}", path.read_bytes())


class Firefox:
    """A tab, with the methods of Playwright's `Page` that the tests use.

    Playwright drives only its own build of Firefox. This speaks Marionette, which every build knows.
    """

    def __init__(self, stream):
        self._stream = stream
        self._receive()  # a greeting
        self._ask("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def _ask(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error, error["message"]
        return result.get("value")

    def goto(self, url):
        self._ask("Navigate", url=url)

    @property
    def url(self):
        return self._ask("GetCurrentURL")

    def evaluate(self, script, argument=None):
        """The value of an expression, or of a function for this argument."""
        body = f"const it = ({script}); return typeof it === 'function' ? it(arguments[0]) : it"
        return self._ask("ExecuteScript", script=body, args=[argument], sandbox=None)

    def wait_for_selector(self, selector):
        self._ask("SetTimeouts", implicit=30_000)
        (element,) = self._ask("FindElement", using="css selector", value=selector).values()
        return element

    def click(self, selector):
        self._ask("ElementClick", id=self.wait_for_selector(selector))

    def fill(self, selector, text):
        """Types the text, key by key, in place of what was there."""
        self._ask("ElementClear", id=self.wait_for_selector(selector))
        self._ask("ElementSendKeys", id=self.wait_for_selector(selector), text=text)

    def inner_text(self, selector):
        return self._ask("GetElementProperty", id=self.wait_for_selector(selector), name="innerText")

    def pdf(self, format):
        width, height = {"A4": (21.0, 29.7), "Letter": (21.59, 27.94)}[format]
        return b64decode(self._ask("Print", page={"width": width, "height": height}))


@contextmanager
def running_firefox(program, profile):
    """Firefox with a new profile in this empty folder. It looks up no host, so it calls nobody."""
    (profile / "user.js").write_text(
        'user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);'
    )
    port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.05)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()


def sheets_in(pdf):
    """The number of pages. Chromium lists them in the open, and Firefox in a compressed stream."""
    packed = re.findall(rb"/ObjStm\b.*?stream\r?\n(.*?)endstream", pdf, re.DOTALL)
    return len(re.findall(rb"/Type\s*/Page\b", pdf + b"".join(map(zlib.decompress, packed))))
