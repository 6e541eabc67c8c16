# make            the programs, in build/bin, and the runtime, in build/lib
# make install    under PREFIX (/usr/local) and DESTDIR; make uninstall; make deb
# make test       unit and end-to-end tests
# make lint       formatting, static analysis and warnings as errors
# make sanitize   the tests again, with the wrapper and tools built under sanitizers
# make bench      speed beside uftrace and the clock's floor
# make interop    the exports, read by their own tools
# make corpus, make stress, make fuzz, make portable  the long runs
#
# Each part's build.mk adds to PRODUCTS and SOURCES, and sets PART_CFLAGS for its files.

VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= python3
# Flags for the programs that `make sanitize` checks. The runtime never takes them.
SANITIZE ?=
# For a wrapper and a runtime that cross-compile, a triple such as aarch64-linux-gnu.
TARGET :=
RUNTIME_CC := $(if $(TARGET),$(TARGET)-gcc,$(CC))
PROCESSOR := $(firstword $(subst -, ,$(shell $(RUNTIME_CC) -dumpmachine)))

BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -DINSTR_VERSION=\"$(VERSION)\" -Iinclude -Wall -Wextra -Wshadow -Wstrict-prototypes
system_includes = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1)))
GLIB_CFLAGS := $(call system_includes,glib-2.0)
GLIB_LIBS := $(shell pkg-config --libs glib-2.0)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
# $(call part_cflags,FOLDER,FLAGS): compile and lint the files under FOLDER with FLAGS.
part_cflags = $(eval $(BUILD)/obj/$(1)% $(BUILD)/lint/$(1)%: PART_CFLAGS = $(2))
COMPILE = $(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(PART_CFLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $(filter %.o %.a,$^)

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean
all:

PRODUCTS :=
SOURCES :=
include $(wildcard instrumentor/build.mk runtime/build.mk trace-tools/build.mk)
include install.mk test/tests.mk $(filter-out test/tests.mk test/lint.mk,$(wildcard test/*.mk)) test/lint.mk

all: $(PRODUCTS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' -path '$(BUILD)/obj*' 2>/dev/null)
