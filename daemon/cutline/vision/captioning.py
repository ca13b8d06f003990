"""What the vision-language model says of an image. Nothing here is checked yet."""

import re
from collections.abc import Iterator

from cutline.records import ImageType
from cutline.vision.analysis import ImageAnalysis

_PROMPT = "Describe this image in one sentence."
_LONGEST_SENTENCE, _LONGEST_ANSWER = 32, 64
# The model may run on into a second clause, or make "a photo" the subject of one.
_DRAFT_END = re.compile(
    r"\.$|,? (?:and |where )?(?:he|she|it|they|there|which) (?:is|are|has|says)\b"
    r"| (?:is|are) (?:being )?(?:taken|clicked|shown|displayed)\b| shows\b"
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)")


def drafts(image: ImageAnalysis, image_type: ImageType) -> Iterator[str]:
    """One sentence as it grows. It ends with a full stop unless it ran too long."""
    # Given these words, the model goes straight to the subject.
    prefix = " A photo of" if image_type == "photo" else " A picture of"
    for draft in image.generate(_PROMPT, prefix, _LONGEST_SENTENCE):
        if end := _DRAFT_END.search(draft):
            yield f"{draft[: end.start()]}."
            return
        yield draft


def answer(image: ImageAnalysis, question: str) -> str:
    *_, reply = "", *image.generate(question, "", _LONGEST_ANSWER)
    whole = max((end.end() for end in _SENTENCE_END.finditer(reply)), default=len(reply))
    return " ".join(reply[:whole].split())
