"""Piano music: a hand for each note, and voices that are runs of chords."""
