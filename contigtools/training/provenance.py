"""What a model file records of the code that trained it."""

import subprocess
from pathlib import Path


def commit() -> str | None:
    """That of the checkout that runs, marked if it has been edited; None for an installed copy."""
    checkout = Path(__file__).parents[2]
    if not (checkout / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.run(command, cwd=checkout, capture_output=True, text=True).stdout.strip()
