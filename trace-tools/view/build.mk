# The page's files are compiled into the program; assets.c lists them.
trace-tools_LIBS += -levent
$(call objects,trace-tools/view/assets.c): $(wildcard trace-tools/view/page/*)

# Link-time optimisation would part the tables from the assembly that defines their symbols.
$(call objects,trace-tools/view/assets.c): override CFLAGS += -fno-lto
