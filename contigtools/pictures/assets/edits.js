// The one way in which a note's voice and pin change, so that every change can be undone.
class Edits {
  constructor(music, onChange) {
    Object.assign(this, { music, onChange, done: [], undone: [] });
    this.original = new Map(music.all.map((note) => [note, { voice: note.voice, pin: note.pin }]));
  }

  // `changes` are pairs of a note and its new `voice`, `pin` or both.
  apply(label, changes) {
    changes = changes.filter(([note, values]) => Edits.differs(note, values));
    if (!changes.length) return;
    this.undone = [];
    this.perform({ label, changes }, this.done, "");
  }

  undo() {
    if (this.done.length) this.perform(this.done.pop(), this.undone, "Undone: ");
  }

  redo() {
    if (this.undone.length) this.perform(this.undone.pop(), this.done, "Redone: ");
  }

  // Make the changes, and put their opposite on the stack.
  perform({ label, changes }, stack, prefix) {
    stack.push({ label, changes: changes.map(([note]) => [note, { voice: note.voice, pin: note.pin }]) });
    for (const [note, values] of changes) Object.assign(note, values);
    say(prefix + label);
    this.onChange(changes.map(([note]) => note));
  }

  // All that differs from the page as it came, as text.
  get state() {
    const edited = this.music.all.filter((note) => Edits.differs(note, this.original.get(note)));
    return edited.length ? JSON.stringify(edited.map(({ index, voice, pin }) => [index, voice, pin])) : "";
  }

  restore(label, state) {
    const notes = new Map(this.music.all.map((note) => [note.index, note]));
    this.apply(label, JSON.parse(state).map(([index, voice, pin]) => [notes.get(index), { voice, pin }]));
  }

  static differs(note, values) {
    return Object.entries(values).some(([key, value]) => note[key] !== value);
  }
}
