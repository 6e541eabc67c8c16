# make browser: the viewer's page, driven in Chromium.

NPM_TOOLS := $(BUILD)/npm/node_modules

.PHONY: browser
browser: all $(NPM_TOOLS)
	INSTR_TEST_BUILD=$(abspath $(BUILD)) NODE_PATH=$(abspath $(NPM_TOOLS)) \
		node --test $(wildcard test/browser/*.test.cjs)

$(NPM_TOOLS): test/browser.mk
	npm install --silent --ignore-scripts --no-package-lock --no-audit --prefix $(@D) \
		playwright-core@1.64.1 typescript@5.9.3 eslint@9.39.1
	@touch $@
