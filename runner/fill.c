// Makes a tensor's values from a file, a number, a count or random numbers.
#include "runner/fill.h"

#include <stdckdint.h>
#include <stdlib.h>

#include "runner/elements.h"

typedef struct {
    enum { RULE_CONSTANT, RULE_IOTA, RULE_RANDOM } kind;
    ctile_type type; // of a value; u32 for a packed field
    bool is_packed;
    uint64_t bits; // the constant, or the start of the random sequence
} rule;

bool fill_names_file(const char *text) {
    return strcmp(text, "iota") != 0 && strcmp(text, "random") != 0 && !element_is_number(text);
}

static driver_status check_file(const runner_tensor *tensor) {
    const ctile_parameter *parameter = tensor->parameter;
    const npy_array *file = &tensor->start;
    const char *from = ctile_types[file->type].name;
    if (file->rank != parameter->rank)
        return driver_fail(DRIVER_BAD_INPUT, "'%s' has rank %d, but %s must have rank %d",
                           tensor->text, file->rank, parameter->name, parameter->rank);
    if (parameter->packed_bits &&
        (element_is_float(file->type) || ctile_types[file->type].bytes < 4))
        return driver_fail(DRIVER_BAD_INPUT, "'%s' holds %s, but %s is packed; save its u32 words",
                           tensor->text, from, parameter->name);
    if (element_is_float(file->type) && !element_is_float(parameter->type) &&
        parameter->type != CTILE_TYPE_BOOL)
        return driver_fail(DRIVER_BAD_INPUT,
                           "'%s' holds %s, but %s is %s; floats become integers only by a cast, "
                           "so save it with astype",
                           tensor->text, from, parameter->name, ctile_types[parameter->type].name);
    return DRIVER_OK;
}

driver_status fill_from_file(arena *memory, runner_tensor *tensor) {
    FILE *file = fopen(tensor->text, "rbe");
    const char *fault = file ? npy_read(memory, file, &tensor->start) : arena_format(memory, "%m");
    if (file)
        fclose(file);
    if (fault)
        return driver_fail(DRIVER_BAD_INPUT, "cannot read '%s' for %s: %s", tensor->text,
                           tensor->parameter->name, fault);
    DRIVER_TRY(check_file(tensor));
    npy_array from = tensor->start, to = from;
    to.type = tensor->parameter->type;
    if (from.type == to.type && to.type != CTILE_TYPE_BOOL)
        return DRIVER_OK;
    DRIVER_TRY(runner_allocate(tensor->parameter->name, &to));
    for (int64_t i = 0; i < to.count; i++)
        element_set(to.type, to.data, i,
                    element_convert(from.type, to.type, element_get(from.type, from.data, i)));
    free(from.data);
    tensor->start = to;
    return DRIVER_OK;
}

// SplitMix64's output function.
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static uint64_t value_at(const rule *self, int64_t index) {
    if (self->kind == RULE_CONSTANT)
        return self->bits;
    if (self->kind == RULE_IOTA)
        return element_convert(CTILE_TYPE_I64, self->type, index);
    uint64_t noise = scramble(self->bits + index * 0x9e3779b97f4a7c15);
    if (element_is_float(self->type))
        return scalar_from_double(ctile_types[self->type].scalar, (double)(int64_t)noise * 0x1p-63);
    return self->is_packed ? noise : noise % (self->type == CTILE_TYPE_BOOL ? 2 : 100);
}

static void fill_fields(runner_tensor *tensor, const rule *self) {
    int axis = tensor->parameter->packed_axis, width = tensor->parameter->packed_bits;
    int64_t outer = 1, inner = 1, length = tensor->extents[axis], index = 0;
    for (int other = 0; other < tensor->start.rank; other++)
        if (other != axis)
            *(other < axis ? &outer : &inner) *= tensor->extents[other];
    for (int64_t line = 0; line < outer; line++) {
        for (int64_t position = 0; position < length; position++) {
            int64_t word = line * tensor->start.shape[axis] + position * width / 32;
            uint32_t *words = (uint32_t *)tensor->start.data + word * inner;
            for (int64_t i = 0; i < inner; i++)
                words[i] |= (value_at(self, index++) & ((1U << width) - 1))
                            << position * width % 32;
        }
    }
}

static driver_status parse_rule(const runner_tensor *tensor, uint64_t seed, rule *self) {
    const ctile_parameter *parameter = tensor->parameter;
    *self = (rule){RULE_CONSTANT, parameter->type, parameter->packed_bits, seed};
    if (!element_is_number(tensor->text)) {
        self->kind = strcmp(tensor->text, "iota") == 0 ? RULE_IOTA : RULE_RANDOM;
        for (const char *letter = parameter->name; *letter; letter++)
            self->bits = scramble(self->bits) + *letter;
        return DRIVER_OK;
    }
    if (self->is_packed ? element_parse_integer(tensor->text, parameter->packed_bits,
                                                parameter->has_signed_fields, &self->bits)
                        : element_parse(parameter->type, tensor->text, &self->bits))
        return DRIVER_OK;
    return driver_fail(DRIVER_BAD_USAGE, "%s does not fit the elements of %s", tensor->text,
                       parameter->name);
}

static driver_status shape_by_extents(runner_tensor *tensor) {
    const ctile_parameter *parameter = tensor->parameter;
    npy_array *array = &tensor->start;
    *array = (npy_array){.type = parameter->type, .rank = parameter->rank, .count = 1};
    for (int axis = 0; axis < array->rank; axis++) {
        array->shape[axis] = ctile_stored_extent(parameter, axis, tensor->extents[axis]);
        if (ckd_mul(&array->count, array->count, array->shape[axis]))
            array->count = INT64_MAX;
    }
    if (array->count > INT64_MAX / 16)
        return driver_fail(DRIVER_BAD_INPUT, "%s is too large for any memory", parameter->name);
    return DRIVER_OK;
}

driver_status fill_from_rule(runner_tensor *tensor, uint64_t seed) {
    DRIVER_TRY(shape_by_extents(tensor));
    if (!tensor->text)
        return DRIVER_OK;
    rule self;
    npy_array *array = &tensor->start;
    DRIVER_TRY(parse_rule(tensor, seed, &self));
    DRIVER_TRY(runner_allocate(tensor->parameter->name, array));
    if (self.is_packed && array->count)
        fill_fields(tensor, &self);
    for (int64_t i = 0; !self.is_packed && i < array->count; i++)
        element_set(array->type, array->data, i, value_at(&self, i));
    return DRIVER_OK;
}
