// The parts of a command line that ctile-run and ctile-tune share.
#ifndef RUNNER_WORDS_H
#define RUNNER_WORDS_H

#include "runner/call.h"

driver_status runner_parse_seed(const char *text, runner_arguments *arguments);
// FILE.tile [KERNEL] [NAME=VALUE]..., ending with NULL.
driver_status runner_parse_operands(arena *memory, char *const *words, const char **source,
                                    const char **kernel, runner_arguments *arguments);

#endif
