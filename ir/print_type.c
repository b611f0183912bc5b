// Prints types, numbers and strings.
#include <inttypes.h>
#include <stdlib.h>

#include "ir/layout.h"
#include "ir/print.h"

const char *ir_element_name(const ir_type *type) {
    static const char *const native[SCALAR_TYPE_COUNT] = {
        "i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "tf32", "f64", "f8E4M3FN", "f8E5M2"};
    static const char *const foreign[IR_FOREIGN_COUNT] = {NULL, "i4", "f4E2M1FN", "f8E8M0FNU",
                                                          "fnv8E5M3FNU"};
    return type->foreign ? foreign[type->foreign] : native[type->element];
}

static void print_sizes(FILE *out, const int64_t *sizes, int count, const char *separator) {
    for (int i = 0; i < count; i++) {
        fputs(i ? separator : "", out);
        if (sizes[i] == IR_DYNAMIC)
            fputc('?', out);
        else
            fprintf(out, "%" PRId64, sizes[i]);
    }
}

static void print_reach(FILE *out, const ir_type *type) {
    static const char *const names[] = {NULL, "default", "unicast", "multicast"};
    if (type->reach)
        fprintf(out, ", %s<%s>", type->is_pointer ? "" : "#cuda_tile.ptr_attr", names[type->reach]);
}

static void print_shaped(FILE *out, const ir_type *type) {
    int rank = type->shape.rank;
    fputs(type->kind == IR_TYPE_TILE ? "tile<" : "tensor_view<", out);
    print_sizes(out, type->shape.sizes, rank, "x");
    fprintf(out, "%s%s%s", rank ? "x" : "", type->is_pointer ? "ptr<" : "", ir_element_name(type));
    if (type->kind == IR_TYPE_TENSOR_VIEW && rank) {
        fputs(", strides=[", out);
        print_sizes(out, type->strides, rank, ",");
        fputc(']', out);
    }
    print_reach(out, type);
    fputs(type->is_pointer ? ">>" : ">", out);
}

static void print_axis_map(FILE *out, const ir_type *view) {
    int64_t axes[IR_MAX_RANK];
    bool in_order = true;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        axes[axis] = (uint8_t)view->axes[axis];
        in_order &= axes[axis] == axis;
    }
    if (in_order)
        return;
    fputs(", dim_map=[", out);
    print_sizes(out, axes, view->shape.rank, ", ");
    fputc(']', out);
}

static void print_tiled_view(FILE *out, const ir_type *view, const char *name) {
    static const char *const paddings[] = {NULL, "zero", "neg_zero", "nan", "pos_inf", "neg_inf"};
    fprintf(out, "%s<tile=(", name);
    print_sizes(out, view->shape.sizes, view->shape.rank, "x");
    fputs("), ", out);
    if (view->kind == IR_TYPE_STRIDED_VIEW) {
        fputs("traversal_strides=[", out);
        print_sizes(out, view->strides, view->shape.rank, ",");
        fputs("], ", out);
    }
    if (view->padding)
        fprintf(out, "padding_value = %s, ", paddings[view->padding]);
    ir_print_type(out, view->tensor);
    if (view->kind == IR_TYPE_GATHER_VIEW)
        fprintf(out, ", sparse_dim=%d", view->sparse_axis);
    else
        print_axis_map(out, view);
    fputc('>', out);
}

void ir_print_type(FILE *out, const ir_type *type) {
    if (!type) {
        fputs("<none>", out);
        return;
    }
    switch (type->kind) {
    case IR_TYPE_TOKEN: fputs("token", out); break;
    case IR_TYPE_TILE:
    case IR_TYPE_TENSOR_VIEW: print_shaped(out, type); break;
    case IR_TYPE_PARTITION_VIEW: print_tiled_view(out, type, "partition_view"); break;
    case IR_TYPE_STRIDED_VIEW: print_tiled_view(out, type, "strided_view"); break;
    case IR_TYPE_GATHER_VIEW: print_tiled_view(out, type, "gather_scatter_view"); break;
    }
}

static double float_value(const ir_type *type, uint64_t bits) {
    static const double four_bit_sizes[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    switch (type->foreign) {
    case IR_FOREIGN_F4E2M1: return (bits & 8 ? -1 : 1) * four_bit_sizes[bits & 7];
    case IR_FOREIGN_F8E8M0: return bits == 255 ? NAN : scalar_power_of_two((int)bits - 127);
    case IR_FOREIGN_F8E5M3:
        return bits == 255 ? NAN
                           : (double)(bits < 8 ? 2 * bits : 8 + (bits & 7)) *
                                 scalar_power_of_two((int)(bits >> 3) - 18);
    default: return scalar_to_double(type->element, bits);
    }
}

// Six digits if they give the value back, else all that its type needs. The rest print as bits.
static void print_float(FILE *out, const ir_type *type, uint64_t bits) {
    double value = float_value(type, bits);
    if (!isfinite(value)) {
        fprintf(out, "0x%" PRIX64, bits >> ir_encoded_shift(type));
        return;
    }
    char brief[32];
    snprintf(brief, sizeof brief, "%.5e", value);
    if (type->foreign || scalar_from_double(type->element, strtod(brief, NULL)) == bits)
        fprintf(out, "%.6e", strtod(brief, NULL));
    else
        fprintf(out, "%.*e", type->element == SCALAR_F64 ? 16 : 8, value);
}

void ir_print_number(FILE *out, const ir_type *type, uint64_t bits) {
    int spare = 64 - ir_encoded_bits(type);
    if (scalar_is_float(type->element))
        print_float(out, type, bits);
    else if (type->element == SCALAR_I1)
        fputs(bits ? "true" : "false", out);
    else
        fprintf(out, "%" PRId64, (int64_t)(bits << spare) >> spare);
}

void ir_print_string(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; at && *at; at++)
        if (*at == '\\')
            fputs("\\\\", out);
        else
            fprintf(out, *at < ' ' || *at > '~' || *at == '"' ? "\\%02X" : "%c", *at);
    fputc('"', out);
}
