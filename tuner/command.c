// Parses ctile-tune's command line.
#include "tuner/command.h"

#include <stdlib.h>

#include "driver/options.h"
#include "runner/words.h"

enum { DEFAULT_TIME_LIMIT = 60 };

const char *const trial_role_names[] = {"none", "build", "reference", "candidate", NULL};

static const char help[] =
    "Usage: ctile-tune [OPTION]... FILE.tile [KERNEL] [NAME=VALUE]...\n"
    "Search a kernel's tune(...) values and hints for given shapes, and write the fastest to a\n"
    "tuning file for ctilec --tuning. Run an interrupted command again to carry on.\n"
    "\n"
    "Arguments:\n"
    "  EXTENT=NUMBER       the shape to tune for\n"
    "  EXTENT=A,B,...      several shapes; all such lists go in step\n"
    "  EXTENT=N@LOW..HIGH  measure at N, and use the result from LOW to HIGH; either may be left "
    "out\n"
    "  NAME=VALUE          a scalar or a tensor, as in ctile-run; inputs are random by default\n"
    "\n"
    "Searching:\n"
    "  -o FILE             the tuning file to make or add to (default: FILE.tuning)\n"
    "  --device gpu|sim    default: CTILE_DEVICE, else the GPU if there is one\n"
    "  --hints LIST        which hints to try, or none (default: worker_warps,occupancy,ctas,\n"
    "                      swizzle,latency,no_tma,persistent)\n"
    "  --timeout SECONDS   for each candidate (default: 60)\n"
    "\n"
    "Checking:\n"
    "  --tolerance NUMBER  how far results may stray from the untuned kernel's, relative to their\n"
    "                      size (default: by the kernel's narrowest float; integers are exact)\n"
    "  --ignore NAME       do not compare this tensor\n"
    "  --seed NUMBER       for random tensors (default: 0)\n"
    "\n"
    "Compiling:\n"
    "  -D NAME[=VALUE], -I FOLDER, -j COUNT, -v, --tileiras PATH\n"
    "                      as in ctilec\n"
    "\n"
    "General:\n"
    "  -h, --help          print this text\n"
    "  --version           print the version\n"
    "\n"
    "Exit status: 0 done; 1 the source, a file or the untuned kernel's run is at fault;\n"
    "2 the command line is; 3 the toolchain or the device is.\n";

static const struct option long_options[] = {
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {"hints", required_argument, NULL, 'H'},
    {"ignore", required_argument, NULL, 'i'},
    {"seed", required_argument, NULL, 's'},
    {"tolerance", required_argument, NULL, 'e'},
    {"trial", required_argument, NULL, 'R'},
    {"trial-architecture", required_argument, NULL, 'A'},
    {"trial-folder", required_argument, NULL, 'F'},
    {"trial-settings", required_argument, NULL, 'S'},
    {"version", no_argument, NULL, 'V'},
    OPTIONS_COMPILING_LONG,
    {0},
};

static driver_status parse_hints(arena *memory, const char *list, unsigned *hints) {
    *hints = 0;
    char *rest = strcmp(list, "none") == 0 ? NULL : arena_format(memory, "%s", list);
    for (const char *name; (name = strsep(&rest, ","));) {
        int hint;
        DRIVER_TRY(options_parse_choice("hint", name, tuning_hint_names, &hint));
        *hints |= 1U << hint;
    }
    return DRIVER_OK;
}

static driver_status parse_tolerance(const char *text, double *tolerance) {
    char *end;
    *tolerance = strtod(text, &end);
    if (end == text || *end || !(*tolerance >= 0 && *tolerance <= 1))
        return driver_fail(DRIVER_BAD_USAGE, "--tolerance takes a number from 0 to 1, not '%s'",
                           text);
    return DRIVER_OK;
}

static driver_status parse_option(arena *memory, int option, tuner_command *command) {
    switch (option) {
    case 'd': command->device = optarg; return DRIVER_OK;
    case 'e': return parse_tolerance(optarg, &command->tolerance);
    case 'H': return parse_hints(memory, optarg, &command->hints);
    case 'i': PROCESS_ADD(memory, &command->ignored, optarg); return DRIVER_OK;
    case 'o':
    case 'u':
        command->output = optarg;
        return *optarg ? DRIVER_OK : driver_fail(DRIVER_BAD_USAGE, "-o needs a file");
    case 's': return runner_parse_seed(optarg, &command->arguments);
    case 'R': return options_parse_choice("trial", optarg, trial_role_names, &command->trial.role);
    case 'A':
        return options_parse_count("--trial-architecture", optarg, &command->trial.architecture);
    case 'F': command->trial.folder = optarg; return DRIVER_OK;
    case 'S': command->trial.settings = optarg; return DRIVER_OK;
    default: return options_parse_compiling(memory, option, &command->pipeline);
    }
}

driver_status tuner_parse_command(arena *memory, int count, char **words, tuner_command *command) {
    *command = (tuner_command){.pipeline = pipeline_default_options(),
                               .arguments = {.makes_inputs = true},
                               .tolerance = -1,
                               .hints = ~(1U << TUNING_REVERSE),
                               .trial = {.settings = "", .folder = path_temporary_folder()}};
    command->pipeline.tileiras.time_limit = DEFAULT_TIME_LIMIT;
    for (int option;
         (option = getopt_long(count, words, OPTIONS_COMPILING "ho:", long_options, NULL)) != -1;) {
        if (option == 'h' || option == 'V') {
            fputs(option == 'h' ? help : "ctile-tune " CTILE_RELEASE "\n", stdout);
            return DRIVER_OK;
        }
        DRIVER_TRY(parse_option(memory, option, command));
    }
    for (int i = 1; i < optind; i++)
        PROCESS_ADD(memory, &command->options, words[i]);
    DRIVER_TRY(runner_parse_operands(memory, words + optind, &command->source, &command->kernel,
                                     &command->arguments));
    if (!command->output)
        command->output = path_with_suffix(memory, command->source, ".tuning");
    return DRIVER_OK;
}
