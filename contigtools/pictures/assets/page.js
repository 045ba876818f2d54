// The controls: they change the music's state and redraw what shows it.
class Page {
  constructor() {
    this.music = new Music(JSON.parse(find("script").textContent));
    this.sheet = new Sheet(this.music);
    this.overview = new Overview(find(".overview"), this.sheet);
    this.player = new Player(
      (time) => this.sheet.follow(this.music.xAt(time)),
      () => {
        find(".play").textContent = "Play";
        this.sheet.cursor.hidden = true;
      },
    );
    this.addVoiceButtons();
    this.addOptions();
    this.addPointing();
    this.list(".doubts", this.music.doubts, (note) => percent(note.confidence));
    this.list(".errors", this.music.notes.filter((note) => note.wrong), () => "");
    find(".play").onclick = () => this.togglePlay();
    find(".speed").onchange = () => this.replay();
    find(".save").onclick = () => this.save();
    this.sheet.strip.onscroll = () => this.scrolled();
    new ResizeObserver(() => this.redraw([])).observe(this.sheet.strip);
    // A line may break between the command's words, but not at an option's hyphens.
    const words = find("code").textContent.split(/( )/);
    find("code").replaceChildren(...words.map((word) => (word === " " ? word : element("span", {}, word))));
    this.select([]);
    this.listPins();
    this.sheet.strip.focus({ preventScroll: true, focusVisible: false });
  }

  addVoiceButtons() {
    const { music } = this;
    const button = (voice, label, onclick, ...face) =>
      element("button", { value: voice, title: label, ariaLabel: label, onclick }, ...face);
    for (const [voice, label] of Object.entries(music.legend)) {
      const solo = button(voice, `Solo ${music.kind} ${label}`, () => this.solo(+voice), swatch(music.colors[voice]), label);
      solo.ariaPressed = false;
      find(".solos").append(solo);
    }
    // Streams are too many for a button each: this one solos the stream of the selected note.
    if (!Object.keys(music.legend).length) {
      const solo = () => this.solo(music.current ? music.voiceOf(music.current) : [...music.soloed][0]);
      find(".solos").append(button("", `Solo the selected ${music.kind}`, solo, `Selected ${music.kind}`));
    }
    for (let voice = 1; voice <= music.voices; voice++) {
      const face = music.kind === "voice" ? [swatch(music.colors[voice]), voice] : [voice];
      find(".moves").append(button(voice, `Move to voice ${voice}`, () => this.pin(voice), ...face));
    }
  }

  addOptions() {
    const { music, sheet } = this;
    find("[name=contigs]").checked = music.showContigs;
    find("[name=links]").checked = music.showLinks;
    find("[name=wrong]").parentNode.hidden = !music.notes.some((note) => note.wrong);
    for (const box of findAll("[type=checkbox]")) {
      document.body.classList.toggle(`no-${box.name}`, !box.checked);
      box.onchange = () => {
        document.body.classList.toggle(`no-${box.name}`, !box.checked);
        this.redraw([]);
      };
    }
    const bar = find("input.bar");
    bar.onchange = () => {
      const wanted = bar.value.trim();
      const note = music.notes.find((other) => other.bar === wanted || parseInt(other.bar) >= parseInt(wanted));
      bar.setCustomValidity(note || !wanted ? "" : "No such bar");
      if (note) this.jump(note);
    };
    const zoom = find(".zoom");
    const fitting = (sheet.strip.clientHeight - 24) / sheet.naturalHeight;
    zoom.value = Math.min(1.3, Math.max(0.7, Math.floor(fitting * 20) / 20));
    zoom.oninput = () => {
      sheet.setZoom(+zoom.value);
      this.scrolled();
    };
    zoom.oninput();
  }

  addPointing() {
    const { music, sheet } = this;
    const tooltip = find(".tooltip");
    const noteAt = (event) => sheet.noteOf.get(event.target.closest(".note"));
    sheet.strip.onpointerover = sheet.strip.onpointerleave = (event) => {
      const note = noteAt(event);
      sheet.ring("pointed", note ? [note] : []);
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

  // Fill a side list with a button for each note. Its last column is `remark(note)`.
  list(selector, notes, remark) {
    const rows = notes.map((note) => {
      const step = selector === ".pins" ? note.name : `${note.previous?.name ?? ""} → ${note.name}`;
      const cells = [`bar ${note.bar}, beat ${note.beat}`, step, remark(note)].map((text) => element("span", {}, text));
      const button = element("button", { value: note.index }, swatch(this.music.colorOf(note)), ...cells);
      button.onclick = () => this.jump(note);
      return element("li", {}, button);
    });
    const list = find(selector);
    list.hidden = !notes.length;
    list.querySelector("ol").replaceChildren();
    for (const row of rows) list.querySelector("ol").append(row);
    list.querySelector(".count")?.replaceChildren(notes.length);
  }

  listPins() {
    this.list(".pins", this.music.notes.filter((note) => note.pin), (note) => `to ${note.pin}`);
  }

  // Jump to the list's next (1) or previous (-1) entry.
  stepThrough(selector, step) {
    const buttons = [...findAll(`${selector} button`)];
    const at = buttons.findIndex((button) => button.ariaCurrent);
    const next = buttons.at(at < 0 ? Math.min(step, 0) : (at + step) % buttons.length);
    next?.click();
    next?.scrollIntoView({ block: "nearest" });
  }

  select(notes) {
    const { music } = this;
    music.selected = notes;
    this.sheet.mark(notes);
    const details = find(".details");
    details.classList.toggle("chosen", notes.length > 0);
    if (notes.length > 1) details.textContent = `${notes.length} notes\nfrom ${notes[0].place}\nto ${music.current.place}`;
    else if (notes.length) details.textContent = music.describe(music.current);
    else details.textContent = "Click a note in the score or the roll, or press →. Shift selects a passage.";
    for (const button of findAll(".moves button")) {
      button.disabled = !notes.length;
      button.ariaPressed = notes.length > 0 && notes.every((note) => note.pin === +button.value);
    }
    for (const button of findAll(".list button")) {
      button.ariaCurrent = +button.value === music.current?.index ? "true" : null;
    }
  }

  choose(note, extend) {
    const first = this.music.selected[0];
    this.select(extend && first ? this.music.passage(first, note) : [note]);
  }

  jump(note) {
    this.select([note]);
    this.sheet.reveal(note, true);
    if (this.player.playing) this.play(note.on);
  }

  // Go to the note that `next` finds from the current one; with none selected, to the first in view.
  walk(next, extend) {
    const note = this.music.current ? next(this.music.current) : this.firstInView();
    if (!note) return;
    this.choose(note, extend);
    this.sheet.reveal(note, false);
  }

  firstInView() {
    const { left } = this.sheet;
    return this.music.notes.find((note) => note.x >= left) ?? this.music.notes.at(-1);
  }

  // Pin the selection to a voice; 0, or the voice that it is pinned to already, removes the pins.
  pin(voice) {
    const { music } = this;
    if (!music.current || voice > music.voices) return;
    music.pin(music.selected.every((note) => note.pin === voice) ? 0 : voice);
    this.redraw(music.notes);
    this.listPins();
    this.select(music.selected);
    this.replay();
  }

  solo(voice) {
    const { soloed, notes } = this.music;
    if (voice === undefined) return;
    if (!soloed.delete(voice)) soloed.add(voice);
    for (const button of findAll(".solos button")) {
      button.ariaPressed = button.value ? soloed.has(+button.value) : soloed.size > 0;
    }
    this.redraw(notes);
    this.replay();
  }

  redraw(notes) {
    this.sheet.paint(notes);
    this.overview.draw(find("[name=wrong]").checked);
    this.scrolled();
  }

  scrolled() {
    this.sheet.clefs?.update(this.sheet.left, this.sheet.zoom);
    this.overview.update();
  }

  play(from) {
    const notes = this.music.notes.filter((note) => this.music.audible(note));
    // A soloed voice may rest for bars: start where it is next heard.
    const start = Math.max(from, notes.find((note) => note.off > from)?.on ?? from);
    find(".play").textContent = "Stop";
    this.player.play(notes, start, +find(".speed").value);
  }

  replay() {
    if (this.player.playing) this.play(this.player.position);
  }

  togglePlay() {
    const { current, selected } = this.music;
    if (this.player.playing) this.player.stop();
    else if (current && this.sheet.shows(current.x)) this.play(Math.min(current.on, selected[0].on));
    else this.play(this.firstInView().on);
  }

  save() {
    const chunks = this.music.pinnedTable().split(/([\udc80-\udcff])/u); // bytes that are not UTF-8
    const content = chunks.map((chunk, at) => (at % 2 ? Uint8Array.of(chunk.charCodeAt(0)) : chunk));
    const href = URL.createObjectURL(new Blob(content, { type: "application/octet-stream" }));
    element("a", { href, download: this.music.fileName }).click();
    this.music.unsaved = false;
  }

  // What a key does, if it is ours.
  actionFor(event) {
    const { music } = this;
    const key = event.key.toLowerCase();
    const step = event.shiftKey ? -1 : 1;
    if (event.ctrlKey || event.metaKey) return key === "s" ? () => this.save() : undefined;
    if (event.altKey || event.target.matches("select, input:not([type=checkbox])")) return undefined;
    if (key === " " && event.target.matches("nav button, .moves button, .save, input, summary")) return undefined;
    if (/^\d$/.test(key)) return () => this.pin(+key);
    return {
      arrowright: () => this.walk((note) => music.along(note, 1), event.shiftKey),
      arrowleft: () => this.walk((note) => music.along(note, -1), event.shiftKey),
      arrowup: () => this.walk((note) => music.across(note, -1)),
      arrowdown: () => this.walk((note) => music.across(note, 1)),
      u: () => this.stepThrough(".doubts", step),
      w: () => this.stepThrough(".errors", step),
      s: () => this.solo(music.current && music.voiceOf(music.current)),
      " ": () => this.togglePlay(),
      escape: () => this.select([]),
    }[key];
  }
}

const page = new Page();

addEventListener("keydown", (event) => {
  const action = page.actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("beforeunload", (event) => {
  if (page.music.unsaved) event.preventDefault();
});
