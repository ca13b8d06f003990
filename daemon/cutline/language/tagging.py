"""Words with their parts of speech, corrected for the way that captions are written."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from cutline.language import words
from cutline.language.lexicon import Lexicon
from cutline.runtime.spacy_english import SpacyEnglish

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Part = Literal[
    "noun", "name", "adjective", "number", "determiner", "verb", "auxiliary", "preposition",
    "and", "pronoun", "possessive", "adverb", "comma", "stop",
]  # fmt: skip

_PARTS: dict[str, Part] = words.PARTS_OF_SPEECH
_NAMED = frozenset(["PERSON", "GPE", "LOC", "FAC", "ORG", "EVENT", "PRODUCT", "WORK_OF_ART"])
_NOISE = re.compile(
    r"^(?:fig(?:ure)?|plate)\.?\s?[\d.\-]*\d\w?[.:]?"
    r"|https?://\S+|\[[^\]]*\]|\\\(.*?\\\)"
    # As in Pandoc, so that two prices are no formula: no space inside the signs, no digit after.
    r"|\$(?![\s\d])[^$]*(?<!\s)\$(?!\d)|\$\d[^$\s]*\$(?!\d)"
    r"|\((?:far |top |bottom )?(?:left|right|cent(?:er|re)|above|below|[lrc])\)"
    r"|\S*[_=<>{}\\]\S*|[“”\"]|\S+ et al\b",
    re.I,
)
_NOUNS = ("noun", "name")
_BEFORE_NOUN = ("determiner", "adjective", "possessive")


@dataclass(slots=True)
class Word:
    text: str
    lemma: str
    part: Part
    form: str
    """The Penn tag, which tells a verb's tense and a noun's number."""
    entity: str
    """The kind of name or date that the word is part of."""
    starts_entity: bool = False
    subject: int | None = None
    """For a verb, the position of its subject if the parser found one."""


class Tagger:
    def __init__(self, model: SpacyEnglish, lexicon: Lexicon) -> None:
        self._model, self._lexicon = model, lexicon

    def tag(self, texts: list[str], *, parse: bool) -> list[list[Word]]:
        """Only `parse` finds the kinds of names and the subjects of verbs, which is slow."""
        skipped = [] if parse else ["parser", "ner"]
        # Without this, every new word of every page would stay in spaCy's memory.
        with self._model.pipeline.memory_zone():
            docs = self._model.pipeline.pipe(map(self._plain, texts), disable=skipped)
            tagged = [self._words(doc) for doc in docs]
        for sentence in tagged:
            self._correct(sentence)
        return tagged

    def _plain(self, text: str) -> str:
        """The text without figure numbers and formulas, and with a headline's capitals undone."""
        tokens = _NOISE.sub(" ", text.replace(" | ", ". ")).split()
        long = [token for token in tokens if len(token) > 3 and token[0].isalpha()]
        # Two capitalised words alone are more often a name than a headline.
        is_pair = sum(token[0].isalpha() for token in tokens) == 2 and not text.isupper()
        is_name = is_pair or self._is_titled_name(tokens)
        if long and not is_name and all(token[0].isupper() for token in long):
            known = [self._lexicon.is_common_word(token.strip(".,:;!?")) for token in long]
            # Mostly unknown words make a name, such as "Angela Merkel".
            if sum(known) > len(long) / 2:
                return " ".join(map(self._uncapitalised, ["the", *tokens], tokens, strict=False))
        return " ".join(tokens)

    def _is_titled_name(self, tokens: list[str]) -> bool:
        """Like "Mayor Bill Green", and unlike "Woman Riding Horse"."""
        if len(tokens) != 3 or any(not t.istitle() or self._is_function_word(t) for t in tokens):
            return False
        role = tokens[0].lower()
        is_role = self._lexicon.base(role, "n") == role and self._lexicon.is_a(role, "person.n.01")
        verb = self._lexicon.base(tokens[1], "v")
        return is_role and verb in (None, tokens[1].lower())

    def _uncapitalised(self, before: str, token: str) -> str:
        if self._is_function_word(token):
            return token.lower()
        # "Dale" is a common word, but not after "Edgar".
        follows_name = before.istitle() and before.isalpha() and not self._is_common(before)
        return token.lower() if self._is_common(token) and not follows_name else token

    def _is_function_word(self, token: str) -> bool:
        return token.lower().strip(".,:;!?") in self._model.pipeline.Defaults.stop_words

    def _is_common(self, token: str) -> bool:
        return self._is_function_word(token) or self._lexicon.is_common_word(token.strip(".,:;!?"))

    def _words(self, doc: Doc) -> list[Word]:
        found = [self._word(token) for token in doc]
        # By heads, since `Token.children` reads past the end of a text that was not parsed.
        for token in reversed(list(doc)):
            if token.dep_.startswith("nsubj"):
                found[token.head.i].subject = token.i
        return found

    def _word(self, token: Token) -> Word:
        part = _PARTS.get(token.tag_) or _PARTS.get(token.pos_, "stop")
        entity = token.ent_type_
        if entity in _NAMED and (token.text.islower() and not token.is_stop):
            entity = ""
        if entity in _NAMED and part not in ("determiner", "possessive", "comma", "stop"):
            part = "name" if token.ent_iob_ == "I" or token.text[0].isupper() else part
        elif part == "name" and token.text.islower():
            part = "noun"
        starts_entity = token.ent_iob_ == "B"
        return Word(token.text, token.lemma_.lower(), part, token.tag_, entity, starts_entity)

    def _correct(self, sentence: list[Word]) -> None:
        self._join_compounds(sentence)
        edge = Word("", "", "stop", "", "")
        padded = [edge, *sentence, edge]
        for before, word, after in zip(padded, sentence, padded[2:], strict=False):
            part = self._likelier_part(before, word, after)
            if part == "verb" and word.part != "verb":
                word.lemma = self._lexicon.base(word.text, "v") or word.lemma
                word.form = {"g": "VBG", "s": "VBZ", "d": "VBN"}.get(word.text[-1], "VBP")
            if part != "name" and word.entity in _NAMED:
                word.entity = ""
            word.part = part

    def _join_compounds(self, sentence: list[Word]) -> None:
        """The tagger takes "horned" in "great horned owl" for a verb."""
        for first, middle, last in zip(sentence, sentence[1:], sentence[2:], strict=False):
            is_suspect = middle.form in ("VBN", "VBD") and last.part == "noun"
            if is_suspect and self._lexicon.base(f"{first.text} {middle.text} {last.text}", "n"):
                first.part = middle.part = "noun"

    def _likelier_part(self, before: Word, word: Word, after: Word) -> Part:
        lexicon, lower = self._lexicon, word.text.lower()
        opens_phrase = before.part in (*_BEFORE_NOUN, "number", "preposition", "stop")
        has_object = before.part == "stop" and after.text in ("a", "an", "the")
        if has_object and lexicon.base(lower, "v") == lower:
            return "verb"  # An instruction.
        if word.part == "name":
            # A capital at the start of a sentence does not make a common word a name.
            is_lone = before.part == "stop" and after.part != "name" and word.text.istitle()
            if not (is_lone and lexicon.is_common_word(lower)):
                return "name"
            word.part = "adjective" if self._is_mostly(lower, "a", "n") else "noun"
        modifies = after.part in (*_NOUNS, "adjective", "and") or before.part == "auxiliary"
        if lower in words.COLOURS and modifies:
            return "adjective"
        follows_noun = word.part == "noun" and before.part in _NOUNS
        if follows_noun and self._reads_as_verb(before, word, after):
            return "verb"
        is_listed = before.part == "comma" and word.form in ("VBN", "VBD") and after.part == "noun"
        if word.part == "verb" and (opens_phrase or is_listed):
            return self._verb_or_else(before, word, after)
        if word.part == "verb" and before.part == "noun" and word.form not in ("VBG", "VBN", "VBD"):
            ends_compound = lexicon.base(f"{before.text} {lower}", "n") or after.part == "stop"
            return "noun" if ends_compound and self._is_mostly(lower, "n", "v") else "verb"
        is_last = after.part in ("stop", "preposition", "auxiliary")
        ends_phrase = is_last and before.part in _BEFORE_NOUN
        if word.part in ("adjective", "adverb") and ends_phrase and lexicon.base(lower, "n"):
            return "adjective" if lower in words.COLOURS and before.part != "determiner" else "noun"
        return word.part

    def _verb_or_else(self, before: Word, word: Word, after: Word) -> Part:
        """What a supposed verb is, where a noun phrase is due."""
        if word.form in ("VBG", "VBN", "VBD"):
            if after.part in ("noun", "adjective"):
                is_compound = self._lexicon.base(f"{word.text} {after.text}", "n")
                return "noun" if is_compound else "adjective"
            is_noun = word.form == "VBG" and before.part not in ("preposition", "stop")
            return "noun" if is_noun and self._lexicon.base(word.text, "n") else "verb"
        is_order = before.part == "stop" and after.part in ("determiner", "pronoun")
        return "noun" if not is_order and self._lexicon.base(word.text, "n") else "verb"

    def _reads_as_verb(self, before: Word, word: Word, after: Word) -> bool:
        """The tagger takes "President greeting dignitaries" for three nouns."""
        lexicon, lower = self._lexicon, word.text.lower()
        starts_compound = after.part == "noun" and lexicon.base(f"{lower} {after.text}", "n")
        in_compound = starts_compound or lexicon.base(f"{before.text} {lower}", "n")
        if not lexicon.base(lower, "v"):
            return False
        if after.part == "determiner" and lower.endswith(("ing", "s")):
            return True
        if in_compound:
            return False
        if before.entity == "PERSON" and lower.endswith("s"):
            return True
        if lower.endswith("ing"):
            is_thing = (sense := lexicon.first_sense(lower)) and sense.facet == "object"
            is_alive = lexicon.is_a(before.text, "organism.n.01")
            return not is_thing and (after.part != "stop" or is_alive)
        takes_object = after.part in (*_NOUNS, "adjective", "number")
        agrees = lower.endswith("s") != before.text.endswith("s")
        return takes_object and agrees and (lower.endswith("s") or self._is_mostly(lower, "v", "n"))

    def _is_mostly(self, word: str, part: str, other: str) -> bool:
        bases = {p: self._lexicon.base(word, p) for p in (part, other)}
        usage = [self._lexicon.usage(base, p) if base else -1 for p, base in bases.items()]
        return usage[0] >= 0 and usage[0] * 2 >= usage[1] if part == "n" else usage[0] > usage[1]
