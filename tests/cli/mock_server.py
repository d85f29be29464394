"""HTTP servers on loopback that can misbehave, and stand-ins for Cesium ion and Google's tiles."""

import contextlib
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Optional
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut: bool = False  # The connection closes after half of the body.


@dataclass
class Request:
    path: str
    query: dict
    headers: Any
    port: int  # The client's, which tells connections apart.
    repeat: int  # How often this path was asked for before.
    reply: Optional[Reply] = None

    def __str__(self):
        return f"{self.path} {self.query} {self.headers}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        with server.lock:
            path = unquote(url.path[1:])
            request = Request(path, dict(parse_qsl(url.query)), self.headers,
                              self.client_address[1], len(server.asked(path)))
            server.requests.append(request)
        reply = request.reply = server.rule(request) or server.answer(request)
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            for line in value if isinstance(value, list) else [value]:
                self.send_header(name, line)
        self.end_headers()
        self.wfile.write(reply.body[:len(reply.body) // 2] if reply.cut else reply.body)
        self.close_connection = reply.cut

    do_CONNECT = do_GET

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """Serves the files under `folder`, unless `rule` returns a Reply of its own for a Request."""

    request_queue_size = 256

    def __init__(self, folder=".", rule=lambda request: None, headers=None, ranges=True):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.rule, self.ranges = Path(folder).resolve(), rule, ranges
        self.headers = headers or {}
        self.requests, self.lock, self.closed = [], threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def asked(self, ending=""):
        return [request for request in self.requests if request.path.endswith(ending)]

    def hang(self):
        self.closed.wait()
        return Reply(500)

    def answer(self, request):
        file = (self.folder / request.path).resolve()
        if not (file.is_file() and file.is_relative_to(self.folder)):
            return Reply(404)
        body = file.read_bytes()
        headers = {"ETag": f'"{hashlib.sha1(body).hexdigest()}"', **self.headers}
        if request.headers["If-None-Match"] == headers["ETag"]:
            return Reply(304, b"", headers)
        span = re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers["Range"] or "")
        if not (span and self.ranges):
            return Reply(200, body, headers)
        first, last = int(span[1]), min(int(span[2]), len(body) - 1)
        return Reply(206, body[first:last + 1],
                     {**headers, "Content-Range": f"bytes {first}-{last}/{len(body)}"})


class Pass:
    """A credential that the server replaces once, after `uses` requests."""

    def __init__(self, uses):
        self.left, self.lock = uses, threading.Lock()

    def __str__(self):
        return f"SECRET.pass.{'old' if self.left > 0 else 'new'}"

    def accepts(self, given):
        with self.lock:
            valid = given == str(self)
            self.left -= valid
            return valid


class Ion(Server):
    """Its asset 7 is `folder`'s tileset.json, on a second server, unless `asset` says otherwise."""

    TOKEN = "SECRET.account.token"

    def __init__(self, folder=".", uses=-1, **asset):
        super().__init__()
        self.asset, self.access = asset, Pass(uses)
        self.tiles = Server(folder, self.check_bearer, {"Cache-Control": "max-age=3600"})

    def close(self):
        self.tiles.close()
        super().close()

    def check_bearer(self, request):
        given = (request.headers["Authorization"] or "").removeprefix("Bearer ")
        return None if self.access.accepts(given) else Reply(401)

    def answer(self, request):
        if request.query.get("access_token") != self.TOKEN:
            return Reply(401)
        if request.path != "v1/assets/7/endpoint":
            return Reply(404)
        asset = {"type": "3DTILES", "url": f"{self.tiles.url}/tileset.json",
                 "accessToken": str(self.access), **self.asset}
        return Reply(200, json.dumps(asset).encode(), {"Cache-Control": "max-age=3600"})


class Google(Server):
    """Every request needs the key, and all but the root's need the session that the root gives."""

    KEY, ROOT = "SECRET.google.key", "v1/3dtiles/root.json"

    def __init__(self, folder=".", uses=-1):
        super().__init__(folder, headers={"Cache-Control": "private, max-age=14400"})
        self.session, self.root = Pass(uses), f"{self.url}/{self.ROOT}?key={self.KEY}"

    def answer(self, request):
        if request.query.get("key") != self.KEY:
            return Reply(400)
        if request.path != self.ROOT:
            valid = self.session.accepts(request.query.get("session"))
            return super().answer(request) if valid else Reply(403)
        text = re.sub(r'"uri": "([^"]*)"', rf'"uri": "/\1?session={self.session}"',
                      (self.folder / "tileset.json").read_text())
        return Reply(200, text.encode(), self.headers)
