"""MEI, read directly: versions 3 to 5, in common notation and string tablature."""
