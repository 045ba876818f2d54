"""Sparse checkouts of single commits, and the folders that are made from them."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


class Checkouts:
    """Called with a repository and glob patterns, it fetches those files alone and lists them."""

    def __init__(self, host, commits, folder):
        self.host, self.commits, self.folder = host, commits, folder

    def __call__(self, repository, *patterns):
        tree = self.folder / repository

        def git(*arguments):
            command = ["git", "-C", tree, "-c", "core.autocrlf=false", *arguments]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"cannot get {self.host}/{repository}:\n{done.stderr.strip()}")

        is_new = not tree.exists()
        if is_new:
            tree.mkdir(parents=True)
            git("init")
            git("remote", "add", "origin", f"{self.host}/{repository}")
            git("fetch", "--depth=1", "--filter=blob:none", "origin", self.commits[repository])
        git("sparse-checkout", "set", "--no-cone", *(f"/{pattern}" for pattern in patterns))
        if is_new:
            git("checkout", self.commits[repository])
        return sorted(path for pattern in patterns for path in tree.glob(pattern))


def build(corpus, host, recipes, commits):
    """Make the folders that `corpus` lacks. Each appears whole or not at all."""
    missing = [name for name in recipes if not (corpus / name).is_dir()]
    if not missing:
        return
    corpus.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=corpus, prefix=".fetching-") as scratch:
        checkout = Checkouts(host, commits, Path(scratch, "repositories"))
        for name in missing:
            folder = Path(scratch, name)
            folder.mkdir(parents=True)
            files = dict(recipes[name](checkout))
            if not files:
                sys.exit(f"found no file for {name}")
            for file, content in files.items():
                (folder / file).write_bytes(content)
            (corpus / name).parent.mkdir(exist_ok=True)
            folder.rename(corpus / name)
            print(f"{corpus / name}: {len(files)} files", file=sys.stderr)
