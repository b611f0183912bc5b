// Builds an export: one kernel for each alternative, and what they have in common.
#include "ir/checks/padding.h"
#include "sema/kernel.h"
#include "sema/statement.h"

// Even an empty kernel takes as much memory as this many steps.
enum { KERNEL_STEPS = 128 };

sema_state sema_state_create(sema_unit *unit, diagnostics *report, sema_export *export) {
    return (sema_state){.unit = unit,
                        .memory = arena_create(unit->context->memory),
                        .report = report,
                        .limit_report = report,
                        .builder.block = &unit->scratch->body,
                        .export = export};
}

static const ast_node *kernel_of(sema_state *sema, const ast_node *instance) {
    const sema_global *global = sema_find_global(sema, instance->name);
    if (global && global->node->kind == AST_KERNEL)
        return global->node;
    diagnostics_spelling spelling = {.wanted = instance->name};
    VECTOR_EACH (other, sema->unit->global_list)
        if ((*other)->node->kind == AST_KERNEL)
            diagnostics_offer(&spelling, (*other)->node->name);
    sema_error(sema, instance->span, global ? "'%s' is not a kernel%s" : "unknown kernel '%s'%s",
               instance->name, sema_suggestion(sema, &spelling));
    return NULL;
}

static bool number_of(const ast_node *generic, const sema_variable *given,
                      ir_named_number *number) {
    sema_value value = given->value;
    if (value.kind != SEMA_NUMBER || given->is_tuned)
        return false;
    *number = (ir_named_number){.name = generic->name,
                                .is_float = sema_is_float(value.element),
                                .is_unsigned = value.element->is_unsigned};
    if (number->is_float)
        number->real = sema_real_value(value);
    else
        number->integer = (int64_t)sema_integer_value(value);
    return true;
}

// The first alternative gives the numbers, and each later one drops those that it does not share.
static void update_numbers(sema_state *sema, const ast_node *kernel, const sema_variable *given) {
    sema_export *export = sema->export;
    typeof(export->numbers) earlier = export->numbers;
    export->numbers = (typeof(earlier)){0};
    AST_EACH (generic, kernel->generics) {
        ir_named_number number;
        if (!number_of(generic, given++, &number))
            continue;
        bool is_shared = sema->alternative == 0;
        VECTOR_EACH (other, earlier)
            is_shared |= ast_is_named(generic, other->name) && other->is_float == number.is_float &&
                         other->integer == number.integer &&
                         (number.integer >= 0 || other->is_unsigned == number.is_unsigned) &&
                         other->real == number.real;
        if (is_shared)
            VECTOR_PUSH(sema->unit->context->memory, &export->numbers, number);
    }
}

// Lanes can also multiply inside a view's stages.
static void check_tile_sizes(sema_state *sema, const ir_function *function) {
    IR_EACH_NESTED_OP (op, &function->body)
        if (op->code == IR_BROADCAST &&
            !sema_check_shape(sema, &ir_result(op)->type->shape, op->location->span))
            return;
}

static ir_function *build_kernel(sema_state *sema, const ast_node *kernel) {
    int error_count = sema->report->error_count;
    sema_parameters parameters = {0};
    sema->is_wide = false;
    sema_read_parameters(sema, kernel, &parameters);
    ir_function *function =
        ir_kernel_create(sema->unit->context, sema->export->name, parameters.signature);
    sema_charge(sema, KERNEL_STEPS + (size_t)function->value_count);
    sema_locate(sema, kernel->span);
    function->location = sema->builder.location;
    sema->builder.block = &function->body;
    sema_build_header(sema, kernel, &parameters);
    sema_read_attributes(sema, kernel, &function->hints);
    sema_execute_body(sema);
    sema->builder.location = function->location;
    if (!ir_is_terminated(&function->body))
        ir_build_op(&sema->builder, IR_RETURN, NULL, 0, NULL);
    sema->unit->op_count += function->op_count;
    sema->builder.block = &sema->unit->scratch->body;
    sema->grid = NULL;
    if (sema->report->error_count == error_count)
        check_tile_sizes(sema, function);
    // An error in an earlier file-scope constant leaves the kernel unfinished, in silence.
    if (sema->report->error_count == error_count && !sema->unit->has_faults &&
        !sema->unit->has_stopped && !ir_check_padding(function, sema->report))
        sema_note_instance(sema);
    ir_function_shrink(function);
    return function;
}

// `instance` is NULL for a kernel that is exported as it stands.
static ir_function *build_alternative(sema_state *sema, const ast_node *instance) {
    const ast_node *declaration = sema->export->declaration;
    sema_frame frame;
    sema->instance = NULL;
    sema->builder.location = NULL;
    sema->mode.flat = "a compile-time argument";
    sema_open_frame(sema, &frame, declaration);
    const ast_node *kernel = instance ? kernel_of(sema, instance) : declaration;
    sema_variable *given =
        ARENA_ARRAY(sema->memory, sema_variable, kernel ? ast_count(kernel->generics) : 0);
    bool is_valid =
        kernel && sema_match_generics(sema, kernel, instance ? instance->generics : NULL, given);
    sema_close_frame(sema);
    if (!is_valid)
        return NULL;
    ir_function *function = NULL;
    sema_open_frame(sema, &frame, kernel);
    if (sema_declare_generics(sema, kernel, given, (instance ? instance : kernel)->span)) {
        sema->instance = instance;
        update_numbers(sema, kernel, given);
        function = build_kernel(sema, kernel);
    }
    sema_close_frame(sema);
    sema->instance = NULL;
    return function;
}

static bool is_same_argument(const ir_argument *a, const ir_argument *b) {
    bool is_same = a->element == b->element && a->is_unsigned == b->is_unsigned &&
                   a->rank == b->rank && a->is_writable == b->is_writable &&
                   a->packed_bits == b->packed_bits && a->packed_axis == b->packed_axis;
    for (int axis = 0; is_same && axis < a->rank; axis++)
        is_same = a->axes[axis].extent == b->axes[axis].extent;
    return is_same;
}

// NULL when there is none.
static const char *difference(arena *memory, const ir_signature *first, const ir_signature *other) {
    if (first->arguments.count != other->arguments.count)
        return "the number of parameters";
    for (int i = 0; i < first->arguments.count; i++)
        if (!is_same_argument(&first->arguments.items[i], &other->arguments.items[i]))
            return arena_format(memory, "'%s'", other->arguments.items[i].name);
    for (int i = 0; i < first->extents.count; i++)
        if (first->extents.items[i].is_wide != other->extents.items[i].is_wide)
            return arena_format(memory, "the type of '%s'", other->extents.items[i].name);
    return NULL;
}

static bool always_may_alias(const sema_export *export, int a, int b) {
    VECTOR_EACH (function, export->alternatives) {
        const ir_argument *arguments = (*function)->signature->arguments.items;
        if (arguments[a].alias_class != arguments[b].alias_class)
            return false;
    }
    return true;
}

// Two arguments may be one tensor only if every alternative allows it.
static const ir_signature *common_signature(arena *memory, const sema_export *export) {
    const ir_signature *first = export->alternatives.items[0]->signature;
    ir_signature *common = ARENA_NEW(memory, ir_signature);
    common->extents = first->extents;
    VECTOR_EACH (argument, first->arguments) {
        ir_argument copy = *argument;
        while (!always_may_alias(export, copy.alias_class, copy.index))
            copy.alias_class++;
        VECTOR_PUSH(memory, &common->arguments, copy);
    }
    return common;
}

static void add_alternative(sema_state *sema, const ast_node *instance) {
    sema_export *export = sema->export;
    int error_count = sema->report->error_count;
    ir_function *function = build_alternative(sema, instance);
    sema->alternative++;
    if (!function || sema->report->error_count > error_count)
        return;
    const char *what = instance && export->alternatives.count
                           ? difference(sema->memory, export->alternatives.items[0]->signature,
                                        function->signature)
                           : NULL;
    if (what)
        sema_error(sema, instance->span,
                   "alternatives must have one signature, but this differs from the first in %s",
                   what);
    else
        VECTOR_PUSH(sema->unit->context->memory, &export->alternatives, function);
}

bool sema_build_export(sema_unit *unit, const ast_node *declaration, const sema_choice *choices,
                       int choice_count, diagnostics *report, sema_export *export) {
    *export = (sema_export){
        .name = declaration->name, .span = declaration->span, .declaration = declaration};
    int error_count = report->error_count;
    sema_state sema = sema_state_create(unit, report, export);
    sema.choices = choices;
    sema.choice_count = choice_count;
    if (declaration->kind == AST_KERNEL)
        add_alternative(&sema, NULL);
    else
        AST_EACH (instance, declaration->body) {
            if (!sema_enter(&sema, instance->span))
                break;
            add_alternative(&sema, instance);
            sema_leave(&sema);
        }
    arena_destroy(sema.memory);
    if (report->error_count > error_count || !export->alternatives.count)
        return false;
    export->signature = common_signature(unit->context->memory, export);
    return true;
}
