// A private folder for the files of child processes.
#ifndef DRIVER_WORKSPACE_H
#define DRIVER_WORKSPACE_H

#include "driver/files.h"
#include "driver/status.h"

// Interrupts are held from opening to closing.
typedef struct {
    arena *memory;
    const char *folder;
    int file_count;
    bool verbose; // prints each command
} workspace;

driver_status workspace_open(arena *memory, bool verbose, workspace *space);
// A new path in the folder.
char *workspace_path(workspace *space, const char *suffix);
driver_status workspace_write(const char *path, file_bytes contents);
// Removes the folder with all in it. After an interrupt, this does not return.
void workspace_close(workspace *space);

#endif
