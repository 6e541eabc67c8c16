NONE_SOURCES := $(wildcard runtime/none.c runtime/*/none.c)
RUNTIME_SOURCES := $(filter-out $(NONE_SOURCES),$(wildcard runtime/*.c runtime/*/*.c))
SOURCES += $(RUNTIME_SOURCES) $(NONE_SOURCES)
PRODUCTS += $(addprefix $(BUILD)/lib/,libinstr.so.0 libinstr.so instr/libinstr.so.0 libinstr.a libinstr-none.a)

# Probes run before thread-local storage works (no stack protector), must not become calls of the
# string functions that bytes.c defines (no builtins), and are what users pay for (always -O2).
# Without line information, a debugger steps over them.
RUNTIME_CFLAGS := -Iruntime -O2 -g0 -fPIC -fvisibility=hidden -fno-builtin -fno-stack-protector -fno-lto \
	-foptimize-sibling-calls -U_FORTIFY_SOURCE -fasynchronous-unwind-tables -Wno-prio-ctor-dtor -Wno-deprecated-declarations \
	 -Wno-unknown-warning-option
$(call part_cflags,runtime/,$(RUNTIME_CFLAGS))

# Bound at load: lazy binding takes kilobytes of the stack that a probe runs on.
$(BUILD)/lib/libinstr.so.0: $(call objects,$(RUNTIME_SOURCES)) runtime/libinstr.map
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -o $@ $(filter %.o,$^) \
		-Wl,-soname,$(@F),--version-script=runtime/libinstr.map,-z,now,-z,nodelete,-z,defs

$(BUILD)/lib/libinstr.so: $(BUILD)/lib/libinstr.so.0
	ln -sf $(<F) $@

# The run path of traced programs, which must not change where they find any other library.
$(BUILD)/lib/instr/libinstr.so.0: $(BUILD)/lib/libinstr.so.0
	@mkdir -p $(@D)
	ln -sf ../$(<F) $@

$(BUILD)/obj/runtime/% $(BUILD)/obj/static/% $(BUILD)/lib/%: override CC := $(RUNTIME_CC)
$(BUILD)/obj/static/%.o: PART_CFLAGS = $(RUNTIME_CFLAGS) -DINSTR_STATIC
$(BUILD)/obj/static/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

# One object, so that none of our inner names can meet one of the program's.
$(BUILD)/obj/static/instr.o: $(patsubst %.c,$(BUILD)/obj/static/%.o,$(RUNTIME_SOURCES))
	$(CC) -r -nostdlib -o $@ $^
	$(TARGET:=-)objcopy --wildcard -G '__instr_*' -G '__wrap_*' -W '__wrap_*' \
		-G aligned_alloc -G '*memalign' -G '*valloc' $@

$(BUILD)/lib/libinstr.a: $(BUILD)/obj/static/instr.o
$(BUILD)/lib/libinstr-none.a: $(call objects,$(NONE_SOURCES))
$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcsD $@ $^

runtime_OBJECTS := $(call objects,$(addprefix runtime/,clock.c filter.c interpose.c lock.c memory.c \
	message.c quantity.c sys.c text.c))

-include runtime/messages/build.mk
