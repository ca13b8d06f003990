"""The daemon that the extension talks to."""

HOST = "127.0.0.1"
DEFAULT_PORT = 28854
