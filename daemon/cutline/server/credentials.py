"""The token that every request needs, and the proof that a daemon holds it."""

import hmac
import os
import secrets

from filelock import FileLock

from cutline import folders


def token() -> str:
    """The user's token, made on first use in a file that only they can read."""
    path = folders.home() / "token"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.read_text("utf-8").strip():
            path.unlink(missing_ok=True)
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                file.write(secrets.token_hex(32))
    return path.read_text("utf-8").strip()


def proof(secret: str, port: int, nonce: str) -> str:
    """What a client checks before it sends its token, or a page, to whatever holds a port.

    The port is part of it, so that an impostor cannot pass the question on to the real daemon.
    """
    message = f"{port}:{nonce}".encode(errors="replace")
    return hmac.new(secret.encode(), message, "sha256").hexdigest()


def pairing_code(port: int) -> str:
    return f"{port}-{token()}"
