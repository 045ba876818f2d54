// Saves the table, knows whether the corrections are safe, and shows the commands that use them.
//
// A page is not told how a download ends, so one counts as saved only when the user says so. A file
// that was chosen with "Save as" is written directly, then and from then on.
class Saver {
  constructor(music, edits) {
    Object.assign(this, { music, edits, draft: new Draft(music), saved: "", downloaded: null, file: null });
    this.writing = Promise.resolve();
    find(".save").onclick = once(() => this.save());
    find(".save-as").onclick = once(() => this.saveAs());
    find(".save-as").hidden = !window.showSaveFilePicker;
    find(".arrived").onclick = () => this.confirm(this.downloaded);
    addEventListener("beforeunload", (event) => {
      if (edits.state !== this.saved) event.preventDefault();
    });
  }

  restoreDraft() {
    const state = this.draft.read();
    if (state) this.edits.restore("Restored the corrections that were left unsaved on this page", state);
    else this.show();
  }

  save() {
    if (this.file) return this.write(this.file);
    this.downloaded = this.edits.state;
    const download = tableName(this.music, this.downloaded);
    element("a", { href: URL.createObjectURL(tableOf(this.music)), download }).click();
    this.tell(`Downloading ${download}`);
    return this.show();
  }

  async saveAs() {
    try {
      this.write(await showSaveFilePicker({ suggestedName: `${this.music.stem}.table` }));
    } catch (error) {
      say(error.name === "AbortError" ? "Not saved: cancelled" : `Not saved: ${error.message}`);
    }
  }

  // One after the other, so that an older table never lands on a newer one.
  write(file) {
    const [state, table] = [this.edits.state, tableOf(this.music)];
    this.writing = this.writing.then(async () => {
      try {
        const stream = await file.createWritable();
        await stream.write(table);
        await stream.close();
        this.file = file;
        this.tell(`Saved ${file.name}`);
        this.confirm(state);
      } catch (error) {
        this.file = null;
        say(`Not saved: ${error.message}`);
        this.show();
      }
    });
  }

  tell(text) {
    say(this.music.clashes.length ? `${text}, with contradictory pins that connect will refuse` : text);
  }

  confirm(state) {
    Object.assign(this, { saved: state, downloaded: null, hasSaved: true });
    this.update();
  }

  update() {
    const { state } = this.edits;
    this.isKept = this.draft.write(state === this.saved ? "" : state);
    this.show(state);
  }

  show(state = this.edits.state) {
    const isSaved = state === this.saved;
    const isSent = !isSaved && state === this.downloaded;
    const unsaved = this.isKept ? "Not saved" : "Not saved, and this browser keeps no draft";
    const words = isSaved ? (this.hasSaved ? "Saved" : "No changes") : isSent ? "Did it download?" : unsaved;
    find(".state").textContent = words;
    find(".state").classList.toggle("unsaved", !isSaved);
    find(".arrived").hidden = !isSent;
    const name = this.file ? Saver.quoted(this.file.name) : tableName(this.music, state);
    for (const [command, options] of Object.entries(this.music.commands)) {
      // A line may break between the command's words, but not at an option's hyphens.
      const words = `${command} ${name} ${options}`.split(/( )/);
      find(`code.${command}`).replaceChildren(...words.map((word) => (word === " " ? word : element("span", {}, word))));
    }
  }

  // As one word for a shell, and no option.
  static quoted(name) {
    return /^\w[\w.-]*$/.test(name) ? name : `'./${name.replaceAll("'", "'\\''")}'`;
  }
}
