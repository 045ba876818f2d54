# make paper: the paper's tables and figures, into $(PAPER). Finished trainings are kept.

PAPER ?= build/paper
GENERATIONS ?= 36

PAPER_METHOD := contigtools/separation/contigs.py \
	$(wildcard contigtools/separation/paper/*.py contigtools/training/paper/*.py)
PAPER_TRAIN = $(BIN)/vsep-train --mono --generations $(GENERATIONS) $(if $(JOBS),--jobs $(JOBS)) \
	--output $@ $(call quoted,CORPUS)/train/wtc-i/*.krn

.PHONY: paper
paper: $(foreach run,seed-1 seed-2 seed-3 worst,$(PAPER)/$(run).tsv) | setup corpus
	$(PYTHON) -m tests.tools.paper --corpus $(call quoted,CORPUS) $(PAPER)

$(PAPER)/seed-%.tsv: $(PAPER_METHOD) | setup corpus
	@mkdir -p $(@D)
	$(PAPER_TRAIN) --seed $*

$(PAPER)/worst.tsv: $(PAPER_METHOD) | setup corpus
	@mkdir -p $(@D)
	$(PAPER_TRAIN) --minimise
