// Reads and writes .npy files:
//   file   = "\x93NUMPY" major minor length header data
//   length = two little-endian bytes in version 1, and four after
//   header = a Python dictionary of 'descr', 'fortran_order' and 'shape', padded with spaces
#include "runner/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>

#include "runtime/types.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, MAX_HEADER = 1 << 16, HEADER_ALIGNMENT = 64 };

static const char *const codes[CTILE_TYPE_COUNT] = {
    [CTILE_TYPE_BOOL] = "b1", [CTILE_TYPE_I8] = "i1",  [CTILE_TYPE_I16] = "i2",
    [CTILE_TYPE_I32] = "i4",  [CTILE_TYPE_I64] = "i8", [CTILE_TYPE_U8] = "u1",
    [CTILE_TYPE_U16] = "u2",  [CTILE_TYPE_U32] = "u4", [CTILE_TYPE_U64] = "u8",
    [CTILE_TYPE_F16] = "f2",  [CTILE_TYPE_F32] = "f4", [CTILE_TYPE_F64] = "f8"};

typedef struct {
    const char *next;
    char type[16];
    bool is_fortran;
    unsigned seen; // a bit for each key
} header;

static bool accept(header *self, const char *token) {
    self->next += strspn(self->next, " \t\r\n");
    size_t length = strlen(token);
    if (strncmp(self->next, token, length) != 0)
        return false;
    self->next += length;
    return true;
}

static bool parse_string(header *self, char text[static 16]) {
    if (!accept(self, "'") && !accept(self, "\""))
        return false;
    char quote = self->next[-1];
    int length = 0;
    for (; *self->next != quote; self->next++) {
        if (!isprint((unsigned char)*self->next) || length == 15)
            return false;
        text[length++] = *self->next;
    }
    text[length] = '\0';
    self->next++;
    return true;
}

static bool parse_shape(header *self, npy_array *array) {
    if (!accept(self, "("))
        return false;
    for (array->rank = 0; !accept(self, ")");) {
        if (array->rank == NPY_MAX_RANK || !isdigit((unsigned char)*self->next))
            return false;
        char *end;
        errno = 0;
        array->shape[array->rank++] = strtoll(self->next, &end, 10);
        self->next = end + (*end == 'L'); // as Python 2 wrote it
        if (errno)
            return false;
        if (!accept(self, ","))
            return array->rank > 1 && accept(self, ")");
    }
    return true;
}

static bool parse_entry(header *self, npy_array *array) {
    char key[16];
    if (!parse_string(self, key) || !accept(self, ":"))
        return false;
    if (strcmp(key, "descr") == 0) {
        self->seen |= 1;
        return parse_string(self, self->type);
    }
    if (strcmp(key, "shape") == 0) {
        self->seen |= 2;
        return parse_shape(self, array);
    }
    self->seen |= 4;
    self->is_fortran = accept(self, "True");
    return strcmp(key, "fortran_order") == 0 && (self->is_fortran || accept(self, "False"));
}

static bool parse_header(header *self, npy_array *array) {
    if (!accept(self, "{"))
        return false;
    for (bool has_more = true; !accept(self, "}"); has_more = accept(self, ","))
        if (!has_more || !parse_entry(self, array))
            return false;
    return self->seen == 7 && accept(self, "") && !*self->next;
}

static const char *read_failure(arena *memory, FILE *file, const char *otherwise) {
    return ferror(file) ? arena_format(memory, "%m") : otherwise;
}

static const char *read_header(arena *memory, FILE *file, header *self, npy_array *array) {
    unsigned char start[MAGIC_BYTES + 2] = {0};
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return read_failure(memory, file,
                            memcmp(start, "PK\3\4", 4) == 0
                                ? "it is a zip archive; save one array with numpy.save"
                                : "it is not a .npy file");
    int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return arena_format(memory, "its version is %d.%d, and not 1.0, 2.0 or 3.0", major, minor);
    uint32_t length = 0;
    bool has_length = fread(&length, major == 1 ? 2 : 4, 1, file) == 1;
    if (length > MAX_HEADER)
        return arena_format(memory, "its header is longer than %d bytes", MAX_HEADER);
    char *text = arena_allocate(memory, length + 1);
    if (!has_length || fread(text, 1, length, file) != length)
        return read_failure(memory, file, "it ends inside its header");
    self->next = text;
    if (parse_header(self, array) && self->next == text + length)
        return NULL;
    return self->seen & 1 && *self->next == '[' ? "it holds records, and not numbers"
                                                : "its header is damaged";
}

static const char *find_type(arena *memory, const char *name, npy_array *array) {
    const char *code = name + (*name && strchr("<>|=", *name));
    for (array->type = 0; array->type < CTILE_TYPE_COUNT; array->type++)
        if (codes[array->type] && strcmp(codes[array->type], code) == 0)
            return NULL;
    return arena_format(memory,
                        "its type '%s' is not bool, an integer, or a float of 16 to 64 bits%s",
                        name, *code == 'V' ? "; save bf16 and fp8 values as float32" : "");
}

// As in NumPy, the other axes of an empty array must not overflow either.
static bool count_elements(npy_array *array) {
    int64_t bytes = ctile_types[array->type].bytes;
    array->count = 1;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->shape[axis] && ckd_mul(&bytes, bytes, array->shape[axis]))
            return false;
        array->count *= array->shape[axis];
    }
    return true;
}

size_t npy_bytes(const npy_array *array) {
    return array->count * ctile_types[array->type].bytes;
}

static const char *read_data(arena *memory, FILE *file, npy_array *array) {
    size_t size = npy_bytes(array), done = 0;
    do {
        size_t room = size - done > done + 4096 ? done + 4096 : size - done;
        char *larger = realloc(array->data, done + room + 1);
        if (!larger)
            return "it does not fit in memory";
        array->data = larger;
        size_t got = fread(larger + done, 1, room, file);
        done += got;
        if (got < room)
            return read_failure(
                memory, file,
                arena_format(memory, "it is cut short: %zu bytes of data out of %zu", done, size));
    } while (done < size);
    return NULL;
}

static void swap_bytes(npy_array *array) {
    int size = ctile_types[array->type].bytes;
    unsigned char *element = array->data;
    for (int64_t i = 0; i < array->count; i++, element += size) {
        for (int low = 0, high = size - 1; low < high; low++, high--) {
            unsigned char first = element[low];
            element[low] = element[high];
            element[high] = first;
        }
    }
}

static bool to_c_order(npy_array *array) {
    int size = ctile_types[array->type].bytes;
    char *ordered = malloc(npy_bytes(array) + 1);
    if (!ordered)
        return false;
    for (int64_t i = 0; i < array->count; i++) {
        int64_t rest = i, from = 0;
        for (int axis = array->rank; axis-- > 0; rest /= array->shape[axis])
            from = from * array->shape[axis] + rest % array->shape[axis];
        memcpy(ordered + i * size, (char *)array->data + from * size, size);
    }
    free(array->data);
    array->data = ordered;
    return true;
}

const char *npy_read(arena *memory, FILE *file, npy_array *array) {
    header self = {0};
    *array = (npy_array){0};
    const char *fault = read_header(memory, file, &self, array);
    if (!fault)
        fault = find_type(memory, self.type, array);
    if (!fault)
        fault = count_elements(array) ? read_data(memory, file, array) : "its shape is too large";
    if (!fault && self.is_fortran && !to_c_order(array))
        fault = "it does not fit in memory";
    if (fault) {
        free(array->data);
        array->data = NULL;
    } else if (*self.type == '>') {
        swap_bytes(array);
    }
    return fault;
}

ctile_type npy_stored_type(ctile_type type) {
    return codes[type] ? type : CTILE_TYPE_F32;
}

void npy_write_header(FILE *file, const npy_array *array) {
    char text[128 + 24 * NPY_MAX_RANK];
    int length = sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                         ctile_types[array->type].bytes == 1 ? '|' : '<', codes[array->type]);
    for (int axis = 0; axis < array->rank; axis++)
        length += sprintf(text + length, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    length += sprintf(text + length, "%s), }", array->rank == 1 ? "," : "");
    int padded = length + 1 + (-(MAGIC_BYTES + 4 + length + 1) & (HEADER_ALIGNMENT - 1));
    fprintf(file, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
}
