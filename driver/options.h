// Command-line options that the tools share.
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include <getopt.h>

#include "driver/pipeline.h"

// For getopt_long. A tool's own options must keep clear of these letters.
#define OPTIONS_COMPILING "D:gI:j:O::v"
// clang-format off
#define OPTIONS_COMPILING_LONG                       \
    {"arch", required_argument, NULL, 'a'},          \
    {"lowering", required_argument, NULL, 'l'},      \
    {"print-after", required_argument, NULL, 'p'},   \
    {"tileiras", required_argument, NULL, 't'},      \
    {"timeout", required_argument, NULL, 'T'},       \
    {"tuning", required_argument, NULL, 'u'},        \
    {"variant", required_argument, NULL, 'r'},       \
    {"verbose", no_argument, NULL, 'v'},             \
    {"verify", no_argument, NULL, 'y'}
// clang-format on

// Applies one of those, with `optarg`. Any other is a usage error, which getopt has described.
driver_status options_parse_compiling(arena *memory, int option, pipeline_options *options);

driver_status options_parse_architectures(arena *memory, const char *list,
                                          pipeline_options *options);
// Finds `text` in `names`, which ends with NULL.
driver_status options_parse_choice(const char *what, const char *text, const char *const *names,
                                   int *choice);
driver_status options_parse_count(const char *option, const char *text, int *count);

#endif
