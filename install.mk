# Installing. Every file finds the others from its own place, so an installed prefix can be moved.

PREFIX ?= /usr/local
DESTDIR ?=
# Not every shell expands a tilde after the equals sign.
override PREFIX := $(if $(filter ~%,$(firstword $(PREFIX))),$(shell echo $(PREFIX)),$(PREFIX))
override DESTDIR := $(if $(filter ~%,$(firstword $(DESTDIR))),$(shell echo $(DESTDIR)),$(DESTDIR))

PRODUCTS += $(addprefix $(BUILD)/,lib/pkgconfig/instr.pc lib/cmake/Instr/InstrConfig.cmake \
	lib/cmake/Instr/InstrConfigVersion.cmake share/bash-completion/completions/instr)
MAN_PAGES := $(addprefix $(BUILD)/share/man/man1/,instr.1 instr-mpi.1 cc-instr.1 c++-instr.1)
MANUAL := $(addprefix $(BUILD)/share/doc/instr/,README.md CHANGELOG.md $(wildcard docs/*.md docs/*.png examples/*))
INSTALLED = $(patsubst $(BUILD)/%,%,$(PRODUCTS) $(MAN_PAGES) $(MANUAL))

define fill_in
@mkdir -p $(@D)
sed 's/@VERSION@/$(VERSION)/' $< >$@
endef

$(BUILD)/lib/pkgconfig/%: runtime/%.in Makefile
	$(fill_in)
$(BUILD)/lib/cmake/Instr/%: instrumentor/%.in Makefile
	$(fill_in)
$(BUILD)/share/bash-completion/completions/instr: trace-tools/completion.bash
	install -D -m 644 $< $@
$(BUILD)/share/doc/instr/%: %
	install -D -m 644 $< $@

# From the programs' own help, so that they cannot fall behind.
$(BUILD)/share/man/man1/%.1: $(BUILD)/bin/% docs/man-page
	@mkdir -p $(@D)
	docs/man-page $< $(VERSION) >$@
$(BUILD)/share/man/man1/instr-mpi.1: $(BUILD)/share/man/man1/instr.1
	ln -sf $(<F) $@
$(BUILD)/share/man/man1/c++-instr.1: $(BUILD)/share/man/man1/cc-instr.1
	ln -sf $(<F) $@

.PHONY: install uninstall deb
# A file is replaced and not overwritten, since a running program may have it mapped.
install: all $(MAN_PAGES) $(MANUAL)
	@umask 022 && set -e && for file in $(INSTALLED); do \
		to='$(DESTDIR)$(PREFIX)'/$$file; \
		mkdir -p "$${to%/*}"; \
		cp -P --remove-destination $(BUILD)/$$file "$$to"; \
		[ -L "$$to" ] || chmod a+rX,go-w "$$to"; \
	done
	@echo 'Installed under $(DESTDIR)$(PREFIX)'

uninstall:
	@cd '$(DESTDIR)$(PREFIX)' && rm -f $(INSTALLED) && \
	for folder in lib/instr lib/cmake/Instr libexec/instr share/doc/instr; do \
		[ ! -d $$folder ] || find $$folder -type d -empty -delete; \
	done

DEB_ROOT := $(BUILD)/deb/debian/instr
deb:
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(abspath $(DEB_ROOT))
	strip $(addprefix $(DEB_ROOT)/usr/,bin/instr bin/cc-instr bin/c++-instr libexec/instr/instr-rewrite)
	mkdir -m 755 $(DEB_ROOT)/DEBIAN && touch $(BUILD)/deb/debian/control
	set -e; cd $(BUILD)/deb; \
	needed=$$(dpkg-shlibdeps -O debian/instr/usr/bin/*instr debian/instr/usr/libexec/instr/instr-rewrite); \
	printf '%s\n' 'Package: instr' 'Version: $(VERSION)' "Architecture: $$(dpkg --print-architecture)" \
		'Maintainer: The Instr project' 'Section: devel' 'Priority: optional' \
		"Depends: $${needed#*=}" 'Recommends: gcc | clang, g++ | clang, libc6-dev' 'Suggests: openmpi-bin | mpich' \
		'Description: tracer for C and C++ programs' \
		' Rebuild with cc-instr, run, and see every call of every thread and process.' >debian/instr/DEBIAN/control
	echo 'activate-noawait ldconfig' >$(DEB_ROOT)/DEBIAN/triggers
	dpkg-deb --root-owner-group --build $(DEB_ROOT) $(BUILD)
