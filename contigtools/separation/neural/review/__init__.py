"""A second look at the doubtful links, with evidence from the lines around them and the piece."""
