// Where verovio put the first glyph of an element, in the score's own units.
function glyphOrigin(element) {
  const matrix = element.querySelector("use")?.transform.baseVal[0].matrix;
  return matrix && { x: matrix.e, y: matrix.f };
}

// A hollow head answers to the pointer on its rim alone: this lays something clear over the hole.
function fillHole(head) {
  const shapes = head.querySelector(".notehead");
  if (!shapes || shapes.querySelector("[href^='#E0A4']")) return; // SMuFL's black head
  const corners = [...shapes.querySelectorAll("polygon")].flatMap((polygon) => [...polygon.points]); // of a long
  const origin = glyphOrigin(shapes);
  if (origin) corners.push({ x: origin.x, y: origin.y - 90 }, { x: origin.x + 280, y: origin.y + 90 });
  const [xs, ys] = ["x", "y"].map((axis) => corners.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  if (xs.length) head.append(svgElement("rect", { class: "hole", x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y }));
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
    this.rings = Object.fromEntries(["selected", "pointed", "clashing"].map((kind) => [kind, new Rings(kind)]));
    this.noteOf = new Map();

    for (const note of music.all) Object.assign(note, { heads: [], bars: [], links: [] });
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
      note.heads.forEach(fillHole);
      if (note.was) this.badge(note, "circle", { class: "badge changed", r: 250 });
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
    const changed = new Set(notes);
    for (const note of notes.length ? music.notes : []) {
      if (!changed.has(note) && !changed.has(note.previous)) continue;
      const muted = !music.audible(note);
      for (const element of [...note.heads, ...note.bars]) {
        element.style.color = element.style.fill = music.colorOf(note);
        element.classList.toggle("muted", muted);
        element.classList.toggle("pinned", Boolean(note.pin));
        element.classList.toggle("changed", note.was > 0);
      }
      // Beams and a chord's stem belong to no one note: they go by the first.
      for (const head of note.heads) {
        const shared = head.closest(".beam") ?? head.closest(".chord");
        if (shared?.querySelector(".note") !== head) continue;
        shared.style.color = shared.style.fill = music.colorOf(note);
        for (const stem of shared.querySelectorAll(":scope > polygon, .chord > .stem")) stem.classList.toggle("muted", muted);
      }
      if (note.pin) note.pinBadge ??= this.badge(note, "text", { class: "badge pin", dx: 330, dy: -130 });
      if (note.pinBadge) note.pinBadge.textContent = music.voices.get(note.pin)?.key ?? (note.pin || "");
      const isBroken = Boolean(note.previous) && music.lineOf(note.previous) !== music.lineOf(note);
      for (const link of note.links) {
        link.classList.toggle("muted", muted);
        link.classList.toggle("stale", isBroken && !link.matches(".pin, .changed"));
        if (link.matches(".link")) link.style.stroke = music.colorOf(note);
      }
    }
  }

  // Ring the selected notes, and shade their stretch of time through score and roll.
  mark(notes) {
    notes = notes.filter((note) => note.line);
    this.rings.selected.set(notes);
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

  get firstInView() {
    const { left, music } = this;
    return music.notes.find((note) => note.x >= left) ?? music.notes.at(-1);
  }

  center(x) {
    this.strip.scrollLeft = x * this.zoom - this.strip.clientWidth / 2;
  }

  reveal(note, centered) {
    if (!note.line) return;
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
