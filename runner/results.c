// Saves results as .npy files, or prints them in nested brackets.
#include "runner/results.h"

#include <inttypes.h>

#include "driver/outputs.h"
#include "runner/elements.h"

enum { MAX_UNSHORTENED = 256, EDGE_ELEMENTS = 3 };

typedef VECTOR(output_file) output_files;

static const char *path_for(arena *memory, const char *folder, const runner_tensor *tensor) {
    return arena_format(memory, "%s/%s.npy", folder, tensor->parameter->name);
}

driver_status results_check_folder(arena *memory, const runner_call *call, const char *folder) {
    if (!file_make_folders(memory, folder))
        return driver_fail(DRIVER_BAD_INPUT, "cannot make the folder '%s': %m", folder);
    output_files files = {0};
    VECTOR_EACH (tensor, call->tensors)
        if ((*tensor)->parameter->is_writable)
            VECTOR_PUSH(memory, &files, {.path = path_for(memory, folder, *tensor)});
    return outputs_check(memory, files.items, files.count, &call->files);
}

static file_bytes encode(arena *memory, const npy_array *array) {
    npy_array stored = *array;
    stored.type = npy_stored_type(array->type);
    file_buffer buffer;
    npy_write_header(file_buffer_open(&buffer), &stored);
    file_bytes header = file_buffer_close(memory, &buffer);
    size_t size = header.size + npy_bytes(&stored);
    char *bytes = memcpy(arena_reserve(memory, size), header.data, header.size);
    for (int64_t i = 0; i < array->count; i++)
        element_set(
            stored.type, bytes + header.size, i,
            element_convert(array->type, stored.type, element_get(array->type, array->data, i)));
    return (file_bytes){bytes, size};
}

driver_status results_save(arena *memory, const runner_call *call, const char *folder) {
    output_files files = {0};
    VECTOR_EACH (tensor, call->tensors)
        if ((*tensor)->parameter->is_writable)
            VECTOR_PUSH(memory, &files,
                        {path_for(memory, folder, *tensor), encode(memory, &(*tensor)->result)});
    return outputs_write(memory, files.items, files.count);
}

static void print_separator(const npy_array *array, int axis) {
    if (axis == array->rank - 1)
        fputs(", ", stdout);
    else
        printf(",\n%s%*s", axis < array->rank - 2 ? "\n" : "", axis + 1, "");
}

// Prints what lies under flat index `outer` of the axes before `axis`.
static void print_nested(const npy_array *array, bool is_packed, int axis, int64_t outer) {
    if (axis == array->rank) {
        uint64_t bits = element_get(array->type, array->data, outer);
        if (is_packed)
            printf("0x%08" PRIx64, bits);
        else
            element_print(stdout, array->type, bits);
        return;
    }
    int64_t length = array->shape[axis], edge = axis < array->rank - 2 ? 1 : EDGE_ELEMENTS;
    putchar('[');
    for (int64_t i = 0; i < length; i++) {
        if (i)
            print_separator(array, axis);
        if (array->count > MAX_UNSHORTENED && i == edge && length > 2 * edge) {
            fputs("...", stdout);
            i = length - edge - 1;
        } else {
            print_nested(array, is_packed, axis + 1, outer * length + i);
        }
    }
    putchar(']');
}

static void print_tensor(const ctile_parameter *parameter, const npy_array *array) {
    printf("%s: %s", parameter->name, ctile_types[array->type].name);
    for (int axis = 0; axis < array->rank; axis++)
        printf("%s%" PRId64, axis ? ", " : "[", array->shape[axis]);
    printf("]%s\n", parameter->packed_bits ? " (packed words)" : "");
    if (array->count)
        print_nested(array, parameter->packed_bits, 0, 0);
    puts(array->count ? "" : "[]");
}

void results_print(const runner_call *call) {
    VECTOR_EACH (tensor, call->tensors)
        if ((*tensor)->parameter->is_writable)
            print_tensor((*tensor)->parameter, &(*tensor)->result);
}
