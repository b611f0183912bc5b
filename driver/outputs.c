// Each file is written beside its place, and only when all are whole are they renamed into place.
#include "driver/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "codegen/stub.h"
#include "driver/interrupts.h"

typedef struct {
    const output_file *file;
    const char *place; // past any link
    const char *fresh; // the new contents, until they are in place
    const char *old;   // a second name for the old contents, to go back to
    bool existed;
} replacement;

static driver_status cannot_write(const char *path) {
    return driver_fail(DRIVER_BAD_INPUT, "cannot write '%s': %m", path);
}

static bool is_generated(const char *path) {
    char line[sizeof STUB_MARK] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    // Version control may have changed the line's ending.
    size_t length = strlen(STUB_MARK) - 1;
    bool is_marked = fread(line, length, 1, file) == 1 && memcmp(line, STUB_MARK, length) == 0;
    fclose(file);
    return is_marked;
}

static bool is_source_name(const char *path) {
    static const char *const suffixes[] = {".c", ".h", ".tile"};
    for (int i = 0; path && i < COUNT_OF(suffixes); i++)
        if (strcmp(path_suffix(path), suffixes[i]) == 0)
            return true;
    return false;
}

static driver_status check_place(arena *memory, const char *path, const process_words *inputs) {
    struct stat output, input;
    if (stat(path, &output))
        return access(path_folder(memory, path), W_OK) ? cannot_write(path) : DRIVER_OK;
    if (S_ISDIR(output.st_mode))
        return driver_fail(DRIVER_BAD_INPUT, "cannot write '%s': it is a folder", path);
    if (!S_ISREG(output.st_mode) || output.st_size == 0)
        return DRIVER_OK;
    VECTOR_EACH (name, *inputs)
        if (!stat(*name, &input) && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return driver_fail(DRIVER_BAD_INPUT, "will not overwrite '%s', which is an input",
                               path);
    if ((is_source_name(path) || is_source_name(path_resolve(memory, path))) && !is_generated(path))
        return driver_fail(DRIVER_BAD_INPUT,
                           "will not overwrite '%s', which ctilec did not generate; move it, or "
                           "choose another name with -o",
                           path);
    return DRIVER_OK;
}

static const char *absolute(arena *memory, const char *path) {
    const char *whole = path_resolve(memory, path);
    return whole ? whole
                 : arena_format(memory, "%s/%s", path_resolve(memory, path_folder(memory, path)),
                                path_name(path));
}

driver_status outputs_check(arena *memory, const output_file *files, int count,
                            const process_words *inputs) {
    for (int i = 0; i < count; i++) {
        DRIVER_TRY(check_place(memory, files[i].path, inputs));
        for (int j = 0; j < i; j++)
            if (strcmp(absolute(memory, files[i].path), absolute(memory, files[j].path)) == 0)
                return driver_fail(DRIVER_BAD_USAGE, "two outputs would both be '%s'",
                                   files[i].path);
    }
    return DRIVER_OK;
}

static driver_status prepare(arena *memory, replacement *next, bool may_be_undone) {
    const char *resolved = path_resolve(memory, next->file->path);
    next->existed = resolved;
    next->place = resolved ? resolved : next->file->path;
    next->fresh = file_write_beside(memory, next->place, next->file->contents);
    if (!next->fresh)
        return cannot_write(next->file->path);
    const char *old = arena_format(memory, "%s.old", next->fresh);
    next->old = may_be_undone && link(next->place, old) == 0 ? old : NULL;
    return DRIVER_OK;
}

static void undo(const replacement *done) {
    if (done->old)
        rename(done->old, done->place);
    else if (!done->existed)
        unlink(done->place);
}

static driver_status replace_all(arena *memory, replacement *files, int count) {
    for (int i = 0; i < count; i++)
        DRIVER_TRY(prepare(memory, &files[i], i < count - 1));
    for (int i = 0; i < count; i++) {
        if (rename(files[i].fresh, files[i].place)) {
            driver_status status = cannot_write(files[i].file->path);
            while (i--)
                undo(&files[i]);
            return status;
        }
        files[i].fresh = NULL;
    }
    return DRIVER_OK;
}

driver_status outputs_write(arena *memory, const output_file *files, int count) {
    VECTOR(replacement) regular = {0};
    for (const output_file *file = files; file < files + count; file++) {
        struct stat status;
        if (stat(file->path, &status) || S_ISREG(status.st_mode))
            VECTOR_PUSH(memory, &regular, (replacement){.file = file});
        else if (!file_write(file->path, file->contents))
            return cannot_write(file->path);
    }
    interrupts_hold();
    driver_status status = replace_all(memory, regular.items, regular.count);
    VECTOR_EACH (file, regular) {
        if (file->fresh)
            unlink(file->fresh);
        if (file->old)
            unlink(file->old);
    }
    interrupts_release();
    return status;
}

driver_status outputs_flush_printed(void) {
    if (fflush(stdout) || ferror(stdout))
        return driver_fail(DRIVER_BAD_INPUT, "cannot write to standard output: %m");
    return DRIVER_OK;
}
