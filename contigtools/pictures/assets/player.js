// Plays notes with Web Audio. Times are seconds into the piece.
class Player {
  static LOOKAHEAD = 1.5; // a hidden tab's timers fire only once a second

  constructor(onTime, onStop) {
    this.onTime = onTime;
    this.onStop = onStop;
    this.output = null;
  }

  get playing() {
    return this.output !== null;
  }

  get position() {
    return this.from + Math.max(0, this.audio.currentTime - this.began) * this.speed;
  }

  play(notes, from, speed) {
    this.silence();
    this.audio ??= new AudioContext();
    this.audio.resume();
    this.timbre ??= this.audio.createPeriodicWave([0, 0, 0, 0, 0, 0], [0, 1, 0.45, 0.22, 0.12, 0.05]);
    this.output = this.audio.createDynamicsCompressor();
    this.output.connect(this.audio.destination);
    Object.assign(this, { from, speed, began: this.audio.currentTime + 0.08 });

    const waiting = notes.filter((note) => note.off > from).reverse();
    const end = waiting.reduce((latest, note) => Math.max(latest, note.off), from);
    const schedule = () => {
      const horizon = this.position + Player.LOOKAHEAD * speed;
      while (waiting.length && waiting.at(-1).on < horizon) this.sound(waiting.pop());
      if (this.position >= end) this.stop();
    };
    const follow = () => {
      this.onTime(this.position);
      this.frame = requestAnimationFrame(follow);
    };
    this.timer = setInterval(schedule, 100);
    follow();
    schedule();
  }

  sound(note) {
    const clock = (time) => this.began + Math.max(0, time - this.from) / this.speed;
    const [on, off] = [clock(note.on), clock(note.off)];
    const level = 0.04 + 0.14 * (note.velocity / 127);
    const frequency = 440 * 2 ** ((note.pitch - 69) / 12);
    const oscillator = new OscillatorNode(this.audio, { frequency, periodicWave: this.timbre });
    const envelope = new GainNode(this.audio, { gain: 0 });
    envelope.gain.setTargetAtTime(level, on, 0.004);
    envelope.gain.setTargetAtTime(level * 0.45, on + 0.02, 0.25);
    envelope.gain.setTargetAtTime(0, Math.max(on + 0.04, off - 0.03), 0.02);
    oscillator.connect(envelope).connect(this.output);
    oscillator.start(on);
    oscillator.stop(off + 0.2);
  }

  silence() {
    clearInterval(this.timer);
    cancelAnimationFrame(this.frame);
    this.output?.disconnect();
    this.output = null;
  }

  stop() {
    this.silence();
    this.onStop();
  }
}
