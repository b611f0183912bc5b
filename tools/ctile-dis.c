// ctile-dis: prints Tile IR bytecode as text.
#include <getopt.h>

#include "codegen/bytecode/bytecode.h"
#include "driver/files.h"
#include "driver/status.h"

static const char usage[] = "Usage: ctile-dis [-g] FILE\n"
                            "Prints Tile IR bytecode, of versions 13.3 to 13.5, as text.\n"
                            "\n"
                            "Options:\n"
                            "  -g, --locations  show each op's source line and call sites\n"
                            "  -h, --help       print this help\n"
                            "      --version    print the version\n";

static driver_status disassemble(arena *memory, const char *path, bool locations) {
    file_bytes bytes;
    if (!file_read(memory, path, &bytes))
        return driver_fail(DRIVER_BAD_INPUT, "cannot read %s: %m", path);
    ir_context context = {.memory = memory};
    bytecode_module module;
    const char *fault = bytecode_read_to_print(&context, bytes.data, bytes.size, &module);
    if (fault)
        return driver_fail(DRIVER_BAD_INPUT, "%s: %s", path, fault);
    printf("// TileIR bytecode v13.%d\n", module.version);
    for (int i = 0; i < module.functions.count; i++)
        ir_print_function(stdout, module.functions.items[i],
                          &(ir_print_options){.locations = locations, .targets = module.hints[i]});
    return DRIVER_OK;
}

static driver_status run(arena *memory, int argc, char **argv) {
    static const struct option options[] = {{"locations", no_argument, NULL, 'g'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {0}};
    bool locations = false;
    for (int option; (option = getopt_long(argc, argv, "gh", options, NULL)) != -1;) {
        switch (option) {
        case 'g': locations = true; break;
        case 'h': fputs(usage, stdout); return DRIVER_OK;
        case 'V': puts("ctile-dis " CTILE_RELEASE); return DRIVER_OK;
        default: return DRIVER_BAD_USAGE;
        }
    }
    if (optind != argc - 1)
        return driver_fail(DRIVER_BAD_USAGE, "expected one bytecode file; see --help");
    return disassemble(memory, argv[optind], locations);
}

int main(int argc, char **argv) {
    arena *memory = arena_create(NULL);
    driver_status status = run(memory, argc, argv);
    arena_destroy(memory);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = driver_fail(DRIVER_BAD_INPUT, "cannot write the output: %m");
    return status;
}
