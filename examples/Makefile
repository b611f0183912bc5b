# Builds and runs the examples: `make -C examples threads`, or all of them with no goal. cublas and
# graph need a GPU and nvcc. With CTILE_DEVICE=sim, the others run on the simulator.
CTILE = ../build
OUT = $(CTILE)/examples
NVCC ?= nvcc
NVCC_FLAGS = -Xcompiler -std=c++23
CPPFLAGS += -I$(CTILE)/include
PYTHON ?= python3
CTILEC = $(CTILE)/bin/ctilec $(CTILEC_FLAGS)
WITH_CTILE = -I$(OUT) -I$(CTILE)/include -L$(CTILE)/lib -lctile

all: add threads cublas graph pytorch

add threads cublas graph: %: $(OUT)/%
	$<

pytorch: $(OUT)/normalize.so
	$(PYTHON) -B pytorch/main.py $<

$(OUT)/add: add/main.c $(OUT)/add.c
	$(CC) $(CFLAGS) $^ $(WITH_CTILE) -o $@

$(OUT)/threads: threads/main.c $(OUT)/add.c
	$(CC) $(CFLAGS) -pthread $^ $(WITH_CTILE) -o $@

$(OUT)/cublas: cublas/main.cpp $(OUT)/bias_relu.o
	$(NVCC) $(NVCC_FLAGS) $^ $(WITH_CTILE) -lcublas -o $@

$(OUT)/graph: graph/main.cpp $(OUT)/product.o
	$(NVCC) $(NVCC_FLAGS) $^ $(WITH_CTILE) -o $@

vpath %.tile add cublas graph pytorch

$(OUT)/%.c: %.tile
	mkdir -p $(OUT) && $(CTILEC) $< -o $@

$(OUT)/%.so: %.tile
	mkdir -p $(OUT) && $(CTILEC) $< -o $@

.PHONY: all add threads cublas graph pytorch
.SECONDARY:
