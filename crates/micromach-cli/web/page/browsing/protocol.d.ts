// Which view of the diagram a page asks for, and what it gets. The other side is `picture.rs`.

export interface WantedPicture {
  /** The edition of which the page has this view already. */
  drawn?: number;
  serial: number;
  /** Left out to get those that the model should open with. */
  folds?: Record<string, boolean>;
  focus?: string;
  onlyNeighbours: boolean;
}

export interface Picture {
  edition: number;
  serial: number;
  folds: Record<string, boolean>;
  /** Its attributes are listed at `micromach_diagram::Picture`. */
  svg: string | null;
  whyNone: string | null;
  foldables: Foldable[];
  /** Null unless it shows only a node's neighbours. */
  neighboursLeftOut: number | null;
}

export interface Foldable {
  key: string;
  kind: "family" | "definition" | "box";
  size: number;
  isFolded: boolean;
}
