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
  /** Whether the native host gave it. */
  isFromHost?: boolean;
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
  /** Whether taking them again would give others, or better ones. */
  isOutdated: (sight: Sight) => boolean;
  isScreenshot?: boolean;
}

interface Layer {
  element: Element;
  style: CSSStyleDeclaration;
}

/** What can be seen of an element. */
interface Sight {
  /** The largest box in the viewport that shows nothing else. */
  part: DOMRect;
  /** Of as much as scrolling could show at once. */
  share: number;
  /** Below 1 while it is faint or blurred. */
  clarity: number;
}

/** What is known of where a right-click was. */
interface Trace {
  point?: DOMRect;
  targets: Element[];
  hovered?: Element;
  isSure: boolean;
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
  | { command: Command }
  | { goTo: PanelRequest }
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
  opener: Element;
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

interface Listing {
  images: ListedImage[];
  status: string;
}

interface PanelRequest {
  frame: string;
  id: number;
}

/** The conditions of `/v1/forget`. */
interface Forgetting {
  image?: number;
  site?: string;
  since?: number;
  until?: number;
  all?: true;
}

// Firefox's own.

interface Element {
  openOrClosedShadowRoot?: ShadowRoot | null;
}

declare namespace browser {
  const menus: { getTargetElement(id: number): Element | null };
  const sidebarAction: { open(): Promise<void>; close(): Promise<void> };
  const commands: { update(command: { name: string; shortcut: string }): Promise<void> };
}
