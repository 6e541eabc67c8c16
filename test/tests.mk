# Each test/unit/PART/NAME_test.c is a Check program, linked with PART_OBJECTS and PART_LIBS.
# Each test/e2e/test_*.py drives the built programs. `make -j test` runs them side by side.

CHECK_CFLAGS = $(call system_includes,check)
CHECK_LIBS = $(shell pkg-config --libs check)
UNIT_SOURCES := $(wildcard test/unit/*/*_test.c)
TEST_SOURCES += $(UNIT_SOURCES) test/unit/main.c
UNIT_RUNS := $(patsubst test/unit/%.c,unit/%,$(UNIT_SOURCES))
E2E_RUNS := $(patsubst test/e2e/%.py,e2e/%,$(wildcard test/e2e/test_*.py))

$(call part_cflags,test/unit/,-Itest/unit $$(CHECK_CFLAGS) $(GLIB_CFLAGS) $(SANITIZE))

define unit_part
$(call part_cflags,test/unit/$(1)/,-I$(1) -Itest/unit $$(CHECK_CFLAGS) $(GLIB_CFLAGS) $(SANITIZE))
$(BUILD)/test/$(1)/%: $(BUILD)/obj/test/unit/$(1)/%.o $(BUILD)/obj/test/unit/main.o $($(1)_OBJECTS)
	@mkdir -p $$(@D)
	$$(LINK) $($(1)_LIBS) $(GLIB_LIBS) $$(CHECK_LIBS)
endef
$(foreach part,instrumentor runtime trace-tools,$(eval $(call unit_part,$(part))))

.PHONY: test $(UNIT_RUNS) $(E2E_RUNS)
test: $(UNIT_RUNS) $(E2E_RUNS)

$(UNIT_RUNS): unit/%: $(BUILD)/test/% all
	$<

$(E2E_RUNS): e2e/%: all
	cd test/e2e && INSTR_TEST_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m unittest $*
