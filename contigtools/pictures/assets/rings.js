// Rings of one kind around some notes, in both score and roll.
class Rings {
  constructor(kind) {
    this.kind = kind;
    this.drawn = new Map();
  }

  // Everything is measured before anything changes, since each change makes measuring slow again.
  set(notes) {
    const measured = (element, margin) => ({ element, margin, box: element.getBBox() });
    const added = notes.filter((note) => !this.drawn.has(note)).map((note) => [
      note,
      [
        ...note.heads.map((head) => measured(head.querySelector(".notehead") ?? head, 75)),
        ...note.bars.map((bar) => measured(bar, 3)),
      ],
    ]);
    const wanted = new Set(notes);
    for (const [note, rings] of this.drawn) {
      if (wanted.has(note)) continue;
      for (const ring of rings) ring.remove();
      this.drawn.delete(note);
    }
    for (const [note, shapes] of added) this.drawn.set(note, shapes.map((shape) => this.around(shape)));
  }

  around({ element, margin, box }) {
    const ring = svgElement("rect", {
      class: `ring ${this.kind}`, rx: margin * 2, x: box.x - margin, y: box.y - margin,
      width: box.width + 2 * margin, height: box.height + 2 * margin,
    });
    element.after(ring);
    return ring;
  }
}
