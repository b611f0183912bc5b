// ctilec: compiles tile kernels to GPU code and a host stub.
#include "driver/compile.h"
#include "driver/tool.h"

static driver_status run(arena *memory, int count, char **words) {
    ctilec_options options;
    DRIVER_TRY(command_line_parse(memory, count, words, &options));
    return options.input ? compile_command(memory, &options) : DRIVER_OK;
}

int main(int count, char **words) {
    return tool_main(count, words, run);
}
