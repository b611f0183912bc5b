// Matches NAME=VALUE words to a kernel's parameters and extents, and works out the extents that
// were not given.
#include <inttypes.h>
#include <stdckdint.h>

#include "runner/device.h"
#include "runner/elements.h"
#include "runner/fill.h"

typedef struct {
    arena *memory;
    const ctile_kernel *kernel;
    runner_call *call;
    const char **texts; // for each parameter, then each extent; NULL if not given
} preparer;

static int value_count(const ctile_kernel *kernel) {
    return kernel->parameter_count + kernel->extent_count;
}

static const char *value_name(const ctile_kernel *kernel, int index) {
    return index < kernel->parameter_count ? kernel->parameters[index].name
                                           : kernel->extents[index - kernel->parameter_count].name;
}

static driver_status match_word(preparer *self, const char *word) {
    const char *equals = strchr(word, '=');
    if (!equals || !equals[1])
        return driver_fail(DRIVER_BAD_USAGE, "'%s' is not NAME=VALUE", word);
    const char *name = arena_copy(self->memory, word, equals - word), *known = "nothing";
    for (int i = 0; i < value_count(self->kernel); i++) {
        const char *candidate = value_name(self->kernel, i);
        known = i ? arena_format(self->memory, "%s, %s", known, candidate) : candidate;
        if (strcmp(name, candidate) != 0)
            continue;
        if (self->texts[i])
            return driver_fail(DRIVER_BAD_USAGE, "%s is given twice", name);
        self->texts[i] = equals + 1;
        return DRIVER_OK;
    }
    return driver_fail(DRIVER_BAD_USAGE, "%s has no parameter or extent '%s'; it takes %s",
                       self->kernel->name, name, known);
}

static driver_status prepare_scalar(preparer *self, int index) {
    const ctile_parameter *parameter = &self->kernel->parameters[index];
    const char *text = self->texts[index], *type = ctile_types[parameter->type].name;
    ctile_value *value = &self->call->values[index];
    if (!text)
        return driver_fail(DRIVER_BAD_USAGE, "%s is not given; add %s=NUMBER", parameter->name,
                           parameter->name);
    if (!element_parse(parameter->type, text, &value->bits))
        return driver_fail(DRIVER_BAD_USAGE, "%s takes a number that fits %s, not '%s'",
                           parameter->name, type, text);
    if (element_is_float(parameter->type) && parameter->type != CTILE_TYPE_F64)
        value->f32 = (float)element_to_double(parameter->type, value->bits);
    return DRIVER_OK;
}

static driver_status prepare_tensor(preparer *self, int index, bool makes_inputs) {
    const ctile_parameter *parameter = &self->kernel->parameters[index];
    runner_tensor *tensor = ARENA_NEW(self->memory, runner_tensor);
    tensor->parameter = parameter;
    tensor->text = self->texts[index];
    self->call->values[index].tensor = &tensor->device;
    VECTOR_PUSH(self->memory, &self->call->tensors, tensor);
    if (!tensor->text && !parameter->is_writable) {
        if (!makes_inputs)
            return driver_fail(DRIVER_BAD_USAGE,
                               "%s is not given; add %s=FILE.npy, iota, random or a number",
                               parameter->name, parameter->name);
        tensor->text = "random";
    }
    if (!tensor->text || !fill_names_file(tensor->text))
        return DRIVER_OK;
    VECTOR_PUSH(self->memory, &self->call->files, tensor->text);
    return fill_from_file(self->memory, tensor);
}

// Takes the extent from each file that has it on an unpacked axis. `source` says where it is from.
static driver_status extent_from_files(preparer *self, int index, int64_t *value,
                                       const char **source) {
    const char *name = self->kernel->extents[index].name;
    VECTOR_EACH (each, self->call->tensors) {
        const runner_tensor *tensor = *each;
        const ctile_parameter *parameter = tensor->parameter;
        for (int axis = 0; tensor->start.data && axis < parameter->rank; axis++) {
            if (parameter->axes[axis].extent != index || ctile_is_packed_axis(parameter, axis))
                continue;
            int64_t size = tensor->start.shape[axis];
            if (*source && size != *value)
                return driver_fail(
                    DRIVER_BAD_INPUT, "%s: %s has %s = %" PRId64 ", but %s has %s = %" PRId64,
                    self->kernel->name, parameter->name, name, size, *source, name, *value);
            *value = size;
            *source = *source ? *source : parameter->name;
        }
    }
    return DRIVER_OK;
}

static bool extent_from_words(preparer *self, int index, int64_t *value) {
    VECTOR_EACH (each, self->call->tensors) {
        const ctile_parameter *parameter = (*each)->parameter;
        int axis = parameter->packed_axis;
        if (!(*each)->start.data || !parameter->packed_bits ||
            parameter->axes[axis].extent != index ||
            ckd_mul(value, (*each)->start.shape[axis], 32 / parameter->packed_bits))
            continue;
        driver_note("taking %s=%" PRId64 ", which fills the words of %s",
                    self->kernel->extents[index].name, *value, parameter->name);
        return true;
    }
    return false;
}

static driver_status prepare_extent(preparer *self, int index) {
    int position = self->kernel->parameter_count + index;
    const char *name = self->kernel->extents[index].name, *text = self->texts[position];
    const char *source = text ? "the command line" : NULL;
    ctile_value *value = &self->call->values[position];
    if (text && !element_parse_integer(text, 63, false, &value->bits))
        return driver_fail(DRIVER_BAD_USAGE, "%s is an extent, so it takes a count, not '%s'", name,
                           text);
    DRIVER_TRY(extent_from_files(self, index, &value->integer, &source));
    if (source || extent_from_words(self, index, &value->integer))
        return DRIVER_OK;
    return driver_fail(DRIVER_BAD_USAGE, "no file gives the extent %s; add %s=NUMBER", name, name);
}

driver_status runner_prepare(arena *memory, const ctile_kernel *kernel,
                             const runner_arguments *arguments, runner_call *call) {
    *call = (runner_call){.kernel = kernel,
                          .values = ARENA_ARRAY(memory, ctile_value, value_count(kernel))};
    preparer self = {memory, kernel, call, ARENA_ARRAY(memory, const char *, value_count(kernel))};
    VECTOR_EACH (word, arguments->words)
        DRIVER_TRY(match_word(&self, *word));
    for (int i = 0; i < kernel->parameter_count; i++)
        DRIVER_TRY(kernel->parameters[i].rank ? prepare_tensor(&self, i, arguments->makes_inputs)
                                              : prepare_scalar(&self, i));
    for (int i = 0; i < kernel->extent_count; i++)
        DRIVER_TRY(prepare_extent(&self, i));
    int64_t *extents = ARENA_ARRAY(memory, int64_t, kernel->stride_count);
    DRIVER_TRY(runner_check(ctile_measure(kernel, call->values, extents)));
    VECTOR_EACH (each, call->tensors) {
        runner_tensor *tensor = *each;
        memcpy(tensor->extents, extents, tensor->parameter->rank * sizeof *extents);
        extents += tensor->parameter->rank;
        if (!tensor->start.data)
            DRIVER_TRY(fill_from_rule(tensor, arguments->seed));
    }
    return DRIVER_OK;
}
