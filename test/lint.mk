# Programs that tests compile (test/cases, */programs) are data, and are not linted.

LINTED = $(SOURCES) $(TEST_SOURCES) $(wildcard examples/*.c)
FORMATTED = $(LINTED) $(shell find include instrumentor runtime trace-tools test/unit -name '*.h')
$(call part_cflags,examples/,$$(call system_includes,mpich))

.PHONY: lint format lint-format lint-scripts lint-page
lint: lint-format lint-scripts lint-page $(LINTED:%=$(BUILD)/lint/%.tidy) \
	$(SOURCES:%=$(BUILD)/lint/%.types)

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

lint-scripts: $(NPM_TOOLS)
	pyflakes3 test
	shellcheck quickstart .ci/run docs/man-page trace-tools/completion.bash
	$(NPM_TOOLS)/.bin/eslint --config test/interop/eslint.config.cjs test/interop

lint-page: $(NPM_TOOLS)
	NODE_PATH=$(abspath $(NPM_TOOLS)) $(NPM_TOOLS)/.bin/eslint \
		--config test/browser/eslint.config.cjs trace-tools/view/page test/browser
	$(NPM_TOOLS)/.bin/tsc -p test/browser

format:
	@clang-format -i $(FORMATTED)

$(BUILD)/lint/%.tidy: % $(filter %.h,$(FORMATTED)) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(BASE_CFLAGS) $(PART_CFLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

$(BUILD)/lint/%.types: % $(filter %.h,$(FORMATTED))
	@mkdir -p $(@D)
	@$(CC) $(BASE_CFLAGS) -O2 $(PART_CFLAGS) -Werror -S $< -o $@
