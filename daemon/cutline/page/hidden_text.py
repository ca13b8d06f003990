"""An image's words that the page does not show: alt, title and file name, cleaned."""

import re
from urllib.parse import unquote

from cutline.page.words import any_of

_EMPTY_WORD = re.compile(any_of("files", "empty"), re.I)
_FILE_ENDING = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|bmp|tiff?)\b.*", re.I | re.S)
_TOKEN = re.compile(r"[^\W_]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# Digits on both sides of letters, or a long stretch of hexadecimal, make an id and not a word.
_ID = re.compile(r"\d[a-z]+\d|^(?=.*\d)[0-9a-f]{6,}$", re.I)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_UNSPEAKABLE = re.compile(r"^[b-df-hj-np-tv-xz]+$|[b-df-hj-np-tv-xz]{6}")
_MOST_CHARACTERS = 1000


def file_name(url: str) -> str:
    if url.startswith(("data:", "blob:")):
        return ""
    return url.partition("?")[0].partition("#")[0].rstrip("/").rpartition("/")[2][:200]


def file_name_words(name: str) -> str:
    """ "IMG_0412-redFox-300x200.jpg" gives "red fox"."""
    if "placeholder" in name:
        return ""
    words = []
    for token in _TOKEN.findall(_UUID.sub(" ", _FILE_ENDING.sub("", unquote(name)))):
        parts = _LETTERS.findall(_CAMEL_JOINT.sub(" ", token))
        looks_random = len(parts) > 2 and len(token) / len(parts) < 3.5
        if not looks_random and not _ID.search(token):
            words += [word.lower() for word in parts if _is_word(word)]
    return " ".join(words)


def meaningful(text: str | None) -> str:
    """An alt or title text, or nothing if it is filler such as "image 3" or "DSC_0042.jpg"."""
    text = " ".join((text or "")[:_MOST_CHARACTERS].split())
    if text.startswith(("http://", "https://")):
        return ""
    if _FILE_ENDING.search(text) or (" " not in text and ("_" in text or text.count("-") > 1)):
        return file_name_words(text)
    words = (word[0] for word in _LETTERS.finditer(text))
    if all(_EMPTY_WORD.fullmatch(word) for word in words) or (" " not in text and _ID.search(text)):
        return ""
    return text


def _is_word(word: str) -> bool:
    if len(word) < 2 or _EMPTY_WORD.fullmatch(word):
        return False
    is_initials = word.isupper() and len(word) <= 4
    return is_initials or not _UNSPEAKABLE.search(word.lower())
