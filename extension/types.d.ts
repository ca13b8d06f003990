// The records that the extension and the daemon exchange. See docs/json.md and docs/http.md.

type Box = [left: number, top: number, width: number, height: number];
type Ring = [x: number, y: number][];
type SnapshotNode = [
  parent: number,
  tag: string,
  text: string,
  attributes: Record<string, string>,
  box: Box | null,
  style: number,
];

interface Picture {
  node: number;
  kind: string;
  url: string;
  index?: number | null;
  natural_size?: [number, number] | null;
}

interface Collected {
  snapshot: { nodes: SnapshotNode[]; pictures: Picture[] };
  /** The element of each picture. */
  elements: Element[];
  /** The frames, by the position of their nodes. */
  frames: Map<number, Element>;
}

interface Term {
  label: string;
  attributes: string[];
  count: number | null;
  from: string[];
  regions: number[];
}

interface Relation {
  subject: string;
  predicate: string;
  object: string;
  from: string[];
}

interface Description {
  role: "content" | "decorative";
  caption: { text: string; credit: string | null; clues: string[] } | null;
  mentions: { text: string }[];
  summary: string;
  facets: Record<"object" | "scene" | "perceptual" | "abstract", Term[]> & { relation: Relation[] };
  regions: { label: string | null; outline: Ring[] }[];
  problem: string | null;
}

interface Update {
  picture: number;
  description: Description;
  final: boolean;
}

/** One line of the daemon's answer. */
type Line = Update | { waiting: string } | { error: string } | { done: true };

interface Pairing {
  port: number;
  token: string;
}

/** What a card shows. */
interface CardState {
  description: Description | null;
  status: string;
}

type CardEvent = { height: number } | { highlight: number[] } | { close: true };

/** What the background asks of a page. */
type Command = { annotate: boolean } | { describe: string };

interface Element {
  openOrClosedShadowRoot?: ShadowRoot | null;
}
