// Parses ctilec's command line, and refuses what contradicts itself.
#include "driver/options.h"

#include <getopt.h>
#include <stdlib.h>

#include "driver/process.h"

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
    {"arch", required_argument, NULL, 'a'},
    {"check", no_argument, NULL, 'c'},
    {"emit", required_argument, NULL, 'e'},
    {"explain", no_argument, NULL, 'x'},
    {"help", no_argument, NULL, 'h'},
    {"lowering", required_argument, NULL, 'l'},
    {"print-after", required_argument, NULL, 'p'},
    {"tileiras", required_argument, NULL, 't'},
    {"timeout", required_argument, NULL, 'T'},
    {"tuning", required_argument, NULL, 'u'},
    {"variant", required_argument, NULL, 'r'},
    {"verbose", no_argument, NULL, 'v'},
    {"verify", no_argument, NULL, 'y'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

typedef struct {
    arena *memory;
    ctilec_options *options;
    int count;
    char **arguments;
    process_words defines, include_folders;
    bool check, wants_depfile, has_architectures;
} parser;

// `names` is a list that ends with NULL.
static driver_status parse_choice(const char *what, const char *text, const char *const *names,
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
    _Static_assert(COUNT_OF(names) <= PIPELINE_MAX_TARGETS, "every target fits at once");
    bool is_listed[COUNT_OF(names)] = {false};
    int count = 0;
    char *rest = arena_format(memory, "%s", list);
    for (const char *name; (name = strsep(&rest, ","));) {
        int choice;
        DRIVER_TRY(parse_choice("architecture", name, names, &choice));
        if (choice > 0 && !is_listed[choice])
            options->architectures[count++] = (int)strtol(name + strlen("sm_"), NULL, 10);
        is_listed[choice] = true;
    }
    options->simulator_only = is_listed[0];
    options->architecture_count = count ? count : options->architecture_count;
    return DRIVER_OK;
}

driver_status options_parse_lowering(const char *name, pipeline_options *options) {
    static const char *const names[] = {
        [IR_LOWER_BEST] = "best",           [IR_LOWER_POINTERS] = "pointers",
        [IR_LOWER_PARTITION] = "partition", [IR_LOWER_STRIDED] = "strided",
        [IR_LOWER_GATHER] = "gather",       NULL};
    int choice;
    DRIVER_TRY(parse_choice("lowering", name, names, &choice));
    options->lowering = (ir_lowering)choice;
    return DRIVER_OK;
}

static driver_status parse_stage(const char *name, options_product *product) {
    static const char *const names[] = {"ast", "ir", "mlir", "bytecode", NULL};
    int choice;
    DRIVER_TRY(parse_choice("stage", name, names, &choice));
    *product = (options_product)(PRODUCT_AST + choice);
    return DRIVER_OK;
}

static driver_status parse_count(const char *option, const char *text, int *count) {
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > 1000000)
        return driver_fail(DRIVER_BAD_USAGE, "%s takes a number from 1 to 1000000, not '%s'",
                           option, text);
    *count = (int)number;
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
    static const char *const levels[] = {"0", "1", "2", "3", NULL};
    ctilec_options *options = self->options;
    pipeline_options *compiling = &options->pipeline;
    switch (option) {
    case 'a':
        self->has_architectures = true;
        return options_parse_architectures(self->memory, optarg, compiling);
    case 'e': return parse_stage(optarg, &options->product);
    case 'j': return parse_count("-j", optarg, &compiling->tileiras.jobs);
    case 'l': return options_parse_lowering(optarg, compiling);
    case 'M': return parse_depfile_option(self, optarg);
    case 'O': return parse_choice("level", optarg ? optarg : "1", levels, &compiling->optimization);
    case 'T': return parse_count("--timeout", optarg, &compiling->tileiras.time_limit);
    case 'c': self->check = true; break;
    case 'D': VECTOR_PUSH(self->memory, &self->defines, optarg); break;
    case 'g': compiling->tileiras.line_info = true; break;
    case 'I': VECTOR_PUSH(self->memory, &self->include_folders, optarg); break;
    case 'o': options->output = optarg; break;
    case 'p': compiling->print_after = optarg; break;
    case 'r': compiling->variant = optarg; break;
    case 't': compiling->tileiras.path = optarg; break;
    case 'u': compiling->tuning = optarg; break;
    case 'v': compiling->tileiras.verbose = true; break;
    case 'x': options->explain = true; break;
    case 'y': compiling->verify = true; break;
    default: driver_note("ctilec --help lists the options"); return DRIVER_BAD_USAGE;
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
    DRIVER_TRY(parse_choice("suffix for -o", path_suffix(options->output), suffixes, &choice));
    options->product = (options_product)(PRODUCT_CUBIN + choice);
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

driver_status options_parse(arena *memory, int count, char **arguments, ctilec_options *options) {
    *options = (ctilec_options){.pipeline = pipeline_default_options()};
    parser self = {.memory = memory, .options = options, .count = count, .arguments = arguments};
    for (int option;
         (option = getopt_long(count, arguments, "D:ghI:j:M:O::o:v", long_options, NULL)) != -1;) {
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
    options->pipeline.source =
        (sema_options){self.include_folders.items, self.include_folders.count, self.defines.items,
                       self.defines.count};
    const char *architectures = self.has_architectures ? NULL : getenv("CTILE_ARCH");
    if (architectures && *architectures &&
        options_parse_architectures(memory, architectures, &options->pipeline) != DRIVER_OK) {
        driver_note("it comes from CTILE_ARCH");
        return DRIVER_BAD_USAGE;
    }
    DRIVER_TRY(choose_product(&self));
    return choose_depfile(&self);
}
