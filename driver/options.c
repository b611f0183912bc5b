// The options that say how to compile, which every tool takes alike.
#include "driver/options.h"

#include <errno.h>
#include <stdlib.h>

driver_status options_parse_choice(const char *what, const char *text, const char *const *names,
                                   int *choice) {
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcmp(text, names[*choice]) == 0)
            return DRIVER_OK;
    char list[256], *end = list;
    for (int i = 0; names[i]; i++)
        end = stpcpy(stpcpy(end, i == 0 ? "" : names[i + 1] ? ", " : " or "), names[i]);
    return driver_fail(DRIVER_BAD_USAGE, "unknown %s '%s'; choose %s", what, text, list);
}

driver_status options_parse_architectures(arena *memory, const char *list,
                                          pipeline_options *options) {
    static const char *const names[] = {"sim",    "sm_80",  "sm_86",  "sm_87",  "sm_88",
                                        "sm_89",  "sm_90",  "sm_100", "sm_103", "sm_107",
                                        "sm_110", "sm_120", "sm_121", NULL};
    static_assert(COUNT_OF(names) <= PIPELINE_MAX_TARGETS, "every target fits at once");
    bool is_listed[COUNT_OF(names)] = {false};
    int count = 0;
    char *rest = arena_format(memory, "%s", list);
    for (const char *name; (name = strsep(&rest, ","));) {
        int choice;
        DRIVER_TRY(options_parse_choice("architecture", name, names, &choice));
        if (choice > 0 && !is_listed[choice])
            options->architectures[count++] = (int)strtol(name + strlen("sm_"), NULL, 10);
        is_listed[choice] = true;
    }
    options->simulator_only = is_listed[0];
    options->architecture_count = count ? count : options->architecture_count;
    return DRIVER_OK;
}

static driver_status parse_lowering(const char *name, pipeline_options *options) {
    static const char *const names[] = {
        [IR_LOWER_BEST] = "best",           [IR_LOWER_POINTERS] = "pointers",
        [IR_LOWER_PARTITION] = "partition", [IR_LOWER_STRIDED] = "strided",
        [IR_LOWER_GATHER] = "gather",       NULL};
    int choice;
    DRIVER_TRY(options_parse_choice("lowering", name, names, &choice));
    options->lowering = (ir_lowering)choice;
    return DRIVER_OK;
}

driver_status options_parse_count(const char *option, const char *text, int *count) {
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > 1000000)
        return driver_fail(DRIVER_BAD_USAGE, "%s takes a number from 1 to 1000000, not '%s'",
                           option, text);
    *count = (int)number;
    return DRIVER_OK;
}

static void append(arena *memory, const char *const **list, int *count, const char *item) {
    const char **longer = ARENA_ARRAY(memory, const char *, *count + 1);
    for (int i = 0; i < *count; i++)
        longer[i] = (*list)[i];
    longer[(*count)++] = item;
    *list = longer;
}

driver_status options_parse_compiling(arena *memory, int option, pipeline_options *options) {
    static const char *const levels[] = {"0", "1", "2", "3", NULL};
    sema_options *source = &options->source;
    switch (option) {
    case 'a': return options_parse_architectures(memory, optarg, options);
    case 'j': return options_parse_count("-j", optarg, &options->tileiras.jobs);
    case 'l': return parse_lowering(optarg, options);
    case 'O':
        return options_parse_choice("level", optarg ? optarg : "1", levels, &options->optimization);
    case 'T': return options_parse_count("--timeout", optarg, &options->tileiras.time_limit);
    case 'D': append(memory, &source->defines, &source->define_count, optarg); break;
    case 'g': options->tileiras.line_info = true; break;
    case 'I': append(memory, &source->include_folders, &source->include_count, optarg); break;
    case 'p': options->print_after = optarg; break;
    case 'r': options->variant = optarg; break;
    case 't': options->tileiras.path = optarg; break;
    case 'u': options->tuning = optarg; break;
    case 'v': options->tileiras.verbose = true; break;
    case 'y': options->verify = true; break;
    default:
        driver_note("%s --help lists the options", program_invocation_short_name);
        return DRIVER_BAD_USAGE;
    }
    return DRIVER_OK;
}
