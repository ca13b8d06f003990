"""Step 2: deciding which mentions, tags, regions and boxes are about one and the same entity."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cutline.fusion.evidence import Entity, ImageEvidence, NounMention, Pixels, SeenTag
from cutline.fusion.people import with_people
from cutline.records import FacetName

# The pixels need only confirm what the author says, but must all but prove a word from nearby text.
CONFIRMS_AUTHOR, _CONFIRMS_CONTEXT = 0.3, 0.65
NOT_RULED_OUT = 0.03
_IN_FOCUS = 0.65


def resolve(evidence: ImageEvidence) -> list[Entity]:
    """Those of the page's words, the most relevant first, and then those of the tags alone."""
    pixels, entities = evidence.pixels, list[Entity]()
    for places in _coreferent(evidence.mentions):
        mentions = tuple(evidence.mentions[place] for place in places)
        lead = mentions[0]
        entity = Entity(lead.noun.label, _facet(lead), lead.sense, mentions, tuple(places))
        entities.append(_in_picture(entity, pixels, entities) if pixels else entity)
    for seen in pixels.tags if pixels else ():
        is_claimed = any(seen.tag in entity.tags for entity in entities)
        if pixels and not is_claimed and not (seen.is_doubtful and _is_said(seen, entities)):
            entities.append(_with_tag(Entity("", "object"), seen, pixels))
    return with_people(entities, evidence)


def is_in_focus(mention: NounMention) -> bool:
    return mention.is_authored and mention.salience >= _IN_FOCUS


def is_confirmed(mention: NounMention, tags: Iterable[SeenTag]) -> bool:
    least = CONFIRMS_AUTHOR if mention.is_authored else _CONFIRMS_CONTEXT
    return _presence(mention, tags) >= least


def _coreferent(mentions: Sequence[NounMention]) -> list[list[int]]:
    groups: list[list[int]] = []
    for place, mention in enumerate(mentions):
        same = (group for group in groups if _is_same(mentions[group[0]], mention))
        akin = (group for group in groups if _is_akin(mentions[group[0]], mention))
        if group := next(same, None) or next(akin, None):
            group.append(place)
        else:
            groups.append([place])
    return groups


def _is_same(lead: NounMention, other: NounMention) -> bool:
    ours, theirs = lead.noun, other.noun
    if ours.name_kind is not None:
        return f" {ours.lemma}".endswith(f" {theirs.lemma}")  # "Merkel" after "Angela Merkel".
    are_synonyms = bool(ours.senses) and ours.senses[:1] == theirs.senses[:1]
    return ours.lemma == theirs.lemma or (are_synonyms and " " not in ours.label + theirs.label)


def _is_akin(lead: NounMention, other: NounMention) -> bool:
    """Whether another text calls the same thing by a broader or narrower word."""
    ours, theirs = lead.noun, other.noun
    if other.source in (lead.source, "ocr") or not (ours.senses and theirs.senses):
        return False
    return ours.facet == theirs.facet == "object" and ours.senses[0].is_close_to(theirs.senses[0])


def _facet(mention: NounMention) -> FacetName:
    if mention.match and mention.match.label:
        return "scene" if mention.match.label.kind == "scene" else "object"
    return mention.noun.facet


def _presence(mention: NounMention, tags: Iterable[SeenTag]) -> float:
    confirming = (seen.tag.confidence for seen in tags if _confirms(seen, mention))
    return max([mention.match.presence if mention.match else 0, *confirming])


def _confirms(seen: SeenTag, mention: NounMention) -> bool:
    ours, theirs, match = mention.sense, seen.sense, mention.match
    if not (mention.was_sought and ours and theirs) or seen.is_doubtful:
        return False
    if ours.is_human:
        return theirs.is_human and is_in_focus(mention)
    if theirs.is_a(ours.name):
        return theirs.is_close_to(ours) or mention.seen_sense is not None
    # A tag for "bird" confirms "heron" only if the pixels do not speak against a heron.
    is_plausible = match.presence >= NOT_RULED_OUT if match else ours.is_close_to(theirs)
    return ours.is_a(theirs.name) and is_in_focus(mention) and is_plausible


def _in_picture(entity: Entity, pixels: Pixels, earlier: list[Entity]) -> Entity:
    noun = entity.mentions[0].noun
    mention = max(entity.mentions, key=lambda m: (m.was_sought, is_in_focus(m), m.is_authored))
    if not entity.is_human and (kind := _only_kind(mention, pixels)):
        return _with_tag(entity, kind, pixels)
    if is_confirmed(mention, pixels.tags):
        taken = {number for other in earlier for number in other.renamed_regions}
        return _confirmed(entity, mention, pixels, taken)
    for seen in pixels.tags:
        if seen.tag.label.name.lower() in (noun.lemma, noun.label.lower()):
            return _with_tag(entity, seen, pixels)
    # A chart is about what its caption names, and a word on a sign is no proof of the thing.
    is_graphic = not pixels.has_objects and pixels.type != "blank"
    is_topic = is_graphic if entity.authored else "ocr" in entity.sources
    # Where nobody is shown, a person who is named is the painter or the photographer.
    is_absent = noun.name_kind == "PERSON" and pixels.has_objects and not pixels.shows_people
    presence = _presence(mention, pixels.tags) if mention.match else None
    facet = "abstract" if is_topic or is_absent else entity.facet
    return replace(entity, facet=facet, presence=presence)


def _only_kind(mention: NounMention, pixels: Pixels) -> SeenTag | None:
    """The narrower tag that a page's "device" or "bird" must not hide."""
    sense, tags = mention.sense, [seen for seen in pixels.tags if _confirms(seen, mention)]
    if (match := mention.match) and match.label and not match.is_common:
        return None  # Whoever writes "heron" can tell it from a bittern.
    if len(tags) != 1 or not (sense and tags[0].sense) or tags[0].tag.label.kind != "thing":
        return None
    is_narrower = tags[0].tag.label.is_narrower or tags[0].sense.name != sense.name
    is_plain = " " not in mention.noun.label and mention.noun.is_singular
    return tags[0] if is_narrower and is_plain and tags[0].sense.is_a(sense.name) else None


def _confirmed(entity: Entity, mention: NounMention, pixels: Pixels, taken: set[int]) -> Entity:
    """It gets the regions of its tags, and renames those with a broader label or none."""
    tags = [seen for seen in pixels.tags if _confirms(seen, mention)]
    is_thing = _facet(mention) == "object" and not entity.is_human
    above = mention.sense.ancestors - {mention.sense.name} if mention.sense and is_thing else set()
    names = {seen.tag.label.name: seen.tag.label.sense in above for seen in tags}
    alike = mention.match.regions if mention.match and is_thing else ()
    own = {
        number: names[region.label] if region.label else True
        for number, region in enumerate(pixels.regions)
        if number not in taken and (region.label in names if region.label else number in alike)
    }
    boxes = mention.boxes or next((seen.boxes for seen in tags), None)
    # The pixels bear out an owl, and not that there are "owls".
    is_one = len(boxes.candidates) == 1 if boxes else not entity.authored
    is_tag = any(seen.tag.label.name == entity.label for seen in tags)
    noun = entity.mentions[0].noun
    label = (
        noun.lemma if is_one and not (noun.is_singular or is_tag or noun.count) else entity.label
    )
    return replace(
        entity,
        label=label,
        facet=_facet(mention),
        sense=mention.sense,
        tags=tuple(seen.tag for seen in tags),
        presence=_presence(mention, tags),
        is_seen=True,
        regions=tuple(own),
        renamed_regions=tuple(number for number, is_renamed in own.items() if is_renamed),
        boxes=boxes and boxes.named(label),
    )


def _with_tag(entity: Entity, seen: SeenTag, pixels: Pixels) -> Entity:
    label = seen.tag.label
    return replace(
        entity,
        label=label.name,
        facet="scene" if label.kind == "scene" else "object",
        sense=seen.sense,
        tags=(seen.tag,),
        presence=seen.tag.confidence,
        is_seen=True,
        regions=tuple(n for n, region in enumerate(pixels.regions) if region.label == label.name),
        boxes=seen.boxes and seen.boxes.named(label.name),
    )


def _is_said(seen: SeenTag, entities: list[Entity]) -> bool:
    """Whether a broader or a narrower word for it has been seen."""
    said = (entity.sense for entity in entities if entity.is_seen and entity.sense)
    own = seen.sense
    return own is not None and any(own.is_a(s.name) or s.is_a(own.name) for s in said)
