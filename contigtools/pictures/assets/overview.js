// The whole piece in small, with its unsure and wrong links, its changes, and the part that is in view.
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

  draw() {
    const { music, roll } = this.sheet;
    const canvas = this.element.querySelector("canvas");
    const { clientWidth: width, clientHeight: height } = canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [across, down] = [width / roll.getAttribute("width"), height / roll.getAttribute("height")];
    const [doubt, changed] = ["--doubt", "--change"].map((name) => getComputedStyle(canvas).getPropertyValue(name));
    pen.fillStyle = doubt;
    for (const note of music.notes.filter(({ unsure }) => unsure)) {
      pen.globalAlpha = Math.min(1, 2 * (1 - note.confidence) + 0.1);
      pen.fillRect(note.x * across - 1, 0, 2, height);
    }
    for (const note of music.notes) {
      pen.globalAlpha = music.audible(note) ? 1 : 0.13;
      pen.fillStyle = music.colorOf(note);
      for (const bar of note.bars) {
        const [x, y, length] = ["x", "y", "width"].map((name) => bar.getAttribute(name));
        pen.fillRect(x * across, y * down, Math.max(1, length * across), 1.5);
      }
      pen.fillStyle = "#000";
      if (note.wrong && music.shown.wrong) pen.fillRect(note.x * across - 0.5, 0, 1, 6);
      pen.fillStyle = changed;
      if (note.was) pen.fillRect(note.x * across - 1, height - 6, 2, 6);
    }
  }

  update() {
    const { scrollLeft, clientWidth, scrollWidth } = this.sheet.strip;
    const { style } = this.element.querySelector(".window");
    style.left = `${(100 * scrollLeft) / scrollWidth}%`;
    style.width = `${(100 * clientWidth) / scrollWidth}%`;
  }
}
