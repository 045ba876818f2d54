// Where verovio put the first glyph of an element, in the score's own units.
function glyphOrigin(element) {
  const matrix = element.querySelector("use")?.transform.baseVal[0].matrix;
  return matrix && { x: matrix.e, y: matrix.f };
}

// The engraved score above the piano roll: one strip, in which both put a moment at the same x.
class Sheet {
  static MARGIN = 130; // kept between a note and the strip's edge; the clefs lie in it
  // On a disc, since a bare cross would read as a double sharp.
  static CROSS = "M-390 -250a150 150 0 1 0 300 0a150 150 0 1 0 -300 0m90 -60l120 120m0 -120l-120 120";

  constructor(music) {
    this.music = music;
    this.strip = find(".strip");
    this.systems = [...findAll(".score > svg")];
    this.roll = find(".roll > svg");
    this.cursor = find(".cursor");
    this.rings = { selected: [], pointed: [] };
    this.noteOf = new Map();

    for (const note of music.notes) Object.assign(note, { heads: [], bars: [], links: [] });
    const attach = (elements, list, indexOf) => {
      for (const element of elements) {
        const note = music.byIndex.get(parseInt(indexOf(element)));
        note?.[list].push(element);
        this.noteOf.set(element, note);
      }
    };
    attach(findAll(".score .note"), "heads", (element) => element.id.slice(1));
    attach(this.roll.querySelectorAll(".note"), "bars", (element) => element.dataset.note);
    attach(this.roll.querySelectorAll("[data-into]"), "links", (element) => element.dataset.into);
    for (const note of music.notes) {
      if (note.unsure) this.badge(note, "circle", { class: "badge unsure", r: 230 });
      if (note.wrong) this.badge(note, "path", { class: "badge wrong", d: Sheet.CROSS });
    }
    this.clefs = this.systems.length ? new Clefs(this.systems, find(".score .gutter")) : null;
    this.paint(music.notes);
  }

  // A mark at the note's first head in the score. A circle lies behind the notes.
  badge(note, name, attributes) {
    const head = note.heads[0];
    const origin = head && glyphOrigin(head);
    if (!origin) return undefined;
    const badge = svgElement(name, { ...attributes, transform: `translate(${origin.x + 113} ${origin.y})` });
    head.closest(".measure")[name === "circle" ? "prepend" : "append"](badge);
    note.links.push(badge);
    return badge;
  }

  paint(notes) {
    const { music } = this;
    const moved = (note) => note !== undefined && music.voiceOf(note) !== note.voice;
    for (const note of notes) {
      const muted = !music.audible(note);
      for (const element of [...note.heads, ...note.bars]) {
        element.style.color = element.style.fill = music.colorOf(note);
        element.classList.toggle("muted", muted);
        element.classList.toggle("pinned", note.pin > 0);
      }
      // Beams and a chord's stem belong to no one note: they keep the colour of their staff.
      for (const head of note.heads) {
        const shared = head.closest(".beam") ?? head.closest(".chord");
        if (shared) shared.style.color = shared.style.fill = music.colors[note.voice];
        const stems = shared?.querySelectorAll(":scope > polygon, .chord > .stem") ?? [];
        for (const stem of stems) stem.classList.toggle("muted", muted);
      }
      if (note.pin) note.pinBadge ??= this.badge(note, "text", { class: "badge pin", dx: 330, dy: -130 });
      if (note.pinBadge) note.pinBadge.textContent = note.pin || "";
      for (const link of note.links) {
        link.classList.toggle("muted", muted);
        link.classList.toggle("stale", link !== note.pinBadge && (moved(note) || moved(note.previous)));
      }
    }
  }

  // Circle these notes in both pictures, in place of the last ones of this kind.
  ring(kind, notes) {
    for (const ring of this.rings[kind]) ring.remove();
    const around = (element, margin) => {
      const box = element.getBBox();
      const ring = svgElement("rect", {
        class: `ring ${kind}`, rx: margin * 2, x: box.x - margin, y: box.y - margin,
        width: box.width + 2 * margin, height: box.height + 2 * margin,
      });
      element.after(ring);
      return ring;
    };
    this.rings[kind] = notes.flatMap((note) => [
      ...note.heads.map((head) => around(head.querySelector(".notehead") ?? head, 75)),
      ...note.bars.map((bar) => around(bar, 3)),
    ]);
  }

  // Ring the selected notes, and shade their stretch of time through score and roll.
  mark(notes) {
    this.ring("selected", notes);
    const band = find(".band");
    band.hidden = !notes.length;
    if (!notes.length) return;
    const [left, right] = [notes[0].x, notes.at(-1).x].sort((a, b) => a - b);
    const share = (x) => `${(100 * x) / this.roll.getAttribute("width")}%`;
    Object.assign(band.style, { left: share(left - 5), width: share(right - left + 19) });
  }

  get naturalHeight() {
    const height = (svg) => +svg.getAttribute("height");
    return Math.max(0, ...this.systems.map(height)) + height(this.roll);
  }

  setZoom(zoom) {
    const { strip } = this;
    const middle = strip.scrollLeft && (strip.scrollLeft + strip.clientWidth / 2) / this.zoom;
    this.zoom = zoom;
    for (const svg of strip.querySelectorAll(".sheet > div > svg, .roll .gutter > svg")) {
      svg.style.width = `${svg.getAttribute("width") * zoom}px`;
      svg.style.height = `${svg.getAttribute("height") * zoom}px`;
    }
    if (middle) this.center(middle);
  }

  // The x at the left edge, past the clefs.
  get left() {
    return this.strip.scrollLeft && this.strip.scrollLeft / this.zoom + Sheet.MARGIN;
  }

  shows(x) {
    const right = (this.strip.scrollLeft + this.strip.clientWidth) / this.zoom;
    return this.left <= x && x <= right - Sheet.MARGIN / 2;
  }

  center(x) {
    this.strip.scrollLeft = x * this.zoom - this.strip.clientWidth / 2;
  }

  reveal(note, centered) {
    if (centered || !this.shows(note.x)) this.center(note.x);
    (note.heads[0] ?? note.bars[0]).scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  // Move the playing cursor, and turn the page when it reaches the edge.
  follow(x) {
    this.cursor.hidden = false;
    this.cursor.style.transform = `translateX(${x * this.zoom}px)`;
    if (!this.shows(x)) this.strip.scrollLeft = (x - Sheet.MARGIN - 10) * this.zoom;
  }
}
