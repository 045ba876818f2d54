"""`make paper`: the tables and figures of Guiomard-Kagan, Giraud, Groult and Levé (ISMIR 2016)."""
