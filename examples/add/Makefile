# Needs ctilec on PATH, and ctile.pc on PKG_CONFIG_PATH.
CFLAGS += $(shell pkg-config --cflags ctile)
LDLIBS += $(shell pkg-config --libs ctile)

main: main.o add.o
main.o: add.h

%.c %.h: %.tile
	ctilec $< -o $*.c -MF $<.d

.SECONDARY:
-include add.tile.d
