// Makes and removes a folder under TMPDIR.
#include "driver/workspace.h"

#include <ftw.h>
#include <stdlib.h>

#include "driver/interrupts.h"

driver_status workspace_open(arena *memory, bool verbose, workspace *space) {
    interrupts_hold();
    const char *parent = path_temporary_folder();
    char *folder = arena_format(memory, "%s/ctile-XXXXXX", parent);
    *space = (workspace){.memory = memory, .folder = mkdtemp(folder), .verbose = verbose};
    if (space->folder)
        return DRIVER_OK;
    driver_fail(DRIVER_BAD_TOOLCHAIN, "cannot make a temporary folder in '%s': %m", parent);
    driver_note("set TMPDIR to a writable folder");
    interrupts_release();
    return DRIVER_BAD_TOOLCHAIN;
}

char *workspace_path(workspace *space, const char *suffix) {
    return arena_format(space->memory, "%s/%d%s", space->folder, space->file_count++, suffix);
}

driver_status workspace_write(const char *path, file_bytes contents) {
    if (file_write(path, contents))
        return DRIVER_OK;
    return driver_fail(DRIVER_BAD_TOOLCHAIN, "cannot write the temporary file '%s': %m", path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void workspace_close(workspace *space) {
    nftw(space->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    interrupts_release();
}
