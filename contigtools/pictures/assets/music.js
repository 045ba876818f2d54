// A piece's notes in time order, with what the user has selected and soloed.
//
// A note is drawn in a `line`: a voice, stream or fragment. `voice` is its cell in the table, and
// `pin` is 0, a voice's number, or a hand's letter.
class Music {
  static HANDS = { R: 1, L: 2 };

  constructor(data) {
    Object.assign(this, data);
    this.all = data.notes.map((row) => Object.fromEntries(data.fields.map((field, i) => [field, row[i]])));
    this.notes = this.all.filter((note) => note.line); // those in the bars that are drawn
    this.byIndex = new Map(this.notes.map((note) => [note.index, note]));
    this.voices = new Map(data.voices.map((voice) => [voice.number, voice]));
    this.lines = Map.groupBy(this.notes, (note) => note.line);
    for (const note of this.all) {
      note.previous = this.byIndex.get(note.previous);
      note.group = this.voices.get(note.voice).group;
      if (note.time) note.place += ` (${note.time})`;
    }
    this.selected = []; // the last is the one that the keys move from
    this.soloed = new Set();
  }

  get current() {
    return this.selected.at(-1);
  }

  // The voices that a note can be in: those of its own instrument.
  voicesFor(note) {
    return [...this.voices.values()].filter((voice) => voice.group === note.group);
  }

  // The voice that a note is in if its pin is obeyed.
  voiceOf(note) {
    const [own, hand] = [this.voices.get(note.voice), Music.HANDS[note.pin]];
    if (!hand) return this.voices.get(note.pin) ?? own;
    return own.hand === hand ? own : (this.voicesFor(note).find((voice) => voice.hand === hand) ?? own);
  }

  // A pin names a voice, so a stream or fragment keeps its line until the next page.
  lineOf(note) {
    return this.kind === "voice" ? this.voiceOf(note).number : note.line;
  }

  nameOf(pin) {
    return { R: "Right hand", L: "Left hand" }[pin] ?? this.voices.get(pin)?.name ?? `Voice ${pin}`;
  }

  colorOfLine(line) {
    const voice = this.shown.hands && this.kind === "voice" && this.voices.get(line);
    if (voice?.hand) line = this.voicesFor(voice).find(({ hand }) => hand === voice.hand).number;
    return this.colors[line];
  }

  colorOf(note) {
    return this.colorOfLine(this.lineOf(note));
  }

  audible(note) {
    return !this.soloed.size || this.soloed.has(this.lineOf(note));
  }

  // A moved note still counts in the line where it is drawn, so that one can go on along it.
  along(note, step) {
    const line = this.lines.get(note.line);
    return line[line.indexOf(note) + step];
  }

  // The notes of one line from `first` to `last`, in that direction.
  passage(first, last) {
    const line = this.lines.get(first.line);
    const [from, to] = [line.indexOf(first), line.indexOf(last)];
    if (to < 0) return [last];
    return from <= to ? line.slice(from, to + 1) : line.slice(to, from + 1).reverse();
  }

  // The next note above (-1) or below (1) among those that sound with this one.
  across(note, step) {
    const moment = note.on + Math.min(0.05, (note.off - note.on) / 2);
    const chord = this.notes.filter((other) => other.on <= moment && moment <= other.off);
    chord.sort((a, b) => b.pitch - a.pitch);
    return chord[chord.indexOf(note) + step];
  }

  // All the unsure links, and some more if those are few.
  get doubts() {
    const doubted = this.notes.filter((note) => note.previous && (note.confidence ?? 1) < 1);
    doubted.sort((a, b) => a.confidence - b.confidence);
    return doubted.filter((note, rank) => note.unsure || rank < 20);
  }

  // Pairs of notes whose pins `connect` refuses: they sound together, and cannot be one chord.
  get clashes() {
    const [pairs, held] = [[], new Map()];
    const pinned = this.all.filter((note) => note.pin > 0 && note.end > note.start);
    for (const note of pinned.sort((a, b) => a.start - b.start)) {
      const others = (held.get(note.pin) ?? []).filter((other) => other.end > note.start);
      const other = note.exclusive && others.find(({ voice }) => voice !== note.voice);
      if (other) pairs.push([other, note]);
      held.set(note.pin, [...others, note]);
    }
    return pairs;
  }

  // Where a moment lies on the sheet, between the onsets around it.
  xAt(time) {
    const after = this.notes.find((note) => note.on > time);
    const before = this.notes.findLast((note) => note.on <= time) ?? after;
    const [end, endX] = after ? [after.on, after.x] : [before.off, this.endX];
    const share = end > before.on ? Math.min(1, (time - before.on) / (end - before.on)) : 0;
    return before.x + share * (endX - before.x);
  }

  describe(note) {
    const facts = (...some) => some.filter(Boolean).join(" · ");
    const link = note.previous && `${note.wrong ? "Wrong link" : "Link"} from ${note.previous.name}`;
    const confidence = note.confidence !== null && `confidence ${percent(note.confidence)}`;
    return [
      facts(note.name, note.place),
      facts(
        note.label,
        this.voiceOf(note).name + (note.pin ? ", pinned" : ""),
        note.was && `was in ${this.nameOf(note.was)}`,
        note.part && `source: ${note.part}`,
      ),
      facts(link, confidence),
    ].join("\n").trim();
  }
}

// Rounded down, so that only certainty reads as 100%.
function percent(share) {
  return `${(Math.floor(share * 1000 + 1e-6) / 10).toFixed(1)}%`;
}
