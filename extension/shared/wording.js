// Descriptions and errors in words. Not a module, since content scripts use it too.

/* exported messageOf, shownInPicture, spokenText, altText, termText */

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * The summary without its quotation of the caption.
 * @param {Description} description
 */
function shownInPicture({ summary, facets }) {
  // The summary does not repeat the things that the caption names.
  const seen = facets.object.filter(({ from }) => from.includes("pixels")).slice(0, 3);
  const named = seen.map(({ label }) => label).join(", ");
  return summary
    .replace(/^Captioned “.*?”\.?(?: (?=Appears)|$)/s, "")
    .replace(/^Appears to be an? [\w-]* ?(photo|illustration)(?=\.)/, (bare) =>
      named ? `${bare}: ${named}` : bare,
    );
}

/** @param {Term} term */
function termText({ label, count, attributes }) {
  return [...attributes, label, ...(count ? [`×${count}`] : [])].join(" ");
}

/**
 * What a screen reader is given.
 * @param {Description} description
 * @param {Settings["detail"]} detail
 */
function spokenText({ summary, sentence, facets, text }, detail) {
  const parts = [summary, sentence && `The model sees: ${sentence}`];
  if (detail === "detailed") {
    const relations = facets.relation.map((r) => `${r.subject} ${r.predicate} ${r.object}`);
    const lists = {
      Objects: facets.object.map(termText),
      Scene: facets.scene.map(termText),
      Looks: facets.perceptual.map(termText),
      About: facets.abstract.map(termText),
      Relations: relations,
      Text: text?.split("\n") ?? [],
    };
    for (const [name, items] of Object.entries(lists)) {
      if (items.length) parts.push(`${name}: ${items.join(", ")}.`);
    }
  }
  return parts.filter(Boolean).join(" ");
}

/** @param {Description} description */
function altText(description) {
  const seen = shownInPicture(description).replace(/^Appears to be (.)/, (_, a) => a.toUpperCase());
  return description.sentence || seen || description.caption?.text || "";
}
