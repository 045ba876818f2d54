// Where verovio put the first glyph of an element, in the score's own units.
function glyphOrigin(element) {
  const matrix = element.querySelector("use")?.transform.baseVal[0].matrix;
  return matrix && { x: matrix.e, y: matrix.f };
}

// The engraved score above the piano roll: one strip, in which both put a moment at the same x.
class Sheet {
  static MARGIN = 130; // kept between a note and the strip's edge; the clefs lie in it

  constructor(music) {
    this.music = music;
    this.strip = find(".strip");
    this.score = find(".score > svg");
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
      if (note.wrong) this.badge(note, "text", { class: "badge wrong", dx: -270, dy: -110 }, "×");
    }
    this.clefs = this.score && new Clefs(this.score, find(".score .gutter"));
    this.paint(music.notes);
  }

  // A mark behind the note's first head in the score.
  badge(note, name, attributes, text = "") {
    const head = note.heads[0];
    const origin = head && glyphOrigin(head);
    if (!origin) return undefined;
    const badge = svgElement(name, { ...attributes, transform: `translate(${origin.x + 113} ${origin.y})` });
    badge.textContent = text;
    head.closest(".measure").prepend(badge);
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

  get naturalHeight() {
    return [this.score, this.roll].reduce((sum, svg) => sum + (svg?.height.baseVal.value ?? 0), 0);
  }

  setZoom(zoom) {
    const { strip } = this;
    const middle = strip.scrollLeft && (strip.scrollLeft + strip.clientWidth / 2) / this.zoom;
    this.zoom = zoom;
    for (const svg of strip.querySelectorAll(".sheet > div > svg, .gutter > svg")) {
      svg.style.width = `${svg.getAttribute("width") * zoom}px`;
      svg.style.height = `${svg.getAttribute("height") * zoom}px`;
    }
    this.center(middle);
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

// The clefs and key signatures in force, held at the left edge while the score scrolls.
class Clefs {
  static WIDTH = 2400; // in the score's units

  constructor(score, gutter) {
    const units = score.querySelector(".definition-scale").viewBox.baseVal;
    this.unitsPerPixel = units.width / score.getAttribute("width");
    this.staves = [];
    for (const measure of score.querySelectorAll(".measure")) {
      measure.querySelectorAll(":scope > .staff").forEach((element, number) => {
        const staff = (this.staves[number] ??= { element, clef: [], keySig: [] });
        for (const sign of element.querySelectorAll(".clef, .keySig")) {
          const origin = glyphOrigin(sign);
          if (origin) staff[sign.classList[0]].push({ sign, x: origin.x });
        }
      });
    }
    const accidentals = this.staves.flatMap((staff) => staff.keySig.map(({ sign }) => sign.children.length));
    const width = Math.min(Clefs.WIDTH, 950 + 190 * Math.max(0, ...accidentals));
    this.svg = svgElement("svg", {
      viewBox: `0 0 ${width} ${units.height}`, "aria-hidden": true,
      width: width / this.unitsPerPixel, height: score.getAttribute("height"),
    });
    this.margins = score.querySelector(".page-margin").transform.baseVal[0].matrix;
    gutter.append(this.svg);
  }

  update(left) {
    const edge = left * this.unitsPerPixel;
    const group = svgElement("g", { transform: `translate(0 ${this.margins.f})` });
    for (const staff of this.staves) {
      for (const line of staff.element.querySelectorAll(":scope > path")) {
        const y = line.getPointAtLength(0).y;
        group.append(svgElement("path", { d: `M100 ${y}H${Clefs.WIDTH}`, stroke: "#000", "stroke-width": 13 }));
      }
      for (const [signs, x] of [[staff.clef, 190], [staff.keySig, 820]]) {
        const latest = signs.findLast((entry) => entry.x <= edge);
        if (!latest) continue;
        const copy = latest.sign.cloneNode(true);
        copy.setAttribute("transform", `translate(${x - latest.x} 0)`);
        // The naturals that cancel a key signature belong only where it changes.
        for (const natural of copy.querySelectorAll("[href^='#E261']")) natural.remove();
        group.append(copy);
      }
    }
    this.svg.replaceChildren(group);
    this.svg.style.visibility = left ? "visible" : "hidden";
  }
}

// The whole piece in small, with its unsure and wrong links and the part that is in view.
class Overview {
  constructor(element, sheet) {
    Object.assign(this, { element, sheet });
    const go = (event) => {
      if (event.buttons !== 1) return;
      element.setPointerCapture(event.pointerId);
      const box = element.getBoundingClientRect();
      sheet.center(((event.clientX - box.left) / box.width) * sheet.roll.getAttribute("width"));
    };
    element.addEventListener("pointerdown", go);
    element.addEventListener("pointermove", go);
  }

  draw(showWrong) {
    const { music, roll } = this.sheet;
    const canvas = this.element.querySelector("canvas");
    const { clientWidth: width, clientHeight: height } = canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [across, down] = [width / roll.getAttribute("width"), height / roll.getAttribute("height")];
    pen.fillStyle = getComputedStyle(canvas).getPropertyValue("--doubt");
    for (const note of music.notes) if (note.unsure) pen.fillRect(note.x * across - 1, 0, 2, height);
    for (const note of music.notes) {
      pen.globalAlpha = music.audible(note) ? 1 : 0.13;
      pen.fillStyle = music.colorOf(note);
      for (const bar of note.bars) {
        const [x, y, length] = ["x", "y", "width"].map((name) => bar.getAttribute(name));
        pen.fillRect(x * across, y * down, Math.max(1, length * across), 1.5);
      }
      pen.fillStyle = "#000";
      if (note.wrong && showWrong) pen.fillRect(note.x * across - 0.5, 0, 1, 6);
    }
  }

  update() {
    const { scrollLeft, clientWidth, scrollWidth } = this.sheet.strip;
    const { style } = this.element.querySelector(".window");
    style.left = `${(100 * scrollLeft) / scrollWidth}%`;
    style.width = `${(100 * clientWidth) / scrollWidth}%`;
  }
}
