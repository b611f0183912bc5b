// Whole files and their paths. On failure these give false or NULL, and errno says why.
#ifndef DRIVER_FILES_H
#define DRIVER_FILES_H

#include <stdio.h>

#include "support/arena.h"

typedef struct {
    const void *data;
    size_t size;
} file_bytes;

// A regular file, followed by a zero byte.
bool file_read(arena *memory, const char *path, file_bytes *contents);
bool file_write(const char *path, file_bytes contents);
// Writes a new hidden file in the folder of `path`, ready to be renamed to it, and gives its path.
char *file_write_beside(arena *memory, const char *path, file_bytes contents);
// Makes the folder and its parents.
bool file_make_folders(arena *memory, const char *folder);

// Collects what is printed to `stream` in memory.
typedef struct {
    FILE *stream;
    char *data;
    size_t size;
} file_buffer;

FILE *file_buffer_open(file_buffer *buffer);
// The bytes are followed by a zero.
file_bytes file_buffer_close(arena *memory, file_buffer *buffer);

const char *path_name(const char *path);
char *path_folder(arena *memory, const char *path);
// ".c" for "a/b.c", and "" when there is none.
const char *path_suffix(const char *path);
char *path_with_suffix(arena *memory, const char *path, const char *suffix);
// Absolute and free of links. The file must exist.
char *path_resolve(arena *memory, const char *path);
// A path under the prefix that this program runs from: `build` for build/bin/ctilec.
char *path_installed(arena *memory, const char *relative);
const char *path_temporary_folder(void);

#endif
