"""spaCy's small English pipeline: parts of speech, names and dependencies."""

import shutil
from functools import cached_property
from typing import TYPE_CHECKING

from cutline.runtime.model import Model

if TYPE_CHECKING:
    from spacy.language import Language

    from cutline.runtime.conversion import Conversion


class SpacyEnglish(Model):
    NAME, ORIGIN, SOURCE = "spacy", "conda-forge", "spacy-model-en_core_web_sm"
    REVISION = "3.8.0"
    FILES = """
        27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121 12733133
        spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0.conda"""

    @classmethod
    def convert(cls, job: Conversion) -> None:
        from rattler.package_streaming import extract

        extract(next(job.downloads.glob("*.conda")), unpacked := job.downloads / "unpacked")
        shutil.copytree(next(unpacked.rglob("config.cfg")).parent, job.target, dirs_exist_ok=True)

    @cached_property
    def pipeline(self) -> Language:
        import spacy  # It takes a second, which a photo without words is spared.

        nlp = spacy.load(self.folder, exclude=["senter"])
        # "Well-known" and "t-shirt" stay one word.
        infixes = [infix for infix in nlp.Defaults.infixes or [] if "-|–|—" not in str(infix)]
        nlp.tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer  # type: ignore[union-attr]
        return nlp
