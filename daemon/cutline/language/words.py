"""The word lists of `words.toml`."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

MEDIA = frozenset(_LISTS["media"])
AMOUNTS = frozenset(_LISTS["amounts"])
SIDES = frozenset(_LISTS["sides"])
VAGUE = frozenset(_LISTS["vague"])
VAGUE_ATTRIBUTES = frozenset(_LISTS["vague_attributes"])
MATERIALS = frozenset(_LISTS["materials"])
COLOURS = frozenset(_LISTS["colours"])
PLACE_PREPOSITIONS = frozenset(_LISTS["place_prepositions"])
NO_ACTIONS = frozenset(_LISTS["no_actions"])
NEGATIONS = frozenset(_LISTS["negations"])
FUNCTION_WORDS = frozenset(_LISTS["function_words"])
PLAIN_ADJECTIVES = COLOURS | frozenset(_LISTS["plain_adjectives"])
UNCOUNTED, DEFINITE = frozenset(_LISTS["uncounted"]), frozenset(_LISTS["definite"])
INCOMPLETE, SUBORDINATORS = frozenset(_LISTS["incomplete"]), frozenset(_LISTS["subordinators"])
GRAPHICS, GRAPHIC_PARTS = frozenset(_LISTS["graphics"]), frozenset(_LISTS["graphic_parts"])
RIVALS: dict[str, list[str]] = _LISTS["rivals"]
OPENERS, NO_NAMES = frozenset(_LISTS["openers"]), frozenset(_LISTS["no_names"])
NO_PREMISES = frozenset(_LISTS["no_premises"])
PERSONAL, GUESSED = frozenset(_LISTS["personal"]), frozenset(_LISTS["guessed"])
GUESSED_IN = {kind: frozenset(listed) for kind, listed in _LISTS["guessed_in"].items()}
PARTS_OF_SPEECH = _LISTS["parts_of_speech"]
PLURALS: dict[str, str] = _LISTS["plurals"]
NUMBERS: dict[str, int] = {word: value for value, word in enumerate(_LISTS["numbers"], start=1)}
