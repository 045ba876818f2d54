// The controls that change what is shown: solos, marks, the bar in view and the size.
class Options {
  constructor(page) {
    const { music, sheet } = page;
    Object.assign(this, { page, music, sheet });
    this.addSolos();
    this.addBoxes();
    this.addBarBox();
    this.addZoom();
  }

  addSolos() {
    const { music } = this;
    const button = (value, label, action, ...face) =>
      element("button", { value, title: label, ariaLabel: label, ariaPressed: false, onclick: once(action) }, ...face);
    for (const [line, name] of Object.entries(music.legend)) {
      find(".solos").append(button(line, `Solo ${name}`, () => this.solo(+line), swatch(music.colorOfLine(+line)), name));
    }
    // Streams are too many for a button each: this one solos the stream of the selected note.
    if (!Object.keys(music.legend).length) {
      find(".solos").append(button("", `Solo the selected ${music.kind}`, () => this.solo(), `Selected ${music.kind}`));
    }
  }

  // That line, or else the selected note's.
  solo(line) {
    const { current, soloed } = this.music;
    line ??= current ? this.music.lineOf(current) : [...soloed][0];
    if (line === undefined) return;
    if (!soloed.delete(line)) soloed.add(line);
    this.refresh();
  }

  refresh() {
    const { music } = this;
    for (const button of findAll(".solos button")) {
      button.ariaPressed = button.value ? music.soloed.has(+button.value) : music.soloed.size > 0;
      button.querySelector(".swatch")?.style.setProperty("background", music.colorOfLine(+button.value));
    }
    this.page.redraw(music.notes);
    this.page.panel.update();
  }

  addBoxes() {
    const { music } = this;
    find("[name=wrong]").parentNode.hidden = !music.notes.some((note) => note.wrong);
    find("[name=hands]").parentNode.hidden = music.kind !== "voice" || !music.notes.some((note) => music.voiceOf(note).hand);
    for (const box of findAll("[type=checkbox]")) {
      const show = () => document.body.classList.toggle(`no-${box.name}`, !box.checked);
      box.checked = music.shown[box.name];
      show();
      box.onchange = () => {
        music.shown[box.name] = box.checked;
        show();
        this.refresh();
      };
    }
  }

  addBarBox() {
    const box = find("input.bar");
    box.oninput = () => box.setCustomValidity("");
    box.form.onsubmit = (event) => {
      event.preventDefault();
      const wanted = box.value.trim();
      const note = this.music.notes.find(({ bar }) => bar === wanted || parseInt(bar) >= parseInt(wanted));
      box.setCustomValidity(note || !wanted ? "" : "No such bar");
      if (!box.reportValidity()) return;
      box.value = "";
      this.sheet.strip.focus({ preventScroll: true });
      if (note) this.page.jump(note);
    };
  }

  addZoom() {
    const { sheet } = this;
    const zoom = find(".zoom");
    const fitting = (sheet.strip.clientHeight - 24) / sheet.naturalHeight;
    zoom.value = Math.min(1.3, Math.max(0.6, Math.floor(fitting * 20) / 20));
    zoom.oninput = () => {
      sheet.setZoom(+zoom.value);
      this.page.scrolled();
    };
    zoom.oninput();
  }
}
