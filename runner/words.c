// Parses the words that name a kernel and give its arguments.
#include "runner/words.h"

#include <errno.h>

#include "runner/elements.h"

driver_status runner_parse_seed(const char *text, runner_arguments *arguments) {
    if (element_parse_integer(text, 64, false, &arguments->seed))
        return DRIVER_OK;
    return driver_fail(DRIVER_BAD_USAGE, "--seed takes a count, not '%s'", text);
}

driver_status runner_parse_operands(arena *memory, char *const *words, const char **source,
                                    const char **kernel, runner_arguments *arguments) {
    if (!*words)
        return driver_fail(DRIVER_BAD_USAGE, "no input file; %s --help shows the usage",
                           program_invocation_short_name);
    *source = *words++;
    if (*words && !strchr(*words, '='))
        *kernel = *words++;
    process_add_words(memory, &arguments->words, (const char *const *)words);
    return DRIVER_OK;
}
