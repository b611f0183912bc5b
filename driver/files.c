// Reading and writing whole files, and taking paths apart.
#include "driver/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/status.h"

bool file_read(arena *memory, const char *path, file_bytes *contents) {
    struct stat status;
    if (stat(path, &status))
        return false;
    errno = EINVAL;
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char *data = arena_allocate(memory, (size_t)status.st_size + 1);
    *contents = (file_bytes){data, fread(data, 1, (size_t)status.st_size, file)};
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

static bool write_and_close(FILE *file, file_bytes contents) {
    bool written = !contents.size || fwrite(contents.data, contents.size, 1, file) == 1;
    return fclose(file) == 0 && written;
}

bool file_write(const char *path, file_bytes contents) {
    FILE *file = fopen(path, "wbe");
    return file && write_and_close(file, contents);
}

char *file_write_beside(arena *memory, const char *path, file_bytes contents) {
    const char *folder = path_folder(memory, path);
    // Unlike mkstemp, this gives the permissions that the umask allows.
    for (int attempt = 0;; attempt++) {
        char *fresh = arena_format(memory, "%s/.ctile-%d-%d", folder, getpid(), attempt);
        FILE *file = fopen(fresh, "wbxe");
        if (!file && errno == EEXIST)
            continue;
        if (!file)
            return NULL;
        if (write_and_close(file, contents))
            return fresh;
        int cause = errno;
        unlink(fresh);
        errno = cause;
        return NULL;
    }
}

bool file_make_folders(arena *memory, const char *folder) {
    if (mkdir(folder, 0777) == 0 || errno == EEXIST)
        return true;
    const char *parent = path_folder(memory, folder);
    return errno == ENOENT && strcmp(parent, folder) != 0 && file_make_folders(memory, parent) &&
           (mkdir(folder, 0777) == 0 || errno == EEXIST);
}

FILE *file_buffer_open(file_buffer *buffer) {
    buffer->stream = open_memstream(&buffer->data, &buffer->size);
    if (!buffer->stream)
        exit(driver_fail(DRIVER_BAD_TOOLCHAIN, "out of memory"));
    return buffer->stream;
}

file_bytes file_buffer_close(arena *memory, file_buffer *buffer) {
    if (ferror(buffer->stream) || fclose(buffer->stream))
        exit(driver_fail(DRIVER_BAD_TOOLCHAIN, "out of memory"));
    file_bytes contents = {arena_copy(memory, buffer->data, buffer->size), buffer->size};
    free(buffer->data);
    return contents;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(arena *memory, const char *path) {
    return dirname(arena_copy(memory, path, strlen(path)));
}

const char *path_suffix(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot : path + strlen(path);
}

char *path_with_suffix(arena *memory, const char *path, const char *suffix) {
    return arena_format(memory, "%.*s%s", (int)(path_suffix(path) - path), path, suffix);
}

char *path_resolve(arena *memory, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_copy(memory, resolved, strlen(resolved)) : NULL;
}

char *path_installed(arena *memory, const char *relative) {
    const char *program = path_resolve(memory, "/proc/self/exe");
    const char *prefix = program ? path_folder(memory, path_folder(memory, program)) : "/usr/local";
    return arena_format(memory, "%s/%s", prefix, relative);
}

const char *path_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}
