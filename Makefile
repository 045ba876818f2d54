# make demo                       set up .venv and separate the example fugue
# make test                       run the tests
# make lint                       ruff and mypy
# make -j batch IN=dir OUT=dir    separate a tree of scores; OPTIONS go to `contigtools batch`
# make corpus                     fetch the public corpora, unless CORPUS names a copy of them
# make paper                      regenerate the paper's tables and figures
# make model                      train the network; SCORES=dir fine-tunes it on your own scores
#                                 NETWORK=review starts there; piano, timing: that model
# make accuracy                   measure the default policy, or POLICY, on the test corpora
# make bench                      time whole processes beside partitura; GROUPS selects some

CORPUS ?= corpus
GIT_HOST ?= https://github.com
NETWORK ?= lines
MODEL ?= build/model.npz
POLICY ?= neural
SEED ?= 1

BIN := .venv/bin
PYTHON := $(BIN)/python

# A variable's value as one shell word, whatever characters it holds.
quoted = '$(subst ','\'',$(value $(1)))'
unexport IN OUT SCORES  # exporting would expand a $ in them

.PHONY: demo test lint batch corpus model accuracy bench setup
.DELETE_ON_ERROR:

demo: setup
	$(BIN)/contigs docs/examples/fugue.krn | $(BIN)/connect | $(BIN)/vsep-show
	$(BIN)/contigs docs/examples/fugue.krn | $(BIN)/connect | $(BIN)/vsep-eval

test: .venv/.with-dev
	$(PYTHON) -m pytest

lint: .venv/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

batch: setup
	$(if $(and $(value IN),$(value OUT)),,$(error usage: make -j batch IN=dir OUT=dir))
	@$(BIN)/contigtools batch $(patsubst -j%,--jobs %,$(filter-out -j,$(filter -j%,$(MAKEFLAGS)))) \
		$(OPTIONS) -- $(call quoted,IN) $(call quoted,OUT)

corpus: setup
	$(PYTHON) -m tests.tools.corpus $(CORPUS) --host $(GIT_HOST)

model: .venv/.with-train $(if $(value SCORES),,corpus)
	$(BIN)/contigtools train-model --network $(NETWORK) --corpus $(CORPUS) --seed $(SEED) -o $(MODEL) \
		$(if $(value SCORES),--fine-tune $(call quoted,SCORES))

accuracy: corpus
	@mkdir -p build
	$(PYTHON) -m tests.tools.accuracy --corpus $(CORPUS) --policy $(POLICY) --plot build/reliability.svg

bench: .venv/.with-bench corpus
	$(PYTHON) -m tests.tools.bench --corpus $(CORPUS) $(GROUPS)

setup: .venv/.installed

$(PYTHON):
	@for python in python3 python3.14 python3.13 python3.12 python3.11; do \
		$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
			&& exec $$python -m venv .venv; \
	done; echo "contigtools needs Python 3.11 or later" >&2; exit 1

.venv/.installed: pyproject.toml | $(PYTHON)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --editable .
	$(PYTHON) -m compileall -q contigtools
	@touch $@

.venv/.with-%: .venv/.installed
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

-include tests/tools/paper/paper.mk
