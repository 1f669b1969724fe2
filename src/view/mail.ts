/** An inhabitant's mail, as the tools read it. */
import type { JsonObject } from "../log/json.ts";

export type Note = {
  readonly tick: number;
  readonly type: string;
  readonly actor: string;
  readonly rule: string;
  readonly data: JsonObject;
};

/** A note that need not be loaded to be counted. */
export type Letter = {
  readonly n: number;
  /** Null for something overheard. */
  readonly type: string | null;
  /** True if the reader is its actor. */
  readonly own: boolean;
  read(): Note;
};

/** Just after note `n` of a period. `n` counts hidden notes too, so it must never be shown. */
export type MailPlace = { readonly period: number; readonly n: number };

/** `version` is the registry's, when the reader last observed. */
export type Bookmark = MailPlace & { readonly version: number };

export interface Mail {
  /** The newest period. Period p is the close of tick p − 1, and then all of tick p. */
  readonly period: number;
  /** In order. Of what was overheard, only the last `overheard`. */
  letters(reader: string, period: number, after?: number, overheard?: number): Letter[];
  end(period: number): MailPlace;
  /** How far `observe` has read. It is not world state, and after a restart it may be a little behind. */
  bookmark(reader: string): Bookmark | undefined;
  setBookmark(reader: string, place: Bookmark): void;
}
