"""Taking noun phrases out of a sentence, so that what is left is still a sentence."""

import re
from itertools import dropwhile

from cutline.language.phrases import Phrase
from cutline.language.tagging import Word

_CONNECTIVES = ("and", "comma")
_OBJECT_PRONOUNS = ("it", "him", "her", "them")
_DANGLING = ("and", "comma", "preposition", "determiner", "auxiliary", "adverb", "stop", "pronoun")


def without(words: list[Word], phrases: list[Phrase], unwanted: set[Phrase]) -> str:
    """The text without some of its phrases, and without what was said of them."""
    kept: list[Word] = []
    # What led into the phrase that was taken out, for as long as the text goes on about it.
    lost: list[Word] | None = None
    position, follows_loss = 0, False
    for phrase in phrases:
        link, position = words[position : phrase.span.start], phrase.span.stop
        if lost is not None:
            acts = position < len(words) and words[position].part in ("verb", "auxiliary")
            resumed = _resumed(link, lost, follows_loss and not acts) if kept else _start(link)
            follows_loss = False
            if resumed is None:
                continue
            link = resumed
        lost, follows_loss = (link, True) if phrase in unwanted else (None, False)
        if lost is None:
            kept += link + words[phrase.span.start : position]
        elif kept and [word.part for word in link] == ["verb", "preposition"]:
            # "Sitting on a bench" becomes "sitting".
            kept, lost = kept + link[:-1], link[-1:]
    return _joined(kept + (words[position:] if lost is None else []))


def _start(link: list[Word]) -> list[Word] | None:
    """With the subject gone, a sentence can start at what it came with, but not at what it did."""
    is_plain = all(word.part in _CONNECTIVES or word.text in ("with", "of") for word in link)
    return [] if is_plain else None


def _resumed(link: list[Word], lost: list[Word], may_take_over: bool) -> list[Word] | None:
    """The words that lead into a phrase after a cut, or None if it hangs on what was cut."""
    rest = list(dropwhile(lambda word: word.part in _CONNECTIVES, link))
    if not link or rest == link:
        is_aside = [word.text for word in link] == ["with"] and _is_place(lost)
        return link if is_aside else None
    if rest:
        if not (rest[0].form == "VBG" or rest[0].text == "with"):
            return None
        return link if _is_place(lost) or not lost or lost[0].part in _CONNECTIVES else rest
    # "With a sink and a table" becomes "with a table".
    leads_list = bool(lost) and lost[-1].text in ("with", "wearing")
    return lost if may_take_over and leads_list else link


def _is_place(link: list[Word]) -> bool:
    return len(link) == 1 and link[0].part == "preposition" and link[0].text != "with"


def _joined(words: list[Word]) -> str:
    while words and words[-1].part in _DANGLING and words[-1].text not in _OBJECT_PRONOUNS:
        words = words[:-1]
    # A list that has lost its last item needs its "and" again.
    parts, texts = [word.part for word in words], [word.text for word in words]
    if "comma" in parts:
        last = len(parts) - 1 - parts[::-1].index("comma")
        is_last_item = {"and", "verb", "auxiliary"}.isdisjoint(parts[last:])
        if is_last_item and parts[last + 1] in ("determiner", "noun"):
            texts[last] = "and"
    return re.sub(r" (?=[,.;]|'s\b)", "", " ".join(texts))
