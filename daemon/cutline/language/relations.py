"""Who does what to whom, and what is likely to be shown, from a chunked sentence.

Captions are mostly fragments, on which a dependency parse goes astray. So this reads from left to
right as a person does, and asks the parser only for the subjects of full clauses.
"""

from dataclasses import dataclass, field

from cutline.language import words
from cutline.language.phrases import Phrase
from cutline.language.tagging import Word

Item = Phrase | Word

# How likely a noun is to be in the picture, by its place in the sentence.
_SUBJECT, _OBJECT, _PLACE, _ELSEWHERE = 1.0, 0.85, 0.7, 0.4
_PAST = 0.6
_NEXT_SENTENCE = 0.55
_WITHIN_SENTENCE = frozenset([*":;()-–—", "while", "as", "where"])
_SHOWING = frozenset(["show", "depict", "illustrate", "feature", "picture", "see"])


Triple = tuple[Phrase, str, Phrase]


def is_action(predicate: str) -> bool:
    return " " not in predicate and predicate not in words.PLACE_PREPOSITIONS | words.NO_ACTIONS


def relate(items: list[Item]) -> tuple[list[Phrase], list[Triple]]:
    parser = _Parser()
    simplified = _without_wrappers(items)
    for position, item in enumerate(simplified):
        after = simplified[position + 1] if position + 1 < len(simplified) else None
        if isinstance(item, Phrase):
            parser.take_phrase(item, after)
        else:
            parser.take_word(item, after)
    parser.end_clause()
    phrases = [item for item in simplified if isinstance(item, Phrase) and not item.negated]
    return phrases, parser.links


def _without_wrappers(items: list[Item]) -> list[Item]:
    """Drop "a view of" and "a herd of", and make "on the side of" one preposition."""
    kept: list[Item] = []
    skip = False
    for item, after in zip(items, [*items[1:], None], strict=False):
        if skip:
            skip = False
            continue
        if isinstance(item, Phrase) and item.name_kind is None and _is(after, "preposition", "of"):
            noun, before = (item.base or item.label).replace("_", " "), kept[-1] if kept else None
            if noun in words.SIDES and isinstance(before, Word) and before.part == "preposition":
                kept[-1] = Word(f"{before.text} {noun} of", "", "preposition", "IN", "")
                skip = True
            skip = skip or noun in words.MEDIA or noun in words.AMOUNTS
        if not skip:
            kept.append(item)
    return kept


def _is(item: Item | None, part: str, text: str | None = None) -> bool:
    return isinstance(item, Word) and item.part == part and text in (None, item.text.lower())


@dataclass(slots=True)
class _Predicate:
    """What has been read since the last noun phrase, and waits for the next."""

    verb: Word | None = None
    doers: list[Phrase] = field(default_factory=list)
    prepositions: list[str] = field(default_factory=list)
    after_auxiliary: bool = False
    is_relative: bool = False
    negated: bool = False
    tense: float = 1.0


class _Parser:
    def __init__(self) -> None:
        self.links: list[Triple] = []
        self._phrases: list[Phrase] = []
        self._subjects: list[Phrase] = []
        self._owner: Phrase | None = None
        self._shown = _SUBJECT
        """How likely the present clause is to be about the picture."""
        self._previous: Item | None = None
        self._last_link: tuple[list[Phrase], str, bool] | None = None
        self._pending = _Predicate()

    def end_clause(self) -> None:
        verb = self._pending.verb
        if verb and verb.form == "VBG" and not self._pending.negated:
            for doer in self._pending.doers:
                doer.attributes.append(verb.text.lower())
        self._pending = _Predicate()

    def take_word(self, word: Word, after: Item | None) -> None:
        lower = word.text.lower()
        is_next_to = lower in ("next", "close") and _is(after, "preposition", "to")
        is_complement = word.part == "adjective" and self._pending.after_auxiliary
        self._pending.negated |= lower in words.NEGATIONS
        if self._opens_relative_clause(word, after):
            self.end_clause()
            self._pending.doers, self._pending.is_relative = self._phrases[-1:], True
        elif word.part == "verb" or (word.part == "auxiliary" and word.lemma == "have"):
            self._take_verb(word)
        elif word.part == "auxiliary":
            is_relative = self._pending.is_relative and not self._pending.verb
            doers = self._pending.doers if is_relative else self._subjects_of(word)
            self.end_clause()
            self._pending = _Predicate(None, doers, after_auxiliary=True, is_relative=is_relative)
        elif word.part == "preposition" or is_next_to:
            self._pending.prepositions.append(lower)
        elif is_complement and not self._pending.negated:
            for doer in self._pending.doers:
                doer.attributes.append(lower)
        elif word.part == "pronoun" and word.form not in ("WDT", "WP", "EX"):
            # Nothing is known of "it" or "we", and so nothing of what they do.
            self._pending = _Predicate()
            is_object = isinstance(self._previous, Word) and self._previous.part != "stop"
            self._subjects = self._subjects if is_object else []
        elif word.part == "stop":
            self.end_clause()
            self._subjects, self._last_link = [], None
            goes_on = lower in _WITHIN_SENTENCE
            self._shown = min(self._shown, _OBJECT) if goes_on else self._shown * _NEXT_SENTENCE
        elif word.part == "comma" and self._pending.verb:
            self.end_clause()
        self._previous = word

    def _opens_relative_clause(self, word: Word, after: Item | None) -> bool:
        """In "a cat beside a woman who reads" it is the woman who reads."""
        is_followed = _is(after, "verb") or _is(after, "auxiliary")
        follows_noun = isinstance(self._previous, Phrase) or _is(self._previous, "comma")
        return word.text.lower() in ("that", "which", "who") and is_followed and follows_noun

    def take_phrase(self, phrase: Phrase, after: Item | None) -> None:
        phrase.negated = phrase.negated or self._pending.negated
        if _is(after, "possessive"):
            self._owner = phrase
            phrase.shown = self._shown * (_PLACE if phrase.name_kind is None else _ELSEWHERE)
            return
        if self._owner:
            self.links.append((self._owner, "have", phrase))
            self._owner = None
        if self._pending.verb or self._pending.prepositions:
            self._take_object(phrase)
        elif self._last_link and _is(self._previous, "and") and not _is(after, "auxiliary"):
            phrase.shown = self._phrases[-1].shown
            phrase.negated |= self._phrases[-1].negated and _is(self._previous, "and", "or")
            self._link(*self._last_link, phrase)
        else:
            joined = _is(self._previous, "and") and not self._last_link
            is_apposed = _is(self._previous, "comma") or self._previous in self._phrases[-1:]
            is_aside = self._subjects and is_apposed
            phrase.shown = self._phrases[-1].shown if is_aside else self._shown
            if joined or not is_aside:
                self._subjects = [*self._subjects, phrase] if joined else [phrase]
                self._last_link = None
        self._phrases.append(phrase)
        self._previous = phrase
        self._pending = _Predicate()

    def _take_verb(self, verb: Word) -> None:
        if verb.lemma in _SHOWING and all((s.base or "") in words.MEDIA for s in self._subjects):
            self._subjects = []  # In "the photo shows a dog", the dog is the subject.
            self._pending = _Predicate()
            return
        is_participle = verb.form in ("VBG", "VBN") and not self._pending.after_auxiliary
        if not self._pending.doers:
            follows_noun = isinstance(before := self._previous, Phrase)
            follows_noun |= isinstance(before, Word) and before.form in ("WDT", "WP")
            nearest = is_participle and follows_noun and not self._describes_subject(verb)
            # "A woman watches a man play": the parser knows whose verb it is.
            is_its_subject = isinstance(before, Phrase) and verb.subject in before.span
            nearest |= is_its_subject and not is_participle and bool(self._last_link)
            self._pending.doers = self._phrases[-1:] if nearest else self._subjects_of(verb)
        elif self._pending.verb and self._pending.verb.form == "VBG":
            doers = self._pending.doers
            self.end_clause()
            self._pending.doers = doers
        is_main_verb = verb.subject is not None and (self._subjects or not self._phrases)
        if verb.form == "VBD" and is_main_verb:
            self._pending.tense = _PAST
        self._pending.verb, self._pending.prepositions = verb, []

    def _describes_subject(self, verb: Word) -> bool:
        """In "a man in a hat riding a horse" it is the man who rides."""
        predicate = self._last_link[1] if self._last_link else ""
        return verb.form == "VBG" and predicate in ("in", "with", "on", "wear", "of", "hold")

    def _subjects_of(self, verb: Word) -> list[Phrase]:
        parsed = [phrase for phrase in self._phrases[-12:] if verb.subject in phrase.span]
        if parsed and parsed[0] not in self._subjects and not self._last_link:
            self._subjects = parsed
        return self._subjects

    def _take_object(self, phrase: Phrase) -> None:
        verb, preposition = self._pending.verb, " ".join(self._pending.prepositions)
        is_place = preposition in words.PLACE_PREPOSITIONS or preposition.endswith(" of")
        doers = self._pending.doers or self._host(preposition)
        strength = _PLACE if is_place else _OBJECT if verb and not preposition else _ELSEWHERE
        strength = _PLACE if preposition == "of" else strength
        phrase.shown = self._shown * self._pending.tense * strength
        if phrase.name_kind == "DATE":
            return
        is_passive = verb is not None and verb.form in ("VBN", "VBD")
        names_doer = self._pending.prepositions[-1:] == ["by"]
        if verb and is_passive and names_doer:
            phrase.shown = self._shown * _OBJECT
            active = " ".join([verb.lemma, *self._pending.prepositions[:-1]])
            self._link(doers, active, True, phrase)
        else:
            self._link(doers, f"{verb.lemma if verb else ''} {preposition}".strip(), False, phrase)

    def _host(self, preposition: str) -> list[Phrase]:
        """What a preposition without a verb speaks of."""
        if not isinstance(self._previous, Word) or not self._phrases or not self._subjects:
            return []
        link = self._last_link
        if link is None:
            return self._subjects if preposition != "of" else self._phrases[-1:]
        # "A man riding a horse on a beach": the place is the man's.
        is_action = link[1].split()[0] not in words.PLACE_PREPOSITIONS and link[1] != "have"
        return link[0] if is_action and preposition not in ("of", "with") else self._phrases[-1:]

    def _link(self, doers: list[Phrase], predicate: str, reverse: bool, phrase: Phrase) -> None:
        for doer in doers[-4:]:
            self.links.append((phrase, predicate, doer) if reverse else (doer, predicate, phrase))
        self._last_link = (doers, predicate, reverse)
