// A kernel's parameters: their types, and the extents that their shapes name.
#include "sema/kernel.h"

static bool read_packing(sema_state *sema, const ast_node *parameter, const sema_element *element,
                         ir_argument *argument) {
    if (!parameter->packing) {
        if (element->field_bits)
            sema_error(sema, parameter->type->span,
                       "%s is only for packed tensors\nadd packed(axis) after a tensor's shape",
                       element->name);
        return !element->field_bits;
    }
    if (element->scalar != SCALAR_I8) {
        sema_error(sema, parameter->type->span,
                   "%s cannot be packed\nthe packed types are u1, i2, u2, i4, u4, i8 and u8",
                   element->name);
        return false;
    }
    int tuned_reads = sema->tuned_reads;
    sema_value axis = sema_evaluate(sema, parameter->packing);
    if (sema->tuned_reads != tuned_reads)
        axis = sema_error(sema, axis.span, "tune(...) may not choose a tensor's packed axis");
    argument->packed_bits = element->field_bits ? element->field_bits : 8;
    return sema_axis(sema, axis, argument->rank, &argument->packed_axis);
}

static bool check_form(sema_state *sema, const ast_node *parameter, const ir_argument *argument) {
    const char *name = parameter->name;
    if (parameter->flags & AST_REFERENCE)
        sema_error(sema, parameter->span,
                   "a kernel's parameter cannot be a reference\n"
                   "to give back one value, take a tensor: '%s %s[1]'",
                   parameter->type->name, name);
    else if (argument->rank > IR_MAX_TENSOR_RANK)
        sema_error(sema, parameter->span, "'%s' has rank %d, but the limit is %d", name,
                   argument->rank, IR_MAX_TENSOR_RANK);
    else if (!argument->rank && (parameter->pieces || parameter->packing))
        sema_error(sema, parameter->span, "'%s' is a scalar, but only a tensor takes '%s'", name,
                   parameter->pieces ? "by" : "packed");
    else if (parameter->pieces && ast_count(parameter->pieces) != argument->rank)
        sema_error(sema, parameter->pieces->span,
                   "the number of piece sizes, %d, does not match the rank of '%s', which is %d",
                   ast_count(parameter->pieces), name, argument->rank);
    else
        return true;
    return false;
}

static const sema_element *read_argument(sema_state *sema, const ast_node *parameter,
                                         ir_argument *argument) {
    sema_value type = sema_evaluate_as(sema, parameter->type, SEMA_TYPE);
    if (type.kind && type.shape->rank)
        type = sema_error(sema, parameter->type->span,
                          "a kernel cannot take a tile\n"
                          "a tensor's shape follows its name: '%s %s[M, N]'",
                          type.element->name, parameter->name);
    if (!type.kind || !check_form(sema, parameter, argument) ||
        !read_packing(sema, parameter, type.element, argument))
        return NULL;
    argument->element = type.element->scalar;
    argument->is_unsigned = type.element->is_unsigned && type.element != &sema_bool;
    argument->is_writable = argument->rank && !(parameter->type->flags & AST_CONST);
    argument->has_pieces = parameter->pieces;
    if (!type.element->field_bits)
        return type.element;
    return type.element->is_unsigned ? &sema_u8 : &sema_i8;
}

static bool has_other_meaning(const sema_state *sema, const ast_node *kernel, const char *name) {
    const sema_global *global = sema_find_global(sema, name);
    return sema_find_local(sema, name) || ast_find(kernel->parameters, name) ||
           (global && global->node->kind == AST_VARIABLE) || strcmp(name, "SM_COUNT") == 0;
}

// `i64 n` or `int n`
static bool is_declared_wide(sema_state *sema, const ast_node *extent) {
    sema_value type = sema_evaluate_as(sema, extent->type, SEMA_TYPE);
    if (type.kind && (type.shape->rank || (type.element != &sema_i32 && type.element != &sema_i64)))
        sema_error(sema, extent->type->span, "an extent is an int or an i64, not %s",
                   extent->type->name);
    return type.element == &sema_i64;
}

// The named extent that stands bare here, or -1.
static int read_extent(sema_state *sema, const ast_node *kernel, const ast_node *extent,
                       sema_parameters *parameters) {
    bool is_typed = extent->kind == AST_VARIABLE;
    if (!is_typed && (extent->kind != AST_NAME || has_other_meaning(sema, kernel, extent->name)))
        return -1;
    bool is_wide = is_typed && is_declared_wide(sema, extent);
    ir_signature *signature = parameters->signature;
    for (int i = 0; i < signature->extents.count; i++) {
        if (!ast_is_named(extent, signature->extents.items[i].name))
            continue;
        if (is_typed && is_wide != signature->extents.items[i].is_wide)
            sema_error(sema, extent->span, "the type of '%s' must be given at its first use",
                       extent->name);
        return i;
    }
    VECTOR_PUSH(sema->unit->context->memory, &signature->extents,
                (ir_extent){extent->name, is_wide});
    VECTOR_PUSH(sema->memory, &parameters->extent_names, extent);
    sema->is_wide |= is_wide;
    return signature->extents.count - 1;
}

void sema_read_parameters(sema_state *sema, const ast_node *kernel, sema_parameters *parameters) {
    arena *lasting = sema->unit->context->memory;
    ir_signature *signature = parameters->signature = ARENA_NEW(lasting, ir_signature);
    AST_EACH (parameter, kernel->parameters) {
        int index = signature->arguments.count, axis = 0;
        ir_argument argument = {.name = parameter->name,
                                .index = index,
                                .rank = ast_count(parameter->shape),
                                .alias_class = index};
        parameters->elements[index] = read_argument(sema, parameter, &argument);
        if (argument.rank > IR_MAX_TENSOR_RANK)
            argument.rank = IR_MAX_TENSOR_RANK;
        for (const ast_node *extent = parameter->shape; axis < argument.rank;
             extent = extent->next) {
            argument.axes[axis].text = arena_format(lasting, "%s", sema_quote(sema, extent->span));
            argument.axes[axis++].extent = read_extent(sema, kernel, extent, parameters);
        }
        VECTOR_PUSH(lasting, &signature->arguments, argument);
    }
}
