// A kernel's header: its tensors, its grid, and all that the host must check before a launch.
#include "sema/kernel.h"

typedef struct {
    const ast_node *node;
    ir_argument *argument;
    ir_value *tensor; // NULL after an error
    ir_value *piece_sizes[IR_MAX_TENSOR_RANK];
} tensor_parameter;

// Each `by` and the grid(...) clause give counts, which must all agree.
typedef struct {
    int rank;
    ir_value *counts[IR_MAX_GRID_RANK];
    const char *sources[IR_MAX_GRID_RANK];
    bool is_given, is_faulty;
} grid_counts;

// What can never hold is an error now, unless another alternative may run instead.
[[gnu::format(printf, 4, 5)]]
static void require(sema_state *sema, ir_value *condition, source_span span, const char *format,
                    ...) {
    if (ir_equals(condition, 1))
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(sema->unit->context->memory, format, arguments);
    va_end(arguments);
    const ast_node *export = sema->export->declaration;
    if (ir_equals(condition, 0) && !(export->kind == AST_EXPORT && export->body->next))
        sema_error(sema, span, "%s", text);
    sema_locate(sema, span);
    ir_build_op(&sema->builder, IR_REQUIRE, &condition, 1, &(ir_attributes){.text = text});
}

static void declare_scalars(sema_state *sema, const ast_node *kernel,
                            const sema_parameters *parameters) {
    const ir_function *function = sema->builder.block->function;
    int index = 0;
    AST_EACH (node, kernel->parameters) {
        const sema_element *element = parameters->elements[index];
        ir_value *value = ir_parameter(function, IR_PARAMETER_ARGUMENT, index++);
        if (!node->shape)
            sema_declare(sema, node,
                         element ? sema_number_of(element, value, node->span) : SEMA_FAILED,
                         "a parameter, in the kernel's header");
    }
    for (int i = 0; i < parameters->extent_names.count; i++) {
        const ast_node *node = parameters->extent_names.items[i];
        ir_value *value = ir_parameter(function, IR_PARAMETER_EXTENT, i);
        const sema_element *element = value->type->element == SCALAR_I64 ? &sema_i64 : &sema_i32;
        sema_declare(sema, node, sema_number_of(element, value, node->span), "an extent");
    }
}

// Names in a header that are tensors, or extents that nothing binds, get errors of their own.
static bool check_names(sema_state *sema, const ast_node *node) {
    const char *name = node->name;
    bool is_valid = true;
    sema_charge(sema, 1);
    if (node->kind == AST_NAME && !sema_find_local(sema, name) &&
        ast_find(sema->frame->node->parameters, name))
        is_valid = sema_error(sema, node->span,
                              "'%s' is a tensor, which the host cannot read\n"
                              "a header takes extents, scalar parameters and constants",
                              name)
                       .kind;
    AST_EACH_CHILD (child, node)
        is_valid = is_valid && check_names(sema, child);
    return is_valid;
}

static sema_value evaluate(sema_state *sema, const ast_node *node, const char *name) {
    return check_names(sema, node) ? sema_evaluate_named(sema, node, name) : SEMA_FAILED;
}

static ir_value *evaluate_extent(sema_state *sema, const ast_node *node) {
    int tuned_reads = sema->tuned_reads;
    sema_value value =
        node->kind == AST_VARIABLE ? sema_look_up(sema, node) : evaluate(sema, node, NULL);
    if (value.kind && sema->tuned_reads != tuned_reads)
        value = sema_error(sema, node->span,
                           "tune(...) may not affect a tensor's extent\n"
                           "the caller sizes the tensor, and cannot know what tuning chose");
    ir_value *extent = sema_scalar_index(sema, value, "an extent");
    if (extent && value.is_constant && sema_integer_value(value) < 0)
        return sema_error(sema, node->span, "an extent cannot be negative").ir;
    return extent;
}

static void build_tensor(sema_state *sema, tensor_parameter *parameter) {
    const ir_function *function = sema->builder.block->function;
    const ir_argument *argument = parameter->argument;
    ir_value *extents[IR_MAX_TENSOR_RANK];
    bool is_valid = true;
    int axis = 0;
    AST_EACH (node, parameter->node->shape) {
        extents[axis] = evaluate_extent(sema, node);
        is_valid &= extents[axis++] != NULL;
    }
    if (!is_valid)
        return;
    int strides = ir_parameter_index(function->signature, IR_PARAMETER_STRIDES, argument->index);
    sema_locate(sema, parameter->node->span);
    parameter->tensor = ir_tensor(&sema->builder, argument,
                                  ir_parameter(function, IR_PARAMETER_ARGUMENT, argument->index),
                                  extents, &function->body.arguments.items[strides]);
}

// Axes past `rank` count as 1. Of two counts, a constant one tells the passes more.
static void add_counts(sema_state *sema, grid_counts *grid, ir_value *const *counts, int rank,
                       const char *source, source_span span) {
    ir_builder *builder = &sema->builder;
    for (int axis = 0; axis < IR_MAX_GRID_RANK; axis++) {
        ir_value *count = axis < rank ? counts[axis] : ir_integer(builder, SCALAR_I64, 1);
        if (grid->is_given)
            require(sema, ir_binary(builder, SCALAR_EQ, grid->counts[axis], count), span,
                    "%s and %s give different piece counts on axis %d", grid->sources[axis], source,
                    axis);
        if (!grid->is_given ||
            (ir_is_constant(count, NULL) && !ir_is_constant(grid->counts[axis], NULL))) {
            grid->counts[axis] = count;
            grid->sources[axis] = source;
        }
    }
    grid->is_given = true;
    grid->rank = rank > grid->rank ? rank : grid->rank;
}

static ir_value *count_pieces(sema_state *sema, tensor_parameter *parameter, int axis,
                              const ast_node *node) {
    ir_builder *builder = &sema->builder;
    const ir_argument *argument = parameter->argument;
    ir_value *size = sema_scalar_index(sema, evaluate(sema, node, "by"), "a piece size");
    ir_value *extent = ir_tensor_extent(parameter->tensor, axis);
    parameter->piece_sizes[axis] = size;
    if (!size || size == extent)
        return size ? ir_integer(builder, SCALAR_I64, 1) : NULL;
    sema_locate(sema, node->span);
    require(sema, ir_binary_with(builder, SCALAR_GT, size, 0), node->span,
            "the piece size of %s on axis %d, %s, must be positive", argument->name, axis,
            sema_quote(sema, node->span));
    if (argument->packed_bits && argument->is_writable && axis == argument->packed_axis) {
        int per_word = IR_WORD_BITS / argument->packed_bits;
        ir_value *spare = ir_binary_with(builder, SCALAR_REM, size, per_word);
        require(
            sema, ir_binary_with(builder, SCALAR_EQ, spare, 0), node->span,
            "a piece of %s must be whole words, so its size on axis %d must be a multiple of %d",
            argument->name, axis, per_word);
    }
    return ir_binary(builder, SCALAR_CEIL_DIV, extent, size);
}

static void cut_pieces(sema_state *sema, tensor_parameter *parameter, grid_counts *grid) {
    ir_value *counts[IR_MAX_GRID_RANK];
    int axis = 0;
    AST_EACH (node, parameter->node->pieces) {
        counts[axis] = count_pieces(sema, parameter, axis, node);
        if (!counts[axis++]) {
            parameter->tensor = NULL;
            return;
        }
    }
    add_counts(sema, grid, counts, axis, parameter->node->name, parameter->node->span);
}

static void read_grid_clause(sema_state *sema, const ast_node *clause, grid_counts *grid) {
    ir_builder *builder = &sema->builder;
    ir_value *counts[IR_MAX_GRID_RANK];
    int axis = 0;
    AST_EACH (node, clause->arguments) {
        if (axis == IR_MAX_GRID_RANK)
            sema_error(sema, node->span, "a grid has at most %d axes", IR_MAX_GRID_RANK);
        sema_value value = axis < IR_MAX_GRID_RANK ? evaluate(sema, node, "grid") : SEMA_FAILED;
        ir_value *count = value.kind ? sema_scalar_index(sema, value, "a count of blocks") : NULL;
        grid->is_faulty |= !count;
        if (!count)
            return;
        const char *text = sema_quote(sema, node->span);
        if (value.is_constant)
            require(sema, ir_binary_with(builder, SCALAR_GE, count, 0), node->span,
                    "the count of blocks %s cannot be negative", text);
        if (sema_element_below(sema, value) != sema_index_element(sema))
            require(sema, ir_binary_with(builder, SCALAR_LE, count, INT32_MAX), node->span,
                    "the count of blocks %s must fit in an int", text);
        counts[axis++] = count;
    }
    add_counts(sema, grid, counts, axis, "grid(...)", clause->span);
}

// Each side of an && is checked by itself, so that a refusal names the one that failed.
static void read_requirement(sema_state *sema, const ast_node *node) {
    if (node->kind == AST_AND) {
        read_requirement(sema, node->left);
        const ir_op *last = sema->builder.block->last;
        if (!last || last->code != IR_REQUIRE || !ir_equals(ir_operand(last, 0), 0))
            read_requirement(sema, node->right);
        return;
    }
    sema_value condition = sema_truth(sema, evaluate(sema, node, NULL));
    if (sema_is_tile(condition))
        sema_error(sema, node->span, "a requirement must be a scalar");
    else if (condition.kind)
        require(sema, condition.ir, node->span, "requires(%s) does not hold",
                sema_quote(sema, node->span));
}

static void read_clauses(sema_state *sema, const ast_node *kernel, const char *name,
                         grid_counts *grid) {
    AST_EACH (clause, kernel->clauses) {
        if (ast_is_named(clause, name) && grid)
            read_grid_clause(sema, clause, grid);
        else if (ast_is_named(clause, name))
            AST_EACH (node, clause->arguments)
                read_requirement(sema, node);
    }
}

static void check_host_can_evaluate(sema_state *sema) {
    IR_EACH_OP (op, sema->builder.block) {
        if (op->code == IR_TENSOR || op->code == IR_REQUIRE || op->code == IR_CONSTANT)
            continue;
        if (!ir_has_trait(op, IR_LANEWISE) || op->code == IR_FMA ||
            ir_result(op)->type->shape.rank ||
            scalar_needs_math_library(ir_scalar_op(op), ir_result(op)->type->element)) {
            sema_error(sema, op->location->span,
                       "the host cannot work this out before a launch\n"
                       "a header takes scalar arithmetic, but no tiles or math functions");
            return;
        }
    }
}

static void build_grid(sema_state *sema, const ast_node *kernel, grid_counts *grid) {
    if (!grid->is_given && !grid->is_faulty)
        sema_error(sema, kernel->span,
                   "'%s' has no grid\ngive a tensor pieces with 'by [...]', or "
                   "add grid(...) after the parameters",
                   kernel->name);
    if (!grid->is_given || grid->is_faulty) { // stand-ins, so that block(i) adds no more errors
        grid->rank = IR_MAX_GRID_RANK;
        for (int axis = 0; axis < grid->rank; axis++)
            grid->counts[axis] = ir_integer(&sema->builder, SCALAR_I64, 2);
    }
    if (sema->builder.block->function->op_count > SEMA_MAX_HEADER_OPS)
        sema_stop(
            sema, kernel->span,
            "the shapes, grid and requirements of '%s' are too large: the limit is %d operations",
            kernel->name, SEMA_MAX_HEADER_OPS);
    check_host_can_evaluate(sema);
    sema_locate(sema, kernel->span);
    sema->grid = ir_build_op(&sema->builder, IR_GRID, grid->counts, grid->rank, NULL);
}

static bool may_be_one_tensor(const tensor_parameter *a, const tensor_parameter *b) {
    const ir_argument *x = a->argument, *y = b->argument;
    return a->tensor && b->tensor && x->has_pieces && y->has_pieces && x->element == y->element &&
           x->is_unsigned == y->is_unsigned && x->packed_bits == y->packed_bits &&
           x->packed_axis == y->packed_axis &&
           memcmp(a->piece_sizes, b->piece_sizes, sizeof a->piece_sizes) == 0;
}

static sema_value tensor_view(sema_state *sema, const tensor_parameter *parameter,
                              const sema_element *element) {
    ir_builder *builder = &sema->builder;
    sema_view *whole = ARENA_NEW(sema->memory, sema_view);
    sema_locate(sema, parameter->node->span);
    whole->stages = ir_view_of_tensor(builder, parameter->tensor);
    if (!parameter->argument->is_writable)
        whole->read_only = arena_format(sema->memory, "'%s' is const", parameter->node->name);
    sema_value view = {.kind = SEMA_VIEW, .element = element, .view = whole};
    if (!parameter->argument->has_pieces)
        return view;
    ir_view piece = ir_view_whole(whole->stages);
    for (int axis = 0; axis < piece.rank; axis++) {
        ir_value *size = parameter->piece_sizes[axis], *count = ir_operand(sema->grid, axis);
        if (size == piece.sizes[axis])
            continue;
        ir_value *index = ir_block_index(builder, count, axis);
        piece.sizes[axis] = size;
        piece.maps[axis].start = ir_binary(builder, SCALAR_MUL, index, size);
        piece.maps[axis].starts_inside = true;
    }
    return sema_add_stage(sema, view, &piece);
}

void sema_build_header(sema_state *sema, const ast_node *kernel,
                       const sema_parameters *parameters) {
    int count = parameters->signature->arguments.count;
    tensor_parameter *all = ARENA_ARRAY(sema->memory, tensor_parameter, count);
    grid_counts grid = {0};
    sema->mode.flat = "a kernel's header";
    declare_scalars(sema, kernel, parameters);
    read_clauses(sema, kernel, "requires", NULL); // first, as they may keep the rest from overflow
    const ast_node *node = kernel->parameters;
    for (int i = 0; i < count; i++, node = node->next) {
        all[i] = (tensor_parameter){.node = node,
                                    .argument = &parameters->signature->arguments.items[i]};
        if (node->shape && parameters->elements[i])
            build_tensor(sema, &all[i]);
    }
    for (int i = 0; i < count; i++) {
        if (all[i].tensor && all[i].node->pieces)
            cut_pieces(sema, &all[i], &grid);
        grid.is_faulty |= all[i].node->pieces && !all[i].tensor;
        for (int earlier = i - 1; earlier >= 0; earlier--)
            if (may_be_one_tensor(&all[earlier], &all[i]))
                all[i].argument->alias_class = earlier;
    }
    read_clauses(sema, kernel, "grid", &grid);
    build_grid(sema, kernel, &grid);
    sema->mode.flat = NULL;
    for (int i = 0; i < count; i++) {
        node = all[i].node;
        if (node->shape)
            sema_declare(sema, node,
                         all[i].tensor ? tensor_view(sema, &all[i], parameters->elements[i])
                                       : SEMA_FAILED,
                         "a tensor");
        else
            sema_find_local(sema, node->name)->fixed =
                node->type->flags & AST_CONST ? "const" : NULL;
    }
}
