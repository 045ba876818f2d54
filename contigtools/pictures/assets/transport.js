// What is played, and from where.
class Transport {
  constructor(music, sheet) {
    Object.assign(this, { music, sheet });
    this.player = new Player(
      (time) => sheet.follow(music.xAt(time)),
      () => {
        find(".play").textContent = "Play";
        sheet.cursor.hidden = true;
        if (music.current) sheet.reveal(music.current, false);
      },
    );
    find(".play").onclick = once(() => this.toggle());
    find(".speed").onchange = () => this.refresh();
  }

  toggle() {
    const { current, selected } = this.music;
    if (this.player.playing) this.player.stop();
    else this.play(current ? Math.min(current.on, selected[0].on) : this.sheet.firstInView.on);
  }

  play(from) {
    const notes = this.music.notes.filter((note) => this.music.audible(note));
    // A soloed voice may rest for bars: start where it is next heard.
    const start = Math.max(from, notes.find((note) => note.off > from)?.on ?? from);
    find(".play").textContent = "Stop";
    this.player.play(notes, start, +find(".speed").value);
  }

  // If it is playing, go on from `time` with what is now to be heard.
  refresh(time) {
    if (this.player.playing) this.play(time ?? this.player.position);
  }
}
