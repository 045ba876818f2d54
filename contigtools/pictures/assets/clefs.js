// The clefs and key signatures in force, held at the left edge while the score scrolls.
class Clefs {
  static CLEF = 190; // places and widths in the score's units
  static KEY = 820;
  static ACCIDENTAL = 190;
  static STEP = 90; // from a line to a space

  constructor(systems, gutter) {
    this.systems = systems;
    this.svg = svgElement("svg", {});
    gutter.append(this.svg);
  }

  // `left` is the x at which the music in view begins, or 0 if nothing has scrolled away.
  update(left, zoom) {
    this.svg.style.visibility = left ? "visible" : "hidden";
    const system = this.systems.find((svg, number) => {
      const width = +svg.getAttribute("width");
      if (left < width || number === this.systems.length - 1) return true;
      left -= width;
      return false;
    });
    const units = system.querySelector(".definition-scale").viewBox.baseVal;
    const unitsPerPixel = units.width / system.getAttribute("width");
    const margin = system.querySelector(".page-margin").transform.baseVal[0].matrix.f;
    const group = svgElement("g", { transform: `translate(0 ${margin})` });
    let accidentals = 0;
    for (const staff of (system.staves ??= Clefs.stavesOf(system))) {
      for (const y of staff.lines) {
        group.append(svgElement("path", { d: `M100 ${y}h3000`, stroke: "#000", "stroke-width": 13 }));
      }
      const inForce = (signs) => signs.findLast(({ x }) => x <= left * unitsPerPixel) ?? signs[0];
      const place = ({ sign, x }, newX, down) => {
        const copy = group.appendChild(sign.cloneNode(true));
        copy.setAttribute("transform", `translate(${newX - x} ${down})`);
      };
      const [clef, key] = [inForce(staff.clef), inForce(staff.keySig)];
      place(clef, Clefs.CLEF, 0);
      if (!key) continue;
      // The clef may have changed since the key signature was drawn: move it by at most a fourth.
      const steps = Clefs.stepOfC(clef) - Clefs.stepOfC(key.clef);
      place(key, Clefs.KEY, (steps - 7 * Math.round(steps / 7)) * Clefs.STEP);
      accidentals = Math.max(accidentals, key.sign.querySelectorAll(".keyAccid").length);
    }
    const width = Clefs.KEY + Clefs.ACCIDENTAL * (accidentals + 0.7);
    this.svg.setAttribute("viewBox", `0 0 ${width} ${units.height}`);
    this.svg.style.width = `${(width / unitsPerPixel) * zoom}px`;
    this.svg.style.height = `${(units.height / unitsPerPixel) * zoom}px`;
    this.svg.replaceChildren(group);
  }

  // Where a clef puts a C, in steps down the page. Glyphs are named by their SMuFL code points.
  static stepOfC({ sign, y }) {
    const glyph = sign.querySelector("use").getAttribute("href");
    const [isG, isF] = [/^#E0(5[0-9AB]|7A)/.test(glyph), /^#E0(6[2-8]|7C)/.test(glyph)];
    return y / Clefs.STEP - (isG ? 3 : isF ? 4 : 0);
  }

  static stavesOf(system) {
    const staves = [];
    for (const measure of system.querySelectorAll(".measure")) {
      measure.querySelectorAll(":scope > .staff").forEach((element, number) => {
        const lines = () => [...element.querySelectorAll(":scope > path")].map((line) => line.getPointAtLength(0).y);
        const staff = (staves[number] ??= { lines: lines(), clef: [], keySig: [] });
        for (const sign of element.querySelectorAll(".clef, .keySig")) {
          const origin = glyphOrigin(sign);
          if (origin) staff[sign.classList[0]].push({ sign, ...origin, clef: staff.clef.at(-1) });
        }
      });
    }
    return staves;
  }
}
