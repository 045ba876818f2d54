// Unsaved corrections, kept in the browser so that they outlast a reload or a crash.
class Draft {
  constructor(music) {
    this.key = `contigtools ${music.fingerprint}`;
  }

  read() {
    try {
      return localStorage.getItem(this.key);
    } catch {
      return null;
    }
  }

  // Whether it worked: storage may be full, or switched off.
  write(state) {
    try {
      if (state) localStorage.setItem(this.key, state);
      else localStorage.removeItem(this.key);
      return true;
    } catch {
      return false;
    }
  }
}
