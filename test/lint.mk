# Programs that tests compile (test/cases, */programs) are data, and are not linted.

LINTED = $(SOURCES) $(TEST_SOURCES) $(wildcard examples/*.c)
FORMATTED = $(LINTED) $(shell find include instrumentor runtime trace-tools test/unit -name '*.h')

.PHONY: lint format lint-format lint-scripts
lint: lint-format lint-scripts $(LINTED:%=$(BUILD)/lint/%.tidy) $(SOURCES:%=$(BUILD)/lint/%.types)

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

lint-scripts:
	pyflakes3 test
	shellcheck quickstart .ci/run
	npx --yes eslint@9.39.1 --config test/interop/eslint.config.cjs test/interop

format:
	@clang-format -i $(FORMATTED)

$(BUILD)/lint/%.tidy: % $(filter %.h,$(FORMATTED)) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(BASE_CFLAGS) $(PART_CFLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

$(BUILD)/lint/%.types: % $(filter %.h,$(FORMATTED))
	@mkdir -p $(@D)
	@$(CC) $(BASE_CFLAGS) -O2 $(PART_CFLAGS) -Werror -S $< -o $@
