// Reads source files, and finds the line and the text of a span.
#include "support/source.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

source_file *source_from_memory(arena *memory, const char *path, const char *text, size_t size) {
    if (size > SOURCE_MAX_BYTES) {
        errno = EFBIG;
        return NULL;
    }
    source_file *file = ARENA_NEW(memory, source_file);
    char *clean = arena_allocate(memory, size + 1);
    file->path = arena_copy(memory, path, strlen(path));
    file->text = clean;
    VECTOR_PUSH(memory, &file->line_starts, 0);
    bool has_mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0;
    for (size_t i = has_mark ? 3 : 0; i < size; i++) {
        if (text[i] == '\r' && i + 1 < size && text[i + 1] == '\n')
            continue;
        bool ends_line = text[i] == '\r' || text[i] == '\n';
        clean[file->size++] = (char)(ends_line ? '\n' : text[i]);
        if (ends_line)
            VECTOR_PUSH(memory, &file->line_starts, file->size);
    }
    return file;
}

source_file *source_read(arena *memory, const char *path) {
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return NULL;
    char *text = malloc(SOURCE_MAX_BYTES + 1); // only the pages that are read into get touched
    size_t size = text ? fread(text, 1, SOURCE_MAX_BYTES + 1, stream) : 0;
    source_file *file =
        text && !ferror(stream) ? source_from_memory(memory, path, text, size) : NULL;
    int cause = errno;
    free(text);
    (void)fclose(stream);
    errno = cause;
    return file;
}

source_position source_locate(source_span span) {
    const uint32_t *starts = span.file->line_starts.items;
    int low = 0, high = span.file->line_starts.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (starts[middle] <= span.begin)
            low = middle;
        else
            high = middle;
    }
    return (source_position){low + 1, (int)(span.begin - starts[low]) + 1};
}

// Past the space or comment at `text`, or `text` itself.
static const char *skip_blank(const char *text) {
    if (text[0] == '/' && text[1] == '/')
        return strchrnul(text, '\n');
    const char *close = text[0] == '/' && text[1] == '*' ? strstr(text + 2, "*/") : NULL;
    return close ? close + 2 : text + (isspace((unsigned char)*text) != 0);
}

char *source_text(arena *memory, source_span span) {
    char *result = arena_allocate(memory, span.end - span.begin + 1);
    size_t length = 0;
    for (const char *at = span.file->text + span.begin; at < span.file->text + span.end;) {
        const char *past = skip_blank(at);
        if (past == at) {
            result[length++] = *at++;
            continue;
        }
        if (length && result[length - 1] != ' ')
            result[length++] = ' ';
        at = past;
    }
    return result;
}
