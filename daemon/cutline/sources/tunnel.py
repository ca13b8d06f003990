"""The way out for a headless tab: a SOCKS 5 proxy that asks the guard at each connection.

A request handler in the browser would see neither redirects nor the address behind a name.
"""

import base64
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from urllib.parse import SplitResult, unquote

from cutline.sources.guard import AddressGuard, addresses_of

# The messages of RFC 1928. Chromium always gives the host by name, even a numeric one.
_NO_AUTHENTICATION, _CONNECT_BY_NAME = b"\x05\x00", b"\x05\x01\x00\x03"
_GRANTED, _REFUSED = (bytes([5, code, 0, 1, 0, 0, 0, 0, 0, 0]) for code in (0, 2))
_CONNECTING_SECONDS = 15


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    guard: AddressGuard


class _Tunnel(socketserver.StreamRequestHandler):
    server: _Server

    def handle(self) -> None:
        with suppress(OSError, ValueError, IndexError, HTTPException):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(_NO_AUTHENTICATION)
            if self.rfile.read(4) != _CONNECT_BY_NAME:
                return
            host = self.rfile.read(self.rfile.read(1)[0]).decode()
            remote = _connect(self.server.guard, host, int.from_bytes(self.rfile.read(2)))
            self.wfile.write(_GRANTED if remote else _REFUSED)
            if remote:
                with remote:
                    remote.settimeout(None)
                    back = threading.Thread(target=_relay, args=(remote, self.request), daemon=True)
                    back.start()
                    _relay(self.request, remote)
                    back.join()


def _connect(guard: AddressGuard, host: str, port: int) -> socket.socket | None:
    if proxy := guard.proxy_for("http" if port == 80 else "https", host):
        return _connect_through(proxy, host, port)
    for address in filter(guard.allows, addresses_of(host)):
        with suppress(OSError):
            return socket.create_connection((address, port), _CONNECTING_SECONDS)
    return None


def _connect_through(proxy: SplitResult, host: str, port: int) -> socket.socket | None:
    login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password}").encode()).decode()
    headers = {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {}
    connection = HTTPConnection(proxy.hostname or "", proxy.port, _CONNECTING_SECONDS)
    connection.set_tunnel(host, port, headers)
    connection.connect()
    opened: socket.socket | None = connection.sock
    return opened


def _relay(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


@contextmanager
def guarded_proxy(guard: AddressGuard) -> Iterator[str]:
    """Gives the proxy's URL."""
    with _Server(("127.0.0.1", 0), _Tunnel) as server:
        server.guard = guard
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"socks5://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
