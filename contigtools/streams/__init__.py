"""Files and pipes: recognising, cutting, joining and saving."""
