// A side list of notes to go to. It is one stop for the Tab key, and remembers how far one has got.
class List {
  constructor(selector, music, jump) {
    Object.assign(this, { music, jump, element: find(selector), notes: [], buttons: [], at: -1 });
    this.box = this.element.querySelector("ol");
    this.box.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      event.stopPropagation();
      this.step(step);
      this.buttons[this.at].focus({ preventScroll: true });
    };
  }

  // `cells(note)` gives the two columns after the note's place.
  fill(notes, cells) {
    this.at = notes.indexOf(this.notes[this.at]);
    this.notes = notes;
    this.buttons = notes.map((note, at) => {
      const texts = [note.place, ...cells(note)].map((text) => element("span", {}, text));
      const onclick = () => this.go(at);
      const tabIndex = at === Math.max(this.at, 0) ? 0 : -1;
      return element("button", { onclick, tabIndex }, swatch(this.music.colorOf(note)), ...texts);
    });
    this.box.replaceChildren();
    for (const button of this.buttons) this.box.append(element("li", {}, button));
    this.element.hidden = !notes.length;
    this.element.querySelector(".count").textContent = notes.length;
    this.mark();
  }

  // Bring the swatches up to date: of these notes, or of all.
  recolor(notes = this.notes) {
    const changed = new Set(notes);
    this.notes.forEach((note, at) => {
      if (changed.has(note)) this.buttons[at].firstChild.style.background = this.music.colorOf(note);
    });
  }

  // Go to the next (1) or the previous (-1) entry.
  step(step) {
    const { length } = this.notes;
    if (length) this.go(((this.at < 0 ? Math.min(step, 0) : this.at + step) + length) % length);
  }

  go(at) {
    this.buttons[Math.max(this.at, 0)].tabIndex = -1;
    this.at = at;
    const button = this.buttons[at];
    button.tabIndex = 0;
    // Only the list scrolls: `scrollIntoView` would move the page too, and the note with it.
    const { offsetTop: top, offsetHeight: height } = button.parentNode;
    this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top + height - this.box.clientHeight));
    const note = this.notes[at];
    const where = note.line ? "" : `, at ${note.place}, outside these bars`;
    say(`${this.element.querySelector(".name").textContent}: ${at + 1} of ${this.notes.length}${where}`);
    this.jump(note);
  }

  // Show which entry is the selected note.
  mark() {
    this.box.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.buttons[this.notes.indexOf(this.music.current)]?.setAttribute("aria-current", "true");
  }
}
