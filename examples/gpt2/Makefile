# Needs ctilec on PATH, ctile.pc on PKG_CONFIG_PATH, and cJSON.
CFLAGS += -O2 $(shell pkg-config --cflags ctile)
LDLIBS += $(shell pkg-config --libs ctile) -lcjson

gpt2: gpt2.o model.o layers.o
gpt2.o model.o: model.h layers.h

%.c %.h: %.tile
	ctilec $< -o $*.c -MD

.SECONDARY:
-include layers.d
