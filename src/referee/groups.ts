const NONE: ReadonlySet<never> = new Set();

/** An index from a key to a set, which forgets a key when its set is empty. */
export class Groups<Key, Member> {
  private readonly sets = new Map<Key, Set<Member>>();

  get(key: Key): ReadonlySet<Member> {
    return this.sets.get(key) ?? NONE;
  }

  keys(): Iterable<Key> {
    return this.sets.keys();
  }

  add(key: Key, member: Member): void {
    const set = this.sets.get(key);
    if (set === undefined) this.sets.set(key, new Set<Member>().add(member));
    else set.add(member);
  }

  delete(key: Key, member: Member): void {
    const set = this.sets.get(key);
    if (set?.delete(member) && set.size === 0) this.sets.delete(key);
  }
}
