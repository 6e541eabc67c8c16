# The wrapper (cc-instr, c++-instr) and the rewriter that it runs. Only the rewriter links libclang.

# The newest installed libclang, unless you name one: make LLVM_PREFIX=/usr/lib/llvm-14
LLVM_HEADERS := $(wildcard /usr/lib/llvm-*/include/clang-c/Index.h)
LLVM_PREFIX ?= $(or $(lastword $(shell printf '%s\n' $(LLVM_HEADERS:/include/clang-c/Index.h=) | sort -V)),/usr)
LIBCLANG_CFLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(LLVM_PREFIX)/include))
LIBCLANG_LIBS := -L$(LLVM_PREFIX)/lib -Wl,-rpath,$(LLVM_PREFIX)/lib -lclang

SELECTION_SOURCES := $(wildcard instrumentor/selection/*.c)
INSTRUMENTOR_COMMON := $(wildcard instrumentor/common/*.c) $(SELECTION_SOURCES)
WRAPPER_SOURCES := $(wildcard instrumentor/wrapper/*.c)
REWRITER_SOURCES := $(wildcard instrumentor/rewriter/*.c)
INSTRUMENTOR_SOURCES := $(INSTRUMENTOR_COMMON) $(WRAPPER_SOURCES) $(REWRITER_SOURCES)

SOURCES += $(INSTRUMENTOR_SOURCES)
PRODUCTS += $(BUILD)/bin/cc-instr $(BUILD)/bin/c++-instr $(BUILD)/libexec/instr/instr-rewrite
PRODUCTS += $(BUILD)/include/instr.h $(BUILD)/libexec/instr/include/instr_traced.h
PRODUCTS += $(BUILD)/libexec/instr/header/instr.h
instrumentor_OBJECTS := $(call objects,$(filter-out %/main.c,$(INSTRUMENTOR_SOURCES)))
instrumentor_LIBS := $(LIBCLANG_LIBS)

$(call part_cflags,instrumentor/,-Iinstrumentor -DPROCESSOR_NAME=\"$(PROCESSOR)\" $(GLIB_CFLAGS) $(LIBCLANG_CFLAGS) $(SANITIZE))

$(BUILD)/bin/cc-instr: $(call objects,$(WRAPPER_SOURCES) $(INSTRUMENTOR_COMMON))
	@mkdir -p $(@D)
	$(LINK) $(GLIB_LIBS)

# A copy, so that the name in /proc/self/exe tells the language through any symbolic link.
$(BUILD)/bin/c++-instr: $(BUILD)/bin/cc-instr
	cp -f $< $@

$(BUILD)/libexec/instr/instr-rewrite: $(call objects,$(REWRITER_SOURCES) $(INSTRUMENTOR_COMMON))
	@mkdir -p $(@D)
	$(LINK) $(GLIB_LIBS) $(LIBCLANG_LIBS)

$(BUILD)/include/%.h: include/%.h
	install -D -m 644 $< $@

$(BUILD)/libexec/instr/include/%.h: include/traced/%.h
	install -D -m 644 $< $@

# In a folder of its own: the prefix's would bring other packages' headers into every compile.
$(BUILD)/libexec/instr/header/%.h: include/%.h
	install -D -m 644 $< $@
