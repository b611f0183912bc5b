// ctilec: compiles tile kernels to GPU code and a host stub.
#include <errno.h>
#include <signal.h>

#include "driver/compile.h"
#include "driver/outputs.h"

int main(int count, char **arguments) {
    signal(SIGXFSZ, SIG_IGN); // a limit on file sizes is then a write error like any other
    arguments[0] = program_invocation_short_name; // getopt's messages open with it
    arena *memory = arena_create(NULL);
    ctilec_options options;
    driver_status status = command_line_parse(memory, count, arguments, &options);
    if (status == DRIVER_OK)
        status = options.input ? compile_command(memory, &options) : outputs_flush_printed();
    arena_destroy(memory);
    return (int)status;
}
