// ctile-dis: prints Tile IR bytecode as text.
#include <getopt.h>

#include "codegen/bytecode/bytecode.h"
#include "driver/files.h"
#include "driver/tool.h"

static const char usage[] = "Usage: ctile-dis [-g] FILE\n"
                            "Prints Tile IR bytecode, of versions 13.3 to 13.5, as text.\n"
                            "\n"
                            "Options:\n"
                            "  -g, --locations  show each op's source line and call sites\n"
                            "  -h, --help       print this help\n"
                            "      --version    print the version\n";

// The file may be a pipe. One byte past the limit is enough for the reader to refuse it.
static driver_status read_bytecode(arena *memory, const char *path, file_bytes *bytes) {
    char *data = arena_reserve(memory, BYTECODE_MAX_BYTES + 1);
    FILE *file = fopen(path, "rbe");
    *bytes = (file_bytes){data, file ? fread(data, 1, BYTECODE_MAX_BYTES + 1, file) : 0};
    driver_status status = DRIVER_OK;
    if (!file || ferror(file))
        status = driver_fail(DRIVER_BAD_INPUT, "cannot read '%s': %m", path);
    if (file)
        fclose(file);
    return status;
}

static driver_status disassemble(arena *memory, const char *path, bool locations) {
    file_bytes bytes;
    DRIVER_TRY(read_bytecode(memory, path, &bytes));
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

static driver_status run(arena *memory, int count, char **words) {
    static const struct option options[] = {{"locations", no_argument, NULL, 'g'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {0}};
    bool locations = false;
    for (int option; (option = getopt_long(count, words, "gh", options, NULL)) != -1;) {
        switch (option) {
        case 'g': locations = true; break;
        case 'h': fputs(usage, stdout); return DRIVER_OK;
        case 'V': puts("ctile-dis " CTILE_RELEASE); return DRIVER_OK;
        default: return DRIVER_BAD_USAGE;
        }
    }
    if (optind != count - 1)
        return driver_fail(DRIVER_BAD_USAGE, "expected one bytecode file; see --help");
    return disassemble(memory, words[optind], locations);
}

int main(int count, char **words) {
    return tool_main(count, words, run);
}
