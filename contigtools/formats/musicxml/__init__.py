"""MusicXML, read and written directly."""
