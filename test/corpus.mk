# make corpus: real programs from Debian's source packages, built plain and instrumented.
# CORPUS names the parts to run. Plain builds are kept in $(BUILD)/corpus and reused.

CORPUS ?= torture libgomp binutils googletest

.PHONY: corpus
corpus: all
	$(PYTHON) -B test/corpus/run.py $(BUILD) $(CORPUS)
