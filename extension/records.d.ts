// What the daemon sends and takes. Written by `python -m tests.declarations`.

interface Caption {
  text: string;
  credit: string | null;
  confidence: number;
  clues: string[];
  correspondence: "background" | "component" | "illustrative" | "metaphorical" | "whole" | null;
  mismatch: boolean;
}

interface Mention {
  text: string;
  phrase: string;
  confidence: number;
}

interface Term {
  label: string;
  weight: number;
  specific: boolean;
  sense: string | null;
  attributes: string[];
  count: number | null;
  from: ("alt" | "caption" | "context" | "embedded" | "filename" | "link" | "mention" | "ocr" | "pixels" | "sentence" | "title")[];
  regions: number[];
  objects: number[];
  main: boolean;
  action: string | null;
}

interface Relation {
  subject: string;
  predicate: string;
  object: string;
  weight: number;
  from: ("alt" | "caption" | "context" | "embedded" | "filename" | "link" | "mention" | "ocr" | "pixels" | "sentence" | "title")[];
}

interface Facets {
  object: Term[];
  scene: Term[];
  perceptual: Term[];
  abstract: Term[];
  relation: Relation[];
}

interface Region {
  label: string | null;
  confidence: number;
  subject: boolean;
  colours: string[];
  outline: [number, number][][];
}

interface DetectedObject {
  label: string;
  confidence: number;
  box: [number, number, number, number];
}

interface UsedDescriber {
  model: string;
  host: string | null;
}

interface Description {
  index: number | null;
  url: string;
  sha256: string | null;
  kind: "audio" | "background" | "canvas" | "img" | "svg" | "video";
  box: [number, number, number, number] | null;
  role: "content" | "decorative";
  type: "blank" | "chart" | "diagram" | "illustration" | "logo" | "map" | "photo" | "screenshot" | "text" | null;
  subtype: string | null;
  setting: string | null;
  alt: string | null;
  caption: Caption | null;
  credit: string | null;
  teaser: string | null;
  embedded: string | null;
  mentions: Mention[];
  summary: string;
  alt_text: string | null;
  details: string | null;
  facets: Facets;
  regions: Region[];
  objects: DetectedObject[];
  text: string | null;
  heading: string | null;
  sentence: string | null;
  answer: string | null;
  answered_by: "boxes" | "colours" | "describer" | "model" | "page" | "pixels" | "text" | null;
  describer: UsedDescriber | null;
  notice: string | null;
  problem: string | null;
}

interface Item {
  text: string;
  note: string;
  kind: "quote" | "term" | "text";
  regions: number[];
  objects: number[];
}

interface Row {
  name: string;
  items: Item[];
}

interface View {
  headline: string;
  note: string;
  rows: Row[];
  problem: string;
  brief: string;
  detailed: string;
}

interface Update {
  picture: number;
  description: Description;
  final: boolean;
  view: View | null;
}

interface Waiting {
  waiting: string;
  downloading: boolean;
}

interface Answer {
  answer: string;
  answered_by: "boxes" | "colours" | "describer" | "model" | "page" | "pixels" | "text" | null;
  describer: UsedDescriber | null;
  notice: string | null;
  final: boolean;
  note: string;
}

interface Kept {
  kept: number | null;
}

interface Done {
  done: boolean;
}

interface Failure {
  error: string;
}

interface SeenOn {
  source: string;
  title: string | null;
  seen: string;
}

interface Hit {
  source: string;
  index: number | null;
  url: string;
  score: number;
  why: string[];
  id: number;
  title: string | null;
  summary: string;
  seen: string;
  has_thumbnail: boolean;
  pages: SeenOn[];
}

interface Group {
  label: string;
  hits: number[];
}

interface Found {
  hits: Hit[];
  groups: Group[];
  filters: Record<string, string[]>;
  scope: Record<string, string | number>;
  stale: number;
  total: number;
}

interface KeepRequest {
  source: string;
  image: string;
  description: Description;
  title: string | null;
  depth: "captions" | "facets" | "full";
}

type Line = Update | Waiting | Answer | Kept | Done | Failure;
