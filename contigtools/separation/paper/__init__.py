"""The connection policy of Guiomard-Kagan, Giraud, Groult and Levé (ISMIR 2016)."""
