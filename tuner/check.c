// Poisons outputs, and compares them with a reference that is kept in files.
#include "tuner/check.h"

#include <inttypes.h>

#include "runner/elements.h"
#include "runner/fill.h"

// All ones is a NaN in every float. For integers that would be -1, which kernels do write.
enum { FLOAT_POISON = 0xff, INTEGER_POISON = 0xa5 };

static bool has_access(const sema_export *kernel, ir_opcode code, const char *tensor) {
    VECTOR_EACH (function, kernel->alternatives)
        IR_EACH_NESTED_OP (op, &(*function)->body)
            if (op->code == code && strcmp(ir_accessed_argument(op)->name, tensor) == 0)
                return true;
    return false;
}

// Poison would spread through what the kernel reads, and hide every difference. So sums, counters
// and locks start as zeros, and a tensor that is changed in place as random numbers.
driver_status check_fill_outputs(runner_call *call, const sema_export *kernel, uint64_t seed) {
    VECTOR_EACH (each, call->tensors) {
        runner_tensor *tensor = *each;
        if (tensor->text || has_access(kernel, IR_UPDATE, tensor->parameter->name))
            continue;
        bool is_read = has_access(kernel, IR_READ, tensor->parameter->name);
        tensor->text = is_read ? "random" : "0";
        DRIVER_TRY(fill_from_rule(tensor, seed));
        if (!is_read)
            memset(tensor->start.data,
                   element_is_float(tensor->start.type) ? FLOAT_POISON : INTEGER_POISON,
                   npy_bytes(&tensor->start));
    }
    return DRIVER_OK;
}

double check_usual_tolerance(const sema_export *kernel) {
    static const double by_type[SCALAR_TYPE_COUNT] = {
        [SCALAR_F64] = 1e-10, [SCALAR_F32] = 1e-4,    [SCALAR_TF32] = 4e-3, [SCALAR_F16] = 4e-3,
        [SCALAR_BF16] = 3e-2, [SCALAR_F8E4M3] = 0.15, [SCALAR_F8E5M2] = 0.3};
    double tolerance = 0;
    VECTOR_EACH (function, kernel->alternatives) {
        IR_EACH_NESTED_OP (op, &(*function)->body) {
            // A narrow input is the same for every candidate; only rounding to a type can differ.
            bool rounds =
                ir_has_trait(op, IR_LANEWISE) || op->code == IR_MMAF || op->code == IR_UPDATE;
            if (rounds && op->results.count)
                tolerance = fmax(tolerance, by_type[ir_result(op)->type->element]);
        }
    }
    return tolerance;
}

static bool is_compared(const tuner_command *command, const runner_tensor *tensor) {
    VECTOR_EACH (name, command->ignored)
        if (strcmp(*name, tensor->parameter->name) == 0)
            return false;
    return tensor->parameter->is_writable;
}

static const char *reference_path(arena *memory, const tuner_command *command,
                                  const runner_tensor *tensor) {
    return arena_format(memory, "%s/%s.reference", command->trial.folder, tensor->parameter->name);
}

driver_status check_save_reference(arena *memory, const tuner_command *command,
                                   const runner_call *call) {
    VECTOR_EACH (tensor, call->tensors) {
        const npy_array *result = &(*tensor)->result;
        if (is_compared(command, *tensor))
            DRIVER_TRY(workspace_write(reference_path(memory, command, *tensor),
                                       (file_bytes){result->data, npy_bytes(result)}));
    }
    return DRIVER_OK;
}

static double value_at(const npy_array *array, int64_t index) {
    return element_to_double(array->type, element_get(array->type, array->data, index));
}

// A sum that cancels is as inexact as its neighbours, so errors are also measured against this.
static double mean_size(const npy_array *array) {
    double total = 0, count = 0;
    for (int64_t i = 0; i < array->count; i++) {
        double value = value_at(array, i);
        total += isfinite(value) ? fabs(value) : 0;
        count += isfinite(value) != 0;
    }
    return count ? total / count : 0;
}

static const char *text_at(arena *memory, const npy_array *array, int64_t index) {
    file_buffer text;
    element_print(file_buffer_open(&text), array->type,
                  element_get(array->type, array->data, index));
    return file_buffer_close(memory, &text).data;
}

static driver_status refuse_element(arena *memory, const char *name, const npy_array *result,
                                    const npy_array *reference, int64_t index) {
    const char *place = "";
    int64_t rest = index;
    for (int axis = result->rank - 1; axis >= 0; rest /= result->shape[axis--])
        place = arena_format(memory, "%s%" PRId64 "%s", axis ? ", " : "",
                             rest % result->shape[axis], place);
    return driver_fail(DRIVER_BAD_INPUT, CHECK_MISMATCH ": %s[%s] is %s, not %s", name, place,
                       text_at(memory, result, index), text_at(memory, reference, index));
}

static driver_status compare(arena *memory, const char *name, const npy_array *result,
                             const npy_array *reference, double tolerance) {
    if (memcmp(result->data, reference->data, npy_bytes(result)) == 0)
        return DRIVER_OK;
    size_t bytes = ctile_types[result->type].bytes;
    double typical = mean_size(reference);
    for (int64_t i = 0; i < result->count; i++) {
        if (memcmp((char *)result->data + i * bytes, (char *)reference->data + i * bytes, bytes) ==
            0)
            continue;
        double value = value_at(result, i), expected = value_at(reference, i);
        bool is_close = isnan(expected)
                            ? isnan(value)
                            : isfinite(expected) &&
                                  (tolerance > 0 || element_is_float(result->type)) &&
                                  fabs(value - expected) <= tolerance * (fabs(expected) + typical);
        if (!is_close)
            return refuse_element(memory, name, result, reference, i);
    }
    return DRIVER_OK;
}

static driver_status check_tensor(arena *memory, const tuner_command *command,
                                  const runner_tensor *tensor, double tolerance) {
    const char *path = reference_path(memory, command, tensor);
    npy_array reference = tensor->result;
    file_bytes saved;
    if (!file_read(memory, path, &saved) || saved.size != npy_bytes(&reference))
        return driver_fail(DRIVER_BAD_TOOLCHAIN, "cannot read the temporary file '%s'", path);
    reference.data = (void *)saved.data;
    if (command->tolerance >= 0 || !element_is_float(reference.type))
        tolerance = fmax(command->tolerance, 0);
    return compare(memory, tensor->parameter->name, &tensor->result, &reference, tolerance);
}

driver_status check_results(arena *memory, const tuner_command *command, const runner_call *call,
                            double tolerance) {
    VECTOR_EACH (tensor, call->tensors) {
        if (!is_compared(command, *tensor))
            continue;
        arena *scratch = arena_create(memory);
        driver_status status = check_tensor(scratch, command, *tensor, tolerance);
        arena_destroy(scratch);
        DRIVER_TRY(status);
    }
    return DRIVER_OK;
}
