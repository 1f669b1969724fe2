const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;
const PLACEHOLDER = /\{([^{}]*)\}/g;

/** Characters are counted in code points, as JSON Schema counts them. */
export function lengthOf(text: string): number {
  return text.length - (text.match(SURROGATE_PAIR)?.length ?? 0);
}

/** The names in a template's braces, each once. */
export function placeholdersOf(template: string): string[] {
  return [...new Set(Array.from(template.matchAll(PLACEHOLDER), ([, name = ""]) => name))];
}
