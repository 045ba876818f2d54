// The changes that swap a note's voice with `other`, from that note to the end of `lastBar`.
//
// Voices cannot change places in the middle of a note, so the stretch grows until none is cut.
// Each voice gets a pin a bar: enough to hold the swap if the piece is separated anew, while the
// notes between stay free to make room for later corrections.
function swapOf(music, from, other, lastBar) {
  const [one, two] = [music.voiceOf(from).number, other.number];
  const swapped = (voice) => (voice === one ? two : voice === two ? one : voice);
  const isInvolved = (note) => [one, two].includes(music.voiceOf(note).number);
  const group = music.all.filter((note) => note.group === from.group).sort((a, b) => a.start - b.start);
  const involved = group.filter(isInvolved);

  let start = from.start;
  for (const note of involved.toReversed()) if (note.start < start && start < note.end) start = note.start;
  let end = group.find((note) => note.start > from.start && parseInt(note.bar) > lastBar)?.start ?? Infinity;
  for (const note of involved) if (note.start < end && end < note.end) end = note.end;

  const pinnedBars = new Map();
  const changes = group.filter((note) => start <= note.start && note.start < end).map((note) => {
    if (!isInvolved(note)) return [note, { voice: swapped(note.voice) }];
    const target = swapped(music.voiceOf(note).number);
    const opensBar = note.end > note.start && pinnedBars.get(target) !== note.bar;
    if (opensBar) pinnedBars.set(target, note.bar);
    return [note, { voice: swapped(note.voice), pin: opensBar || note.pin ? target : 0 }];
  });
  const moved = changes.map(([note]) => note).filter(isInvolved);
  return { changes, first: moved[0], last: end < Infinity && moved.at(-1) };
}
