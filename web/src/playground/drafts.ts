// The visitor's own sketches, kept in the browser. Each has a key of its own, so tabs do not write over each other.

export interface Draft {
  id: string;
  /** What it was begun from. */
  title: string;
  text: string;
  /** In milliseconds since 1970. */
  edited: number;
}

const prefix = "limn-draft:";

/** The last edited first. There are none where the browser denies the page its storage. */
export function listDrafts(): Draft[] {
  try {
    return Object.entries<string>(localStorage)
      .flatMap(([key, stored]) => (key.startsWith(prefix) ? [JSON.parse(stored) as Draft] : []))
      .sort((a, b) => b.edited - a.edited);
  } catch {
    return [];
  }
}

export function findDraft(id: string): Draft | undefined {
  return listDrafts().find((draft) => draft.id === id);
}

/**
 * Stores the text in place of `last`, or as a new draft if there was none or another tab has changed that since.
 * It gives nothing if the storage is full or denied.
 */
export function storeDraft(last: Draft | undefined, title: string, text: string): Draft | undefined {
  const id = last && findDraft(last.id)?.text === last.text ? last.id : Math.random().toString(36).slice(2, 10);
  const draft = { id, title, text, edited: Date.now() };
  try {
    localStorage.setItem(prefix + id, JSON.stringify(draft));
    return draft;
  } catch {
    return undefined;
  }
}

export function deleteDraft({ id }: Draft): void {
  localStorage.removeItem(prefix + id);
}
