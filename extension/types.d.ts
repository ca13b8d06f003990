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
  roots: ShadowRoot[];
}

interface Term {
  label: string;
  specific: boolean;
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
  sha256: string | null;
  role: "content" | "decorative";
  type: string | null;
  alt: string | null;
  caption: { text: string; credit: string | null; clues: string[] } | null;
  mentions: { text: string }[];
  summary: string;
  facets: Record<"object" | "scene" | "perceptual" | "abstract", Term[]> & { relation: Relation[] };
  regions: { label: string | null; outline: Ring[] }[];
  objects: { label: string; box: Box }[];
  text: string | null;
  sentence: string | null;
  problem: string | null;
}

interface Update {
  picture: number;
  description: Description;
  final: boolean;
}

/** One line of the daemon's answer. */
type Line =
  | Update
  | { waiting: string }
  | { answer: string }
  | { kept: number }
  | { error: string; status?: number }
  | { done: true };

interface Hit {
  id: number;
  source: string;
  title: string | null;
  summary: string;
  seen: string;
  has_thumbnail: boolean;
  why: string[];
}

interface Found {
  hits: Hit[];
  groups: { label: string; hits: number[] }[];
  filters: Record<string, string[]>;
  scope: { site?: string; since?: number; until?: number };
}

interface KeepRequest {
  source: string;
  title: string | null;
  depth: "facets" | "full";
  description: Description;
  image: string;
}

// What the extension's own parts tell one another.

interface Pairing {
  port: number;
  token: string;
}

interface Settings {
  everywhere: boolean;
  /** Always annotated, with their subdomains. */
  sites: string[];
  /** Always annotated, without them. */
  hosts: string[];
  detail: "brief" | "detailed";
  menuOnImagesOnly: boolean;
  keepAll: boolean;
  keepingPaused: boolean;
  unkeptSites: string[];
}

type SiteList = "sites" | "hosts";

interface KeptState {
  state: "no" | "keeping" | "waiting" | "refused" | "kept";
  problem?: string;
}

/** A request that a page has the background carry to the daemon. */
interface Errand {
  route?: "ask";
  body: Record<string, unknown>;
  isUrgent: boolean;
}

interface Pixels {
  /** An image file in base64. */
  content: string;
  /** Where in the viewport they lie now. */
  place: () => DOMRect;
}

/** Why there are no pixels. */
type Obstacle = "out of view" | "forbidden";

/** Boxes in the viewport of the frame at `path`. */
interface ScreenParts {
  path: number[];
  boxes: (Box | null)[];
  width: number;
}

type Captured = (string | null)[] | "forbidden";

interface Click {
  address: string;
  targetElementId?: number;
  isFrame?: boolean;
}

/** What the user asks of a page. */
type Command = { annotate: boolean; unasked?: true } | { describe: Click } | { step: 1 | -1 };

/** The card of an image at `box` in the frame at `path`. */
interface Guest {
  state: CardState;
  path: number[];
  box: Box;
}

type FrameMessage =
  | Command
  | { veil: boolean }
  | { lift: ScreenParts }
  | { guest: Guest | null; from: number }
  | { cardEvent: CardEvent };

interface LitParts {
  regions: number[];
  objects: number[];
}

interface OpenCard {
  annotation: Annotation;
  frame: CardFrame | GuestCard;
  keepButton: KeepButton;
  depth: Annotation["depth"];
  position: string;
  /** Gets the focus back. */
  focused: Element | null;
  lit: LitParts | null;
  quote: Range | null;
}

type CardState = Pick<Annotation, "description" | "status" | "progress" | "depth" | "answers"> & {
  kept: KeptState;
  position: string;
  detail: Settings["detail"];
};

type CardEvent =
  | { height: number }
  | { highlight: LitParts | null }
  | { quote: string }
  | { ask: string }
  | { action: "close" | "closer" | "keep" | "allow" };

interface ListedImage {
  id: number;
  alt: string;
  text: string;
  status: string;
  isBusy: boolean;
}

// Firefox's own.

interface Element {
  openOrClosedShadowRoot?: ShadowRoot | null;
}

declare namespace browser {
  const menus: { getTargetElement(id: number): Element | null };
  const sidebarAction: { open(): Promise<void> };
}
