// The library holds all of libctile, bound to itself, so that it needs nothing beside it and two of
// them can share a process.
#include "driver/library.h"

#include <stdlib.h>

#include "driver/process.h"

enum { TIME_LIMIT = 600 };

// CC may be several words, as in "ccache gcc".
static void add_compiler(arena *memory, process_words *arguments) {
    const char *chosen = getenv("CC");
    char *rest = arena_format(memory, "%s", chosen ? chosen : "");
    for (const char *word; (word = strsep(&rest, " \t"));)
        if (*word)
            PROCESS_ADD(memory, arguments, word);
    if (!arguments->count)
        PROCESS_ADD(memory, arguments, "cc");
}

static driver_status link_in(workspace *space, file_bytes stub, file_bytes *library) {
    arena *memory = space->memory;
    const char *source = workspace_path(space, ".c"), *output = workspace_path(space, ".so");
    DRIVER_TRY(workspace_write(source, stub));
    process compiler = {.time_limit = TIME_LIMIT};
    add_compiler(memory, &compiler.arguments);
    PROCESS_ADD(memory, &compiler.arguments, "-shared", "-fPIC", "-O2", "-pthread", "-I",
                path_installed(memory, "include"), source, "-Wl,--whole-archive",
                path_installed(memory, "lib/libctile.a"),
                "-Wl,--no-whole-archive,-Bsymbolic,--strip-debug,--as-needed", "-lm", "-ldl", "-o",
                output);
    if (process_run(space, &compiler, 1, 1) && file_read(memory, output, library))
        return DRIVER_OK;
    if (compiler.end == PROCESS_UNFINISHED)
        return DRIVER_BAD_TOOLCHAIN;
    fputs(process_output(memory, &compiler), stderr);
    driver_fail(DRIVER_BAD_TOOLCHAIN, "no shared library: the C compiler '%s' %s",
                compiler.arguments.items[0], process_describe_end(memory, &compiler));
    driver_note("CC names the C compiler; -o NAME.c needs none");
    return DRIVER_BAD_TOOLCHAIN;
}

driver_status library_link(arena *memory, file_bytes stub, bool verbose, file_bytes *library) {
    workspace space;
    DRIVER_TRY(workspace_open(memory, verbose, &space));
    driver_status status = link_in(&space, stub, library);
    workspace_close(&space);
    return status;
}
