# Everything generated goes under $(BUILD). `./setup` fills $(TOOLCHAIN).
BUILD ?= build
TOOLCHAIN ?= .toolchain
CFLAGS ?= -O2 -g
REQUIRED_FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -fPIC -fvisibility=hidden \
    -ffp-contract=off -I. -I$(BUILD)/gen -isystem $(TOOLCHAIN)/cuda/include \
    -isystem $(TOOLCHAIN)/dlpack
LDLIBS = -lm

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))
COMPILER = $(call objects,support parser sema ir ir/analysis ir/passes codegen codegen/bytecode driver)
TOOLS = $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))

all: $(BUILD)/obj/compiler.a $(TOOLS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(REQUIRED_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/compiler.a: $(COMPILER)
	$(RM) $@ && $(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(BUILD)/obj/compiler.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

clean:
	$(RM) -r $(BUILD)

.PHONY: all clean
.SECONDARY:
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
