"""The server and the model that the user has chosen with `cutline describer`."""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from cutline import folders
from cutline.errors import UsageError
from cutline.records import UsedDescriber


class Choice(msgspec.Struct, frozen=True):
    url: str
    model: str
    timeout: float = 60
    allowed_host: str | None = None

    def check(self) -> None:
        """Raises UsageError unless images may be sent there."""
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        # Libraries disagree about the host of an address with a login or a backslash.
        if not is_valid or any(sign in self.url for sign in "@\\?#"):
            raise UsageError("the address must be like http://127.0.0.1:11434, without a login")
        if not self.model.strip():
            raise UsageError("name the server's model with --model")
        if (host := self.used.host) and host != (self.allowed_host or "").lower():
            raise UsageError(
                f"{host} is another computer. To send it the images that are described, "
                f"with their captions and text, add --send-images-to {host}"
            )

    @property
    def used(self) -> UsedDescriber:
        host = urlsplit(self.url).hostname or ""
        return UsedDescriber(self.model, None if _is_loopback(host) else host)

    @property
    def endpoint(self) -> str:
        base = self.url.rstrip("/").removesuffix("/chat/completions")
        return f"{base}{'' if urlsplit(base).path else '/v1'}/chat/completions"


def chosen() -> Choice | None:
    """Raises UsageError if the file has been spoilt."""
    if not _path().exists():
        return None
    try:
        choice = msgspec.json.decode(_path().read_bytes(), type=Choice)
    except msgspec.DecodeError as error:
        raise UsageError(f"{_path().name} cannot be read; run `cutline describer` anew") from error
    choice.check()
    return choice


def choose(choice: Choice | None) -> None:
    if choice is None:
        _path().unlink(missing_ok=True)
        return
    choice.check()
    # Moved into place, since a daemon may read it at any moment.
    (draft := _path().with_suffix(".new")).write_bytes(msgspec.json.encode(choice))
    draft.replace(_path())


def _path() -> Path:
    return folders.home() / "describer.json"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
