# The libFuzzer targets. test/fuzz/run.sh builds them with the compiler and flags that they need.
$(BUILD)/fuzzers/%: $(BUILD)/obj/test/fuzz/%.o $(BUILD)/obj/simulator.a $(BUILD)/obj/compiler.a \
    $(BUILD)/lib/libctile.a | $(LINKS)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer

$(BUILD)/fuzzers/source: $(BUILD)/obj/test/fuzz/tokens.o
