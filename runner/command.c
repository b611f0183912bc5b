// Parses ctile-run's command line.
#include "runner/command.h"

#include <getopt.h>

#include "driver/options.h"
#include "runner/words.h"

static const char help[] =
    "Usage: ctile-run [OPTION]... FILE.tile [KERNEL] [NAME=VALUE]...\n"
    "Launch a kernel from the command line. KERNEL may be left out if the file has only one.\n"
    "\n"
    "Arguments:\n"
    "  NAME=FILE.npy       a tensor, converted to the parameter's type\n"
    "  NAME=iota           a tensor of 0, 1, 2, ...\n"
    "  NAME=random         a tensor of floats from -1 to 1, or integers from 0 to 99\n"
    "  NAME=NUMBER         a scalar, an extent, or every element of a tensor\n"
    "Outputs that you leave out are zeroed first. Files give the extents that they hold.\n"
    "\n"
    "Running:\n"
    "  --device gpu|sim    default: CTILE_DEVICE, else the GPU if there is one\n"
    "  --out FOLDER        write each writable tensor to FOLDER/NAME.npy, and do not print it\n"
    "  --bench             print the median time\n"
    "  --seed NUMBER       for random tensors (default: 0)\n"
    "\n"
    "Compiling:\n"
    "  -D NAME[=VALUE], -I FOLDER, -O0 to -O3, --tuning FILE\n"
    "                      as in ctilec, and so are its other options for compiling\n"
    "  --arch TARGET       the target whose code the simulator runs (default: sm_90);\n"
    "                      sim chooses the simulator\n"
    "\n"
    "General:\n"
    "  -h, --help          print this text\n"
    "  --version           print the version\n"
    "\n"
    "Exit status: 0 done; 1 the source, a file or the kernel's run is at fault;\n"
    "2 the command line is; 3 the toolchain or the device is.\n";

static const struct option long_options[] = {
    {"bench", no_argument, NULL, 'b'},
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {"out", required_argument, NULL, 'o'},
    {"seed", required_argument, NULL, 's'},
    {"version", no_argument, NULL, 'V'},
    OPTIONS_COMPILING_LONG,
    {0},
};

static driver_status parse_option(arena *memory, int option, runner_command *command) {
    switch (option) {
    case 'b': command->benchmarks = true; return DRIVER_OK;
    case 'd': command->device = optarg; return DRIVER_OK;
    case 'o':
        command->folder = optarg;
        return *optarg ? DRIVER_OK : driver_fail(DRIVER_BAD_USAGE, "--out needs a folder");
    case 's': return runner_parse_seed(optarg, &command->arguments);
    default: return options_parse_compiling(memory, option, &command->pipeline);
    }
}

driver_status runner_parse_command(arena *memory, int count, char **words,
                                   runner_command *command) {
    *command = (runner_command){.pipeline = pipeline_default_options()};
    for (int option;
         (option = getopt_long(count, words, OPTIONS_COMPILING "h", long_options, NULL)) != -1;) {
        if (option == 'h' || option == 'V') {
            fputs(option == 'h' ? help : "ctile-run " CTILE_RELEASE "\n", stdout);
            return DRIVER_OK;
        }
        DRIVER_TRY(parse_option(memory, option, command));
    }
    return runner_parse_operands(memory, words + optind, &command->source, &command->kernel,
                                 &command->arguments);
}
