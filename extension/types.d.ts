// The extension's own types. Those of the daemon are in records.d.ts.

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
  /** Whether images in view go on to depth full unasked. */
  sentences: boolean;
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
interface RelayedRequest {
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

type CardState = Pick<
  Annotation,
  "description" | "view" | "status" | "isDownloading" | "progress" | "depth" | "answers"
> & {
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
