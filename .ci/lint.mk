# make lint: formatting and static checks on all code. `make tidy/ir/ir.c` checks one file.
C_FILES = $(shell git ls-files '*.c' '*.h' '*.cpp' '*.hpp')

lint: lint-format lint-python lint-shell lint-tidy

lint-format:
	clang-format-22 --dry-run --Werror $(C_FILES)

lint-python:
	$(TOOLCHAIN)/bin/python -m ruff check .
	$(TOOLCHAIN)/bin/python -m ruff format --check .
	$(TOOLCHAIN)/bin/python -m mypy

lint-shell:
	shellcheck setup .ci/run $(shell git ls-files '*.sh')

# A program that calls kernels includes NAME.h, the stub of a NAME.tile.
lint-tidy: all
	mkdir -p $(BUILD)/lint
	for source in $$(git ls-files 'bench/*.tile' 'examples/*.tile' 'test/*/Inputs/*.tile'); do \
	    name=$$(basename $$source .tile) folder=$$(dirname $$source); \
	    ! git grep -qF "#include \"$$name.h\"" -- "$${folder%/Inputs}/*.[ch]" || \
	        $(BUILD)/bin/ctilec $$source --arch sim -O0 -o $(BUILD)/lint/$$name.c || exit; done
	$(MAKE) --no-print-directory $(addprefix tidy/,$(filter %.c,$(C_FILES)))

tidy/%: | $(GENERATED)
	clang-tidy-22 --quiet $* -- $(REQUIRED_FLAGS) -I$(dir $*)Inputs -isystem $(BUILD)/include \
	    -isystem $(BUILD)/lint

.PHONY: lint lint-format lint-python lint-shell lint-tidy
