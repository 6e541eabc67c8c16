# libinstr-mpi stands in front of MPI, which it finds at run time. Programs are linked with an empty
# library of the same soname, so that the linker resolves every MPI name as it would without Instr.

MPI_SOURCES := $(wildcard runtime/messages/mpi/*.c)
SOURCES += $(MPI_SOURCES)
PRODUCTS += $(BUILD)/lib/instr/libinstr-mpi.so.0 $(BUILD)/libexec/instr/libinstr-mpi-stub.so
MPI_OPTIMISATION := -O3 -flto=auto
$(call part_cflags,runtime/messages/mpi/,$(RUNTIME_CFLAGS) $(MPI_OPTIMISATION))

$(BUILD)/lib/instr/libinstr-mpi.so.0: $(call objects,$(MPI_SOURCES) runtime/lock.c runtime/memory.c) \
		$(BUILD)/lib/instr/libinstr.so.0
	$(CC) $(MPI_OPTIMISATION) $(LDFLAGS) -shared -o $@ $(filter %.o %.so.0,$^) \
		-Wl,-soname,$(@F),-rpath,'$$ORIGIN',-z,now,-z,nodelete,-z,defs

$(BUILD)/libexec/instr/libinstr-mpi-stub.so:
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -nostdlib -o $@ -x c /dev/null -Wl,-soname,libinstr-mpi.so.0
