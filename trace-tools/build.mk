# libotf2 is optional. Without it, otf2_absent.c stands in for otf2.c.
OTF2_LIBS ?= $(shell pkg-config --silence-errors --libs 'otf2 >= 3')
OTF2_CFLAGS := $(if $(OTF2_LIBS),$(call system_includes,otf2))
UNUSED_EXPORTER := $(addprefix trace-tools/export/,$(if $(OTF2_LIBS),otf2_absent.c,otf2.c otf2_mpi.c))

TOOL_SOURCES := $(filter-out $(UNUSED_EXPORTER),$(wildcard trace-tools/*.c trace-tools/*/*.c))
SOURCES += $(TOOL_SOURCES)
PRODUCTS += $(BUILD)/bin/instr $(BUILD)/bin/instr-mpi

$(call part_cflags,trace-tools/,-Itrace-tools $(GLIB_CFLAGS) $(OTF2_CFLAGS) $(SANITIZE))
trace-tools_OBJECTS := $(call objects,$(filter-out trace-tools/main.c,$(TOOL_SOURCES)))
trace-tools_LIBS := -lz -ldw -lelf -lstdc++ -lm $(OTF2_LIBS)

# An object of the unused exporter shows that libotf2 has come or gone since the last link.
.PHONY: relink
$(BUILD)/bin/instr: $(call objects,$(TOOL_SOURCES)) \
		$(if $(wildcard $(call objects,$(UNUSED_EXPORTER))),relink)
	@mkdir -p $(@D)
	@rm -f $(call objects,$(UNUSED_EXPORTER))
	$(LINK) $(trace-tools_LIBS) $(GLIB_LIBS)

$(BUILD)/bin/instr-mpi: $(BUILD)/bin/instr
	ln -sf $(<F) $@

-include trace-tools/view/build.mk
