"""What the user's own model writes, as it grows, without the names that it has only guessed."""

import re
from collections.abc import Iterator

from cutline.engine import Engine
from cutline.errors import UsageError
from cutline.fusion.verification import Verifier
from cutline.fusion.written import Written
from cutline.language import words
from cutline.model_server import client
from cutline.model_server.client import ModelServer, ServerError
from cutline.render.locale import say

# Not after an initial, "Dr." or "Mr.".
_BETWEEN_SENTENCES = re.compile(
    r'(?:(?<=[.!?])|(?<=[.!?]["”]))(?<!\b[A-Z]\.)(?<![DM]r\.) (?=[A-Z])'
)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ]\w*")


def chosen_server(engine: Engine) -> tuple[ModelServer | None, str | None]:
    """The user's server, or the notice that says why the setting is not followed."""
    try:
        return engine.model_server(), None
    except UsageError as error:
        return None, say("server_unused", cause=error)


def failure_notice(error: ServerError, server: ModelServer) -> str:
    place = server.choice.used.host or say("this_computer")
    return say("server_failed", model=server.choice.model, place=place, cause=error)


def description(server: ModelServer, verifier: Verifier) -> Iterator[tuple[str, str | None, bool]]:
    """The sentence, the details, and whether they are whole. Raises ServerError."""
    written, language, reply = verifier.written, verifier.language, ""
    for reply in _reply(server, verifier, client.DESCRIBE):
        yield _so_far(_BETWEEN_SENTENCES.split(reply)[0], written), None, False
    first, *rest = _BETWEEN_SENTENCES.split(reply)
    if written.lacks_a_name(language, first):
        raise ServerError("named someone whom the page does not name")
    kept = (text for text in rest if _is_whole(text) and not written.lacks_a_name(language, text))
    yield first if _is_whole(first) else f"{first}.", " ".join(kept) or None, True


def answer(server: ModelServer, verifier: Verifier, question: str) -> Iterator[tuple[str, bool]]:
    """With whether it is whole. Raises ServerError."""
    written, reply = Written(question, verifier.on_page, *verifier.lines), ""
    for reply in _reply(server, verifier, client.ANSWER.format(question=question)):
        yield _so_far(reply, written), False
    yield say("no_names") if written.lacks_a_name(verifier.language, reply) else reply, True


def _reply(server: ModelServer, verifier: Verifier, task: str) -> Iterator[str]:
    data = {"caption": verifier.on_page, "text_in_image": "\n".join(verifier.lines)}
    return server.reply(verifier.image.detailed, task, data)


def _so_far(text: str, written: Written) -> str:
    """Up to a word that may yet turn out to be a name, or to go on."""
    text = text.rpartition(" ")[0]
    for word in _CAPITALISED.finditer(text):
        if not (written.has(word[0]) or word[0].lower() in words.OPENERS):
            text = text[: word.start()].rstrip()
            break
    return text and f"{text}…"


def _is_whole(sentence: str) -> bool:
    return sentence.rstrip('"”').endswith((".", "!", "?"))
