/** Both count from 0. */
export interface Position {
  line: number;
  character: number;
}

export interface Place extends Position {
  path: string;
}

export interface CodeSymbol extends Place {
  name: string;
  /** Such as "class" or "method". */
  kind: string;
  lastLine: number;
  /** How many other symbols it lies in. */
  depth: number;
}

export interface FileEdits {
  path: string;
  /** The text that the positions refer to. */
  text: string;
  edits: { start: Position; end: Position; text: string }[];
}

/** What the editor's language extensions know about the code. A language that has none gives empty answers. */
export interface LanguageServers {
  definitions(place: Place): Promise<Place[]>;
  references(place: Place): Promise<Place[]>;
  symbolsIn(path: string): Promise<CodeSymbol[]>;
  symbolsNamed(query: string): Promise<CodeSymbol[]>;
  /** What a rename would change. It changes nothing itself. */
  renameEdits(place: Place, name: string): Promise<FileEdits[]>;
}
