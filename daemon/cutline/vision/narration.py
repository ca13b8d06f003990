"""What SmolVLM says of an image. Nothing here is checked yet."""

import re
from collections.abc import Iterator

from cutline.records import ImageType
from cutline.runtime import store
from cutline.runtime.generation import Generator, Memory
from cutline.vision.exposure import Exposure

_REQUEST = "Describe this image in one sentence."
# Given these words, the model goes straight to the subject. On other types it makes things up.
OPENINGS: dict[ImageType, str] = {"photo": " A photo of", "illustration": " A picture of"}
_LONGEST_SENTENCE, _LONGEST_ANSWER = 32, 64
# The model may run on into a second clause, or make "a photo" the subject of one.
_DRAFT_END = re.compile(
    r"\.$|,? (?:and |where )?(?:he|she|it|they|there|which) (?:is|are|has|says)\b"
    r"| (?:is|are) (?:being )?(?:taken|clicked|shown|displayed)\b| shows\b"
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)")


class Narrator:
    def __init__(self) -> None:
        self._generator = Generator(store.ensure("smolvlm"))

    def drafts(self, exposure: Exposure, image_type: ImageType) -> Iterator[str]:
        """One sentence as it grows. It ends with a full stop unless it ran too long."""
        memory, opening = self._memory(exposure), OPENINGS[image_type]
        for draft in self._generator.reply(memory, _REQUEST, opening, _LONGEST_SENTENCE):
            if end := _DRAFT_END.search(draft):
                yield f"{draft[: end.start()]}."
                return
            yield draft

    def answer(self, exposure: Exposure, question: str) -> str:
        *_, reply = (
            "",
            *self._generator.reply(self._memory(exposure), question, "", _LONGEST_ANSWER),
        )
        whole = max((end.end() for end in _SENTENCE_END.finditer(reply)), default=len(reply))
        return " ".join(reply[:whole].split())

    def _memory(self, exposure: Exposure) -> Memory:
        seen = exposure.impressions
        seen.memory = seen.memory or self._generator.read(exposure.detailed)
        return seen.memory
