"""What the vision-language model says of an image. Nothing here is checked yet."""

import re

from cutline.vision.analysis import ImageAnalysis

PROMPT = "Provide a short, descriptive caption for this image."
_LONGEST_SENTENCE, _LONGEST_ANSWER, _MOST_TEXT = 36, 48, 300
# What follows the first sentence, or runs on from it, is mostly invented.
_RUNS_ON = (
    r"|\n|,? (?:including|such as|specifically|likely|possibly|probably|perhaps)\b"
    r"|,? (?:and |where )?(?:he|she|it|they|there|which|each)(?: of which)?"
    r" (?:is|are|has|says|shows)\b"
)
_SENTENCE_END = re.compile(rf'(?<![ .][A-Z])[.!?]"?(?=\s){_RUNS_ON}')
_OPENING = re.compile(
    r"^(?:in (?:this|the) \w+,? (?:we|I|you) can see |(?:this is|there (?:is|are)) "
    r"|(?:the|this) (?:image|picture|photo) (?:is|\w+s) )?"
    r"(?:an? (?:image|picture|photo|photograph|illustration) (?:of|showing) )?",
    re.I,
)
_FILLER = re.compile(r" (?:is|are) (?:shown|displayed|depicted|pictured|seen)\b")
_ANSWER_END = re.compile(r"[.!?]\s+\S")


def drafts(image: ImageAnalysis, subject: str | None, lines: list[str]) -> list[str]:
    """Several sentences, without their full stops, from different opening words.

    `subject` is what other evidence says that it shows, and `lines` are a graphic's text.
    """
    if image.type in ("photo", "illustration"):
        opening = "A photo of" if image.type == "photo" else "A picture of"
        led = [f"{opening} {subject}", subject[0].upper() + subject[1:]] if subject else ["This is"]
        prefixes = ["", opening, *led]
    else:
        kind = "picture" if image.type == "text" else image.type
        prefixes = ["", f"A {kind} of", f"A {kind} showing", f"A {kind} with"]
    replies = image.generate(_with_text(PROMPT, lines), prefixes, _LONGEST_SENTENCE, _SENTENCE_END)
    return list(dict.fromkeys(filter(None, map(first_sentence, replies))))


def first_sentence(reply: str) -> str:
    """Empty if it ran too long."""
    if not (end := _SENTENCE_END.search(f"{reply} ")):
        return ""
    text = reply[: end.start()] + '"' * end[0].endswith('"')
    text = _FILLER.sub("", _OPENING.sub("", " ".join(text.split())))
    return text[:1].upper() + text[1:]


def answer(image: ImageAnalysis, question: str, lines: list[str]) -> str:
    """Its first sentence."""
    (reply,) = image.generate(_with_text(question, lines), [""], _LONGEST_ANSWER, _ANSWER_END)
    end = _ANSWER_END.search(reply)
    return " ".join(reply[: end.start() + 1 if end else None].split())


def whether_shown(thing: str, is_singular: bool) -> str:
    return f"{'Is' if is_singular else 'Are'} there {thing} in the image?"


def _with_text(prompt: str, lines: list[str]) -> str:
    """The model sees 512 pixels a side, at which it misreads small print."""
    text = "; ".join(line for line in lines if sum(map(str.isalpha, line)) > 2)[:_MOST_TEXT]
    return f'The text in the image is: "{text}"\n{prompt}' if text else prompt
