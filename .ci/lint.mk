# make lint: formatting and static checks on all code. `make tidy/ir/ir.c` checks one file.
C_FILES = $(shell git ls-files '*.c' '*.h' '*.cpp' '*.cu')
# clang-tidy reads a program that calls kernels with the stubs of the .tile files beside it.
TIDY_FILES = $(filter %.c,$(C_FILES))

lint: lint-format lint-python lint-shell lint-tidy

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-python:
	$(TOOLCHAIN)/bin/python -m ruff check .
	$(TOOLCHAIN)/bin/python -m ruff format --check .
	$(TOOLCHAIN)/bin/python -m mypy

lint-shell:
	shellcheck setup .ci/run $(shell git ls-files '*.sh')

lint-tidy: all
	$(MAKE) --no-print-directory $(addprefix tidy/,$(TIDY_FILES))

tidy/%: | $(GENERATED)
	clang-tidy --quiet $* -- $(REQUIRED_FLAGS) -isystem $(BUILD)/include

.PHONY: lint lint-format lint-python lint-shell lint-tidy
