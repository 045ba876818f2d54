"""TSV: a plain table with a row for each note."""
