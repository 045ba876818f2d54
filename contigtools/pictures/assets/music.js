// A piece's notes in time order, with what the user has selected, soloed and pinned.
class Music {
  constructor(data) {
    Object.assign(this, data);
    this.notes = data.notes.map((row) => Object.fromEntries(data.fields.map((field, i) => [field, row[i]])));
    this.byIndex = new Map(this.notes.map((note) => [note.index, note]));
    for (const note of this.notes) {
      note.previous = this.byIndex.get(note.previous);
      note.place = `bar ${note.bar}, beat ${note.beat}${note.time && ` (${note.time})`}`;
    }
    this.selected = []; // the last is the one that the keys move from
    this.soloed = new Set();
    this.unsaved = false;
  }

  get current() {
    return this.selected.at(-1);
  }

  // A pin names a voice, so a stream or fragment keeps its number until `connect` runs again.
  voiceOf(note) {
    return (this.kind === "voice" && note.pin) || note.voice;
  }

  colorOf(note) {
    return this.colors[this.voiceOf(note)] ?? "#555";
  }

  audible(note) {
    return !this.soloed.size || this.soloed.has(this.voiceOf(note));
  }

  // A moved note still counts in its old voice, so that one can go on correcting along it.
  lineOf(note) {
    return this.notes.filter((other) => other.voice === note.voice);
  }

  along(note, step) {
    const line = this.lineOf(note);
    return line[line.indexOf(note) + step];
  }

  // The notes of one voice from `first` to `last`, in that direction.
  passage(first, last) {
    const line = this.lineOf(first);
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

  get doubts() {
    const doubted = this.notes.filter((note) => note.previous && (note.confidence ?? 1) < 1);
    doubted.sort((a, b) => a.confidence - b.confidence);
    return doubted.filter((note, rank) => rank < (note.unsure ? 200 : 20));
  }

  pin(voice) {
    for (const note of this.selected) note.pin = voice;
    this.unsaved = true;
  }

  // The table as it came, with the pin column brought up to date.
  pinnedTable() {
    const lines = [...this.table];
    for (const note of this.notes) {
      const cells = lines[note.row].split("\t");
      cells[this.pinColumn] = note.pin || ".";
      lines[note.row] = cells.join("\t");
    }
    return lines.join("\n");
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
    const lines = [`${note.name} · ${note.place}`, note.line];
    if (note.pin) lines[1] += ` · pinned to voice ${note.pin}`;
    if (note.part) lines[1] += ` · source: ${note.part}`;
    if (note.previous) {
      const facts = [`${note.wrong ? "Wrong link" : "Link"} from ${note.previous.name}`];
      if (note.confidence !== null) facts.push(`confidence ${percent(note.confidence)}`);
      lines.push(facts.join(" · "));
    } else if (note.confidence !== null) {
      lines.push(`Confidence ${percent(note.confidence)}`);
    }
    return lines.join("\n");
  }
}

// Rounded down, so that only certainty reads as 100%.
function percent(share) {
  return `${(Math.floor(share * 1000 + 1e-6) / 10).toFixed(1)}%`;
}
