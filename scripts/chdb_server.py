"""Serves ClickHouse's engine, as chdb embeds it, over the part of ClickHouse's HTTP interface that tests use.

Usage: chdb_server.py PORT FOLDER USER:PASSWORD
"""

import base64
import re
import sys
import tempfile
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb.session import Session  # type: ignore[import-not-found]

AUTHENTICATION_FAILED = "Code: 516. DB::Exception: Authentication failed."


def quoted(text: str, mark: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


class Engine:
    """Runs one request at a time, each with its own database and settings."""

    def __init__(self, folder: str) -> None:
        self.session = Session(folder)
        self.lock = threading.Lock()
        self.options: dict[str, str] = {}

    def run(self, options: dict[str, str], body: bytes) -> bytes:
        statement = options.pop("query", None)
        options.pop("wait_end_of_query", None)  # answers are always whole
        with self.lock:
            self.configure(options)
            if statement is None:
                return self.query(body.decode())
            insert, _, data_format = statement.rpartition(" FORMAT ")
            with tempfile.NamedTemporaryFile(buffering=0) as data:
                data.write(body)
                return self.query(f"{insert} FROM INFILE '{data.name}' FORMAT {data_format}")

    def configure(self, options: dict[str, str]) -> None:
        for name in self.options.keys() - options.keys():
            self.query(f"SET {quoted(name, '`')} = DEFAULT")
            del self.options[name]
        for name, value in options.items() - self.options.items():
            if name == "database":
                self.query("USE " + quoted(value, "`"))
            else:
                self.query(f"SET {quoted(name, '`')} = " + quoted(value, "'"))
                self.options[name] = value

    def query(self, statement: str) -> bytes:
        result = self.session.query(statement, "TabSeparated")
        return bytes(result.bytes()) if result else b""


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, folder: str, login: str) -> None:
        self.engine = Engine(folder)
        self.authorization = "Basic " + base64.b64encode(login.encode()).decode()
        super().__init__(("127.0.0.1", port), Handler)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            self.close_connection = True
        elif self.headers.get("Authorization") != self.server.authorization:
            self.answer(HTTPStatus.FORBIDDEN, AUTHENTICATION_FAILED.encode())
        else:
            try:
                output = self.server.engine.run(dict(parse_qsl(urlsplit(self.path).query)), body)
            except RuntimeError as error:
                self.answer(HTTPStatus.INTERNAL_SERVER_ERROR, str(error).encode())
            else:
                self.answer(HTTPStatus.OK, output)

    def answer(self, status: HTTPStatus, body: bytes) -> None:
        self.send_response_only(status)
        if status != HTTPStatus.OK and (code := re.search(rb"Code: (\d+)", body)):
            self.send_header("X-ClickHouse-Exception-Code", code[1].decode())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    Server(int(sys.argv[1]), sys.argv[2], sys.argv[3]).serve_forever()
