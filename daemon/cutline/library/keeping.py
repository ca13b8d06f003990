"""Making a described image ready for the library."""

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from cutline.errors import UnreadableImageError
from cutline.library.duplicates import thumbnail_of
from cutline.library.entries import Keepsake
from cutline.library.features import features_of, pack
from cutline.records import Description, PageDescription
from cutline.runtime.manifest import manifest
from cutline.vision.exposure import Exposure

if TYPE_CHECKING:
    from cutline.fusion.describer import Describer


def embedding_model() -> str:
    model = manifest()["siglip"]
    return f"{model.source}@{model.revision}"


def keepsake_of(
    page: PageDescription,
    position: int,
    description: Description,
    content: bytes | None,
    describer: "Describer",
) -> Keepsake:
    features = pack(features_of(description, page.source, page.title, describer.reader))
    wording = describer.eyes.encoders.embed_texts([_in_words(description)])[0]
    keepsake = Keepsake(
        position,
        description,
        page.models,
        features,
        embedding_model(),
        wording.astype("<f2").tobytes(),
    )
    with suppress(UnreadableImageError):
        if content and description.type:
            exposure = Exposure(content)
            keepsake.thumbnail = thumbnail_of(exposure.decoded.image)
            vector = describer.eyes.embedded(exposure)[0]
            keepsake.vector = vector.astype("<f2").tobytes()
            # A picture that is close to many texts would win queries meant for others.
            labels = np.einsum(
                "lw,w->l", describer.eyes.open_naming.labeller.vocabulary.embeddings, vector
            )
            keepsake.appeal = float(np.sort(labels)[-10:].mean() + wording @ vector) / 2
    if keepsake.vector is None:
        # A stand-in's bytes are shared by many images, and are no key to any of them.
        keepsake.description = replace(description, sha256=None)
    return keepsake


def _in_words(description: Description) -> str:
    terms = description.facets.object[:3] + description.facets.scene[:1]
    said = (description.caption.text if description.caption else None) or description.alt
    return (said or description.sentence or ", ".join(term.label for term in terms))[:400]
