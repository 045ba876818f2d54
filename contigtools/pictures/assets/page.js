// Puts the parts together, and redraws what shows a change.
class Page {
  constructor() {
    const music = (this.music = new Music(JSON.parse(find("script").textContent)));
    const edits = (this.edits = new Edits(music, (notes) => this.edited(notes)));
    this.sheet = new Sheet(music);
    this.overview = new Overview(find(".overview"), this.sheet);
    this.transport = new Transport(music, this.sheet);
    this.panel = new Panel(music, edits);
    this.saver = new Saver(music, edits);
    this.options = new Options(this);
    this.addLists();
    this.addPointing();
    addKeys(this);
    find(".undo").onclick = () => edits.undo();
    find(".redo").onclick = () => edits.redo();
    this.sheet.strip.onscroll = () => this.scrolled();
    new ResizeObserver(() => this.redraw([])).observe(this.sheet.strip);
    this.showPins();
    this.select([]);
    this.saver.restoreDraft();
  }

  addLists() {
    const { music } = this;
    const names = ["doubts", "errors", "changes", "clashes", "pins"];
    const list = (name) => [name, new List(`.${name}`, music, (note) => this.jump(note))];
    const { doubts, errors, changes } = (this.lists = Object.fromEntries(names.map(list)));
    const link = (note) => `${note.previous?.name ?? ""} → ${note.name}`;
    doubts.fill(music.doubts, (note) => [link(note), percent(note.confidence)]);
    errors.fill(music.notes.filter((note) => note.wrong), (note) => [link(note), ""]);
    changes.fill(music.all.filter((note) => note.was), (note) => [note.name, `from ${music.nameOf(note.was)}`]);
  }

  addPointing() {
    const { music, sheet } = this;
    const tooltip = find(".tooltip");
    const noteAt = (event) => sheet.noteOf.get(event.target.closest(".note"));
    sheet.strip.onpointerover = sheet.strip.onpointerleave = (event) => {
      const note = noteAt(event);
      sheet.rings.pointed.set(note ? [note] : []);
      tooltip.hidden = !note;
      if (!note) return;
      tooltip.textContent = music.describe(note);
      tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 4)}px`;
      tooltip.style.top = `${Math.min(event.clientY + 18, innerHeight - tooltip.offsetHeight - 4)}px`;
    };
    find(".sheet").onclick = (event) => {
      const note = noteAt(event);
      if (note) this.choose(note, event.shiftKey);
      else this.select([]);
    };
  }

  select(notes) {
    this.music.selected = notes;
    this.sheet.mark(notes);
    this.panel.update();
    for (const list of Object.values(this.lists)) list.mark();
  }

  choose(note, extend) {
    const first = this.music.selected[0];
    this.select(extend && first ? this.music.passage(first, note) : [note]);
  }

  // A note outside the bars that are drawn is selected too, so that its pin can be changed.
  jump(note) {
    this.sheet.reveal(note, true);
    this.select([note]);
    if (note.line) this.transport.refresh(note.on);
  }

  // Go to the note that `next` finds from the current one; with none selected, to the first in view.
  walk(next, extend) {
    const note = this.music.current?.line ? next(this.music.current) : this.sheet.firstInView;
    if (!note) return;
    this.sheet.reveal(note, false);
    this.choose(note, extend && this.music.current?.line);
  }

  edited(notes) {
    const [changed, drawn] = [new Set(notes), notes.filter((note) => note.line)];
    const clash = this.showPins().find((pair) => pair.some((note) => changed.has(note)));
    if (clash) say(`Contradictory pins: ${clash.map((note) => `${note.name} at ${note.place}`).join(" and ")} sound together`);
    if (drawn.length && !drawn.some((note) => this.sheet.shows(note.x))) this.sheet.reveal(drawn[0], true);
    this.redraw(drawn);
    this.panel.update();
    this.saver.update();
  }

  // Returns the pairs of pins that contradict each other.
  showPins() {
    const { music, lists, edits } = this;
    const { clashes } = music;
    const clashing = [...new Set(clashes.flat())];
    const cells = (note) => [note.name, `to ${music.nameOf(note.pin)}`];
    lists.pins.fill(music.all.filter((note) => note.pin), cells);
    lists.clashes.fill(clashing, cells);
    this.sheet.rings.clashing.set(clashing);
    find(".undo").disabled = !edits.done.length;
    find(".redo").disabled = !edits.undone.length;
    return clashes;
  }

  redraw(notes) {
    this.sheet.paint(notes);
    this.overview.draw();
    this.scrolled();
    if (!notes.length) return;
    for (const list of Object.values(this.lists)) list.recolor(notes);
    this.transport.refresh();
  }

  scrolled() {
    this.sheet.clefs?.update(this.sheet.left, this.sheet.zoom);
    this.overview.update();
  }
}

const page = new Page();
