// The selected notes, and the corrections that can be made to them.
class Panel {
  constructor(music, edits) {
    Object.assign(this, { music, edits, group: null });
    find(".unpin").onclick = () => this.pin(0);
    find(".swap").onsubmit = (event) => {
      event.preventDefault();
      this.swap();
    };
    find(".swap button").onclick = (event) => event.detail < 2; // the second click would swap back
    find(".until").oninput = () => find(".until").setCustomValidity("");
  }

  // What the selected notes can be pinned to: voices and hands, each with its key.
  get targets() {
    const voices = this.music.voicesFor(this.music.current ?? this.music.notes[0]);
    const hands = voices[0].hand ? Object.keys(Music.HANDS) : [];
    if (voices.length < 2) return [];
    return [...hands.map((key) => ({ key, pin: key })), ...voices.map(({ key, number }) => ({ key, pin: number }))];
  }

  // `pin` 0 removes the pins.
  pin(pin) {
    const { selected } = this.music;
    const notes = counted(selected.length, "note");
    const label = pin ? `Moved ${notes} to ${this.music.nameOf(pin)}` : `Unpinned ${notes}`;
    // A stream may not run through several instruments, but a fragment's letter does.
    const own = selected.filter((note) => !pin || note.group === this.music.current.group);
    this.edits.apply(label, own.map((note) => [note, { pin }]));
  }

  pinByKey(key) {
    const target = this.targets.find((each) => `${each.key}` === key);
    if (!this.music.current) say("Select a note first");
    else if (target) this.pin(target.pin);
    else say(`This note's instrument has no ${+key ? `voice ${key} to move to` : "hands"}`);
  }

  swap() {
    const { music } = this;
    if (!music.current || find(".swap").hidden) return;
    const from = music.current.start < music.selected[0].start ? music.current : music.selected[0];
    const until = find(".until");
    const lastBar = until.value.trim() ? +until.value : Infinity;
    const isValid = lastBar >= (parseInt(from.bar) || 0);
    until.setCustomValidity(isValid ? "" : `Give bar ${from.bar} or a later one, or leave this empty`);
    if (!until.reportValidity()) return;
    const [one, other] = [music.voiceOf(from), music.voices.get(+find(".other").value)];
    const { changes, first, last } = swapOf(music, from, other, lastBar);
    const stretch = `from ${first.place} to ${last ? last.place : "the end"}`;
    this.edits.apply(`Swapped ${one.name} and ${other.name} ${stretch}`, changes);
    find(".other").value = one.number;
    until.value = "";
    find(".strip").focus({ preventScroll: true });
  }

  update() {
    const { selected, current } = this.music;
    const details = find(".details");
    details.classList.toggle("chosen", selected.length > 0);
    if (selected.length > 1) details.textContent = `${selected.length} notes\nfrom ${selected[0].place}\nto ${current.place}`;
    else if (current) details.textContent = this.music.describe(current);
    else details.textContent = "Click a note in the score or the roll, or press →. Shift selects a passage.";
    this.updateMoves();
    this.updateSwap();
  }

  updateMoves() {
    const { music } = this;
    const { group } = music.current ?? music.notes[0];
    if (group !== this.group) {
      this.group = group;
      const buttons = this.targets.map(({ key, pin }) => {
        const name = music.nameOf(pin);
        const title = `Move to ${name}${`${key}`.length > 1 ? "" : ` (${key})`}`;
        const dot = music.kind === "voice" && pin > 0 ? [swatch("")] : [];
        const face = pin > 0 ? name : `${name}, any voice`;
        return element("button", { value: pin, title, ariaLabel: `Move to ${face}`, onclick: () => this.pin(pin) }, ...dot, face);
      });
      const alone = element("span", { className: "label" }, "nowhere: its instrument has one voice");
      find(".targets").replaceChildren(...(buttons.length ? buttons : [alone]));
    }
    for (const button of findAll(".targets button")) {
      button.disabled = !music.current;
      button.ariaPressed = !button.disabled && music.selected.every((note) => `${note.pin}` === button.value);
      button.querySelector(".swatch")?.style.setProperty("background", music.colorOfLine(+button.value));
    }
    find(".unpin").disabled = !music.selected.some((note) => note.pin);
  }

  // Offers the voice that comes nearest to the note just before it, unless another has been chosen.
  updateSwap() {
    const { music } = this;
    const note = music.selected[0] ?? music.notes[0];
    const own = music.voiceOf(note);
    const others = music.voicesFor(note).filter((voice) => voice !== own);
    find(".swap").hidden = music.kind !== "voice" || !others.length;
    for (const control of find(".swap").elements) control.disabled = !music.current;
    if (note === this.swapping?.note && own === this.swapping.own) return;
    this.swapping = { note, own };
    const distance = (voice) => {
      const last = music.notes.findLast((other) => other.on < note.on && music.voiceOf(other) === voice);
      return last ? Math.abs(last.pitch - note.pitch) + Math.max(0, note.on - last.off) : 1000;
    };
    const [chosen] = others.toSorted((a, b) => distance(a) - distance(b));
    find(".other").replaceChildren(...others.map((voice) => new Option(voice.name, voice.number, false, voice === chosen)));
  }
}
