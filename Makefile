# Everything generated goes under $(BUILD). `./setup` fills $(TOOLCHAIN); make installs nothing.
BUILD ?= build
TOOLCHAIN ?= .toolchain
CFLAGS ?= -O2 -g
TESTS ?= test
LIT_FLAGS ?= -sv
PREFIX ?= /usr/local
# A staged install is for passing on, and NVIDIA's programs may not be.
COPY_TILEIRAS ?= $(if $(DESTDIR),no,yes)

VERSION := $(shell cat VERSION)
SONAME := libctile.so.$(firstword $(subst ., ,$(VERSION)))

REQUIRED_FLAGS = -std=gnu23 -D_GNU_SOURCE -Wall -Wextra -pthread -fPIC -fvisibility=hidden \
    -ffp-contract=off -I. -I$(BUILD)/gen -isystem $(TOOLCHAIN)/cuda/include \
    -isystem $(TOOLCHAIN)/dlpack --embed-dir=$(BUILD)/obj -DCTILE_RELEASE='"$(VERSION)"'
# Ops are compared by their bytes, so an initialiser must clear the rest of a union, as clang's does.
CLEAR_UNIONS = $(if $(findstring clang,$(CC)),,-fzero-init-padding-bits=all)
COMPILE = $(CC) $(REQUIRED_FLAGS) $(CLEAR_UNIONS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed $^ -lm -o $@

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))
GENERATED := $(BUILD)/gen/lexer.c $(BUILD)/gen/parser.c
COMPILER := $(GENERATED:$(BUILD)/%.c=$(BUILD)/obj/%.o) $(call objects,support lexer parser sema \
    ir ir/analysis ir/checks ir/passes ir/variants codegen codegen/bytecode driver runner tuner)
RUNTIME := $(call objects,runtime)
SIMULATOR := $(call objects,sim)

PROGRAMS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
UNIT_TESTS := $(patsubst test/unit/%.c,$(BUILD)/unit/%,$(wildcard test/unit/*.c))
# There is no libctile.so here, so that -lctile gives a program that runs from anywhere.
LIBRARIES := $(BUILD)/lib/libctile.a $(BUILD)/lib/$(SONAME) $(BUILD)/lib/libctile-sim.so
HEADERS := $(addprefix $(BUILD)/include/,ctile.h ctile/abi.h dlpack/dlpack.h)
PACKAGE_FILES := $(addprefix $(BUILD)/lib/,pkgconfig/ctile.pc cmake/ctile/ctileConfig.cmake \
    cmake/ctile/ctileConfigVersion.cmake)
MANUALS := $(PROGRAMS:$(BUILD)/bin/%=$(BUILD)/share/man/man1/%.1)
# ctilec finds these from its own path, here and once installed.
LINKS := $(BUILD)/libexec/ctile/cuda $(BUILD)/share/ctile/kernels

all: $(PROGRAMS) $(LIBRARIES) $(HEADERS) $(PACKAGE_FILES) $(LINKS)
unit-tests: $(UNIT_TESTS)

test: all unit-tests
	$(TOOLCHAIN)/bin/python test/run.py -Dbuild=$(BUILD) -Dtoolchain=$(TOOLCHAIN) \
	    -Dcflags='$(filter -fsanitize% -fno-sanitize%,$(CFLAGS))' $(LIT_FLAGS) $(TESTS)

# Records the value tests, for `python3 build/values` on a machine with a GPU.
gpu-tests: all
	PYTHONPATH=test $(TOOLCHAIN)/bin/python -m harness --build $(BUILD) --output $(BUILD)/values \
	    --bundle test

clean:
	$(RM) -r $(BUILD)

prerequisites:
	@test "$$($(CC) -dumpversion | cut -d. -f1)" -ge 16 || \
	    { echo "ctilec needs GCC 16 or later, and $(CC) is older. Set CC to it." >&2; exit 1; }
	@missing=; \
	for tool in flex bison; do command -v $$tool >/dev/null || missing="$$missing $$tool"; done; \
	echo '#include <xxhash.h>' | $(CC) $(CPPFLAGS) -E - >/dev/null 2>&1 || \
	    missing="$$missing xxhash.h"; \
	for header in cuda/include/cuda.h dlpack/dlpack/dlpack.h; do \
	    test -f $(TOOLCHAIN)/$$header || missing="$$missing $(TOOLCHAIN)/$$header"; done; \
	test -z "$$missing" || { echo "Missing:$$missing. Run ./setup to install them." >&2; exit 1; }

$(BUILD)/gen/lexer.c $(BUILD)/gen/lexer.h &: lexer/lexer.l | prerequisites
	@mkdir -p $(@D)
	flex --header-file=$(BUILD)/gen/lexer.h -o $(BUILD)/gen/lexer.c $<

$(BUILD)/gen/parser.c $(BUILD)/gen/parser.h &: parser/parser.y | prerequisites
	@mkdir -p $(@D)
	bison -Wall --defines=$(BUILD)/gen/parser.h -o $(BUILD)/gen/parser.c $<

$(BUILD)/obj/gen/%.o: $(BUILD)/gen/%.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/obj/%.o: %.c VERSION | prerequisites $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE)

# The simulator's loops over lanes are the only hot code that gains from vectorising.
$(SIMULATOR): REQUIRED_FLAGS += -ftree-vectorize -fno-math-errno

$(BUILD)/obj/compiler.a: $(COMPILER)
$(BUILD)/obj/simulator.a: $(SIMULATOR)
$(BUILD)/lib/libctile.a: $(RUNTIME)
$(BUILD)/obj/compiler.a $(BUILD)/obj/simulator.a $(BUILD)/lib/libctile.a:
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) qcsD $@ $^

$(BUILD)/lib/libctile.so.$(VERSION): $(RUNTIME)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME)

$(BUILD)/lib/$(SONAME): $(BUILD)/lib/libctile.so.$(VERSION)
	ln -sf $(<F) $@

$(BUILD)/lib/libctile-sim.so: $(SIMULATOR) $(BUILD)/obj/compiler.a
	@mkdir -p $(@D)
	$(LINK) -shared

# libctile carries the simulator inside it, so that a program finds it wherever it runs.
$(BUILD)/obj/simulator.so: $(BUILD)/lib/libctile-sim.so
	strip --strip-debug $< -o $@

$(BUILD)/obj/runtime/simulator.o: $(BUILD)/obj/simulator.so

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(BUILD)/obj/compiler.a $(BUILD)/lib/libctile.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/unit/%: $(BUILD)/obj/test/unit/%.o $(BUILD)/obj/simulator.a $(BUILD)/obj/compiler.a \
    $(BUILD)/lib/libctile.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/include/ctile.h: runtime/ctile.h
	install -Dm644 $< $@

$(BUILD)/include/ctile/abi.h: runtime/abi.h
	install -Dm644 $< $@

$(BUILD)/include/dlpack/dlpack.h: | prerequisites
	install -Dm644 $(TOOLCHAIN)/dlpack/dlpack/dlpack.h $@

$(BUILD)/libexec/ctile/cuda: | prerequisites
	mkdir -p $(@D) && ln -sfnr $(TOOLCHAIN)/cuda $@

$(BUILD)/share/ctile/kernels:
	mkdir -p $(@D) && ln -sfnr kernels $@

$(BUILD)/lib/pkgconfig/%: packaging/%.in VERSION
	mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< >$@

$(BUILD)/lib/cmake/ctile/%: packaging/%.in VERSION
	mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< >$@

$(BUILD)/share/man/man1/%.1: $(BUILD)/bin/% packaging/manual.awk
	mkdir -p $(@D) && $< --help | awk -v name=$* -v version=$(VERSION) \
	    -v programs='$(notdir $(PROGRAMS))' -f packaging/manual.awk >$@

include packaging/install.mk .ci/lint.mk test/fuzz/fuzz.mk

.PHONY: all unit-tests test gpu-tests clean prerequisites
.SECONDARY:
.DELETE_ON_ERROR:
.SUFFIXES:
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
