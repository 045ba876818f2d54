// The clefs and key signatures in force, held at the left edge while the score scrolls.
class Clefs {
  static CLEF = 190; // places and widths in the score's units
  static KEY = 820;
  static ACCIDENTAL = 190;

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
      for (const [signs, x] of [[staff.clef, Clefs.CLEF], [staff.keySig, Clefs.KEY]]) {
        const latest = signs.findLast((entry) => entry.x <= left * unitsPerPixel) ?? signs[0];
        if (!latest) continue;
        const copy = latest.sign.cloneNode(true);
        copy.setAttribute("transform", `translate(${x - latest.x} 0)`);
        accidentals = Math.max(accidentals, copy.querySelectorAll(".keyAccid").length);
        group.append(copy);
      }
    }
    const width = Clefs.KEY + Clefs.ACCIDENTAL * (accidentals + 0.7);
    this.svg.setAttribute("viewBox", `0 0 ${width} ${units.height}`);
    this.svg.style.width = `${(width / unitsPerPixel) * zoom}px`;
    this.svg.style.height = `${(units.height / unitsPerPixel) * zoom}px`;
    this.svg.replaceChildren(group);
  }

  static stavesOf(system) {
    const staves = [];
    for (const measure of system.querySelectorAll(".measure")) {
      measure.querySelectorAll(":scope > .staff").forEach((element, number) => {
        const lines = () => [...element.querySelectorAll(":scope > path")].map((line) => line.getPointAtLength(0).y);
        const staff = (staves[number] ??= { lines: lines(), clef: [], keySig: [] });
        for (const sign of element.querySelectorAll(".clef, .keySig")) {
          const origin = glyphOrigin(sign);
          if (origin) staff[sign.classList[0]].push({ sign, x: origin.x });
        }
      });
    }
    return staves;
  }
}
