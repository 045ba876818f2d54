from argparse import ArgumentParser
from pathlib import Path

from tests.tools.corpus.fetching import build
from tests.tools.corpus.recipes import COMMITS, RECIPES

parser = ArgumentParser(description="Fetch the corpora that a folder does not hold yet.")
parser.add_argument("corpus", type=Path)
parser.add_argument("--host", required=True, help="a git URL that OWNER/NAME can be added to")
arguments = parser.parse_args()
build(arguments.corpus, arguments.host, RECIPES, COMMITS)
