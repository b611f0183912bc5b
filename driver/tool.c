// The main function that the tools share.
#include "driver/tool.h"

#include <errno.h>
#include <signal.h>

#include "driver/outputs.h"

int tool_main(int count, char **words, tool_body *body) {
    signal(SIGXFSZ, SIG_IGN); // a limit on file sizes is then a write error like any other
    words[0] = program_invocation_short_name; // getopt's messages open with it
    arena *memory = arena_create(NULL);
    driver_status status = body(memory, count, words);
    arena_destroy(memory);
    return (int)(status ? status : outputs_flush_printed());
}
