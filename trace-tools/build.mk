TOOL_SOURCES := $(wildcard trace-tools/*.c trace-tools/*/*.c)
SOURCES += $(TOOL_SOURCES)
PRODUCTS += $(BUILD)/bin/instr

$(call part_cflags,trace-tools/,-Itrace-tools $(GLIB_CFLAGS) $(SANITIZE))
trace-tools_OBJECTS := $(call objects,$(filter-out trace-tools/main.c,$(TOOL_SOURCES)))
trace-tools_LIBS := -lz -ldw -lelf -lstdc++ -lm

$(BUILD)/bin/instr: $(call objects,$(TOOL_SOURCES))
	@mkdir -p $(@D)
	$(LINK) $(trace-tools_LIBS) $(GLIB_LIBS)
