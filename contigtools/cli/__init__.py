"""The commands: the only code that prints, exits or knows of typer."""
