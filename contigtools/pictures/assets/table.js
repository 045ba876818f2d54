// The table as it came, with each note's voice, hand and pin brought up to date.
function tableOf(music) {
  const { columns } = music;
  const lines = [...music.table];
  for (const note of music.all) {
    const cells = lines[note.row].split("\t");
    const { hand } = music.voices.get(note.voice);
    cells[columns.voice] = note.voice;
    cells[columns.pin] = note.pin || ".";
    if (hand) cells[columns.hand] = hand;
    lines[note.row] = cells.join("\t");
  }
  const chunks = lines.join("\n").split(/([\udc80-\udcff])/u); // bytes that are not UTF-8
  const content = chunks.map((chunk, at) => (at % 2 ? Uint8Array.of(chunk.charCodeAt(0)) : chunk));
  return new Blob(content, { type: "application/octet-stream" });
}

// A browser renames a download whose name is taken. This name depends on the content, so that the
// file which has it is always the right one.
function tableName(music, state) {
  let hash = 0x811c9dc5; // FNV-1a
  for (const letter of music.fingerprint + state) hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
  return `${music.stem}-${(hash >>> 0).toString(36)}.table`;
}
