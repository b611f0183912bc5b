// Parses ctilec's command line, and refuses what contradicts itself.
#include "driver/command_line.h"

#include <getopt.h>
#include <stdlib.h>

static const char help[] =
    "Usage: ctilec [OPTION]... FILE.tile\n"
    "Compile tile kernels to GPU code and a C stub that launches them.\n"
    "\n"
    "Output:\n"
    "  -o NAME.cubin       write NAME.cubin, NAME.c and NAME.h (default: FILE.cubin)\n"
    "  -o NAME.c           write NAME.c and NAME.h, compiling variants in parallel\n"
    "  -o NAME.so          write a shared library of the stub and the runtime\n"
    "  --check             only report errors\n"
    "  --emit STAGE        stop at ast, ir, mlir or bytecode\n"
    "  --explain           say how each kernel was compiled, and what to change\n"
    "  -MD                 also write NAME.d, for Make or Ninja\n"
    "  -MF FILE            write the dependencies to FILE\n"
    "  -MT TARGET          name TARGET in them, and not the output\n"
    "\n"
    "Compiling:\n"
    "  --arch LIST         targets, as in sm_90,sm_100 (default: sm_90);\n"
    "                      with sim among them, build for the simulator alone\n"
    "  -D NAME[=VALUE]     replace a constant, or a compile-time parameter's default\n"
    "  -I FOLDER           look in FOLDER for included files\n"
    "  -O0, -O1, -O2, -O3  how hard to optimise (default: -O3)\n"
    "  -g                  keep source lines in the GPU code\n"
    "  --tuning FILE       apply a tuning file from ctile-tune\n"
    "  -j COUNT            run at most COUNT tileiras at once (default: all cores)\n"
    "  --tileiras PATH     the tileiras to run (default: the one installed with\n"
    "                      ctilec, else the one on PATH)\n"
    "  --timeout SECONDS   stop a tileiras that takes longer (default: 120)\n"
    "  -v, --verbose       print each command that is run\n"
    "\n"
    "Checking the compiler:\n"
    "  --lowering FORM     force accesses to pointers, partition, strided or gather\n"
    "  --variant NAME      build only this variant and the general one\n"
    "  --print-after PASS  print the IR after PASS, or after all\n"
    "  --verify            verify the IR after every pass\n"
    "\n"
    "General:\n"
    "  -h, --help          print this text\n"
    "  --version           print the version\n"
    "\n"
    "Environment:\n"
    "  CTILE_ARCH          the default for --arch\n"
    "  CTILE_TILEIRAS      the default for --tileiras\n"
    "  CTILE_CACHE         the cache's folder (default: ~/.cache/ctile), or off\n"
    "  CTILE_CACHE_MB      the cache's size limit (default: 512)\n"
    "  CC                  the C compiler for -o NAME.so (default: cc)\n"
    "\n"
    "Exit status:\n"
    "  0                   done\n"
    "  1                   the input is at fault, or an output cannot be written\n"
    "  2                   the command line is at fault\n"
    "  3                   tileiras or the C compiler is missing or failed\n";

static const struct option long_options[] = {
    OPTIONS_COMPILING_LONG,
    {"check", no_argument, NULL, 'c'},
    {"emit", required_argument, NULL, 'e'},
    {"explain", no_argument, NULL, 'x'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

typedef struct {
    arena *memory;
    ctilec_options *options;
    int count;
    char **arguments;
    bool check, wants_depfile, has_architectures;
} parser;

static driver_status parse_stage(const char *name, ctilec_product *product) {
    static const char *const names[] = {"ast", "ir", "mlir", "bytecode", NULL};
    int choice;
    DRIVER_TRY(options_parse_choice("stage", name, names, &choice));
    *product = (ctilec_product)(PRODUCT_AST + choice);
    return DRIVER_OK;
}

// getopt hands over what follows "-M". -MMD and -MP ask for nothing that -MD does not do.
static driver_status parse_depfile_option(parser *self, const char *rest) {
    self->wants_depfile = true;
    if (strcmp(rest, "D") == 0 || strcmp(rest, "MD") == 0 || strcmp(rest, "P") == 0)
        return DRIVER_OK;
    if (*rest != 'F' && *rest != 'T')
        return driver_fail(DRIVER_BAD_USAGE, "unknown option '-M%s'", rest);
    const char *name = rest[1] ? rest + 1 : optind < self->count ? self->arguments[optind++] : "";
    if (!*name)
        return driver_fail(DRIVER_BAD_USAGE, "-M%c needs a file name", *rest);
    *(*rest == 'F' ? &self->options->depfile : &self->options->depfile_target) = name;
    return DRIVER_OK;
}

static driver_status parse_option(parser *self, int option) {
    ctilec_options *options = self->options;
    self->has_architectures |= option == 'a';
    switch (option) {
    case 'e': return parse_stage(optarg, &options->product);
    case 'M': return parse_depfile_option(self, optarg);
    case 'c': self->check = true; break;
    case 'o': options->output = optarg; break;
    case 'x': options->explain = true; break;
    default: return options_parse_compiling(self->memory, option, &options->pipeline);
    }
    return DRIVER_OK;
}

static driver_status choose_product(parser *self) {
    ctilec_options *options = self->options;
    if (options->product && (self->check || options->explain))
        return driver_fail(DRIVER_BAD_USAGE, "--emit does not go with --%s",
                           self->check ? "check" : "explain");
    if (options->product && options->output && strcmp(options->output, "-") == 0)
        options->output = NULL;
    if (self->check)
        options->output = NULL;
    if (options->product || self->check || (options->explain && !options->output))
        return DRIVER_OK;
    bool has_cubins = !options->pipeline.simulator_only;
    if (!options->output)
        options->output =
            path_with_suffix(self->memory, path_name(options->input), has_cubins ? ".cubin" : ".c");
    static const char *const suffixes[] = {".cubin", ".c", ".so", NULL};
    int choice;
    DRIVER_TRY(
        options_parse_choice("suffix for -o", path_suffix(options->output), suffixes, &choice));
    options->product = (ctilec_product)(PRODUCT_CUBIN + choice);
    if (options->product == PRODUCT_CUBIN && !has_cubins)
        return driver_fail(DRIVER_BAD_USAGE, "--arch sim makes no cubin; write a .c or .so file");
    return DRIVER_OK;
}

static driver_status choose_depfile(parser *self) {
    ctilec_options *options = self->options;
    if (!self->wants_depfile)
        return DRIVER_OK;
    if (!options->output || !*options->output || options->product == PRODUCT_AST)
        return driver_fail(DRIVER_BAD_USAGE, "dependencies need a compiled output, named by -o");
    if (!options->depfile)
        options->depfile = path_with_suffix(self->memory, options->output, ".d");
    if (!options->depfile_target)
        options->depfile_target = options->output;
    return DRIVER_OK;
}

driver_status command_line_parse(arena *memory, int count, char **arguments,
                                 ctilec_options *options) {
    *options = (ctilec_options){.pipeline = pipeline_default_options()};
    parser self = {.memory = memory, .options = options, .count = count, .arguments = arguments};
    for (int option; (option = getopt_long(count, arguments,
                                           OPTIONS_COMPILING "hM:o:", long_options, NULL)) != -1;) {
        if (option == 'h' || option == 'V') {
            fputs(option == 'h' ? help : "ctilec " CTILE_RELEASE "\n", stdout);
            return DRIVER_OK;
        }
        DRIVER_TRY(parse_option(&self, option));
    }
    if (optind == count)
        return driver_fail(DRIVER_BAD_USAGE, "no input file; ctilec --help shows the usage");
    if (optind + 1 < count)
        return driver_fail(DRIVER_BAD_USAGE, "one input file at a time, but got '%s' and '%s'",
                           arguments[optind], arguments[optind + 1]);
    options->input = arguments[optind];
    const char *architectures = self.has_architectures ? NULL : getenv("CTILE_ARCH");
    if (architectures && *architectures &&
        options_parse_architectures(memory, architectures, &options->pipeline) != DRIVER_OK) {
        driver_note("it comes from CTILE_ARCH");
        return DRIVER_BAD_USAGE;
    }
    DRIVER_TRY(choose_product(&self));
    return choose_depfile(&self);
}
