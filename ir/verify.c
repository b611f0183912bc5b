// Verifies a function's structure: types, dominance, regions and terminators.
#include "ir/verify.h"

#include "ir/layout.h"
#include "ir/print.h"
#include "ir/verify_op.h"

enum { MAX_LANES = 1 << 24 };

typedef struct {
    const ir_function *function;
    const ir_value **in_scope; // by id
    const ir_op *op;           // the one being checked
} verifier;

static const char *verify_tile_shape(const ir_shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++)
        IR_DEMAND(shape->sizes[axis] > 0 && __builtin_popcountll(shape->sizes[axis]) == 1,
                  "a tile's sizes must be powers of two");
    IR_DEMAND(ir_shape_lanes(shape) <= MAX_LANES, "a tile may have at most 2^24 lanes");
    return NULL;
}

static const char *verify_tensor_view(const ir_type *view) {
    for (int axis = 0; axis < view->shape.rank; axis++) {
        int64_t size = view->shape.sizes[axis], stride = view->strides[axis];
        IR_DEMAND((size == IR_DYNAMIC || size > 0) && (stride == IR_DYNAMIC || stride > 0),
                  "a tensor view's static sizes and strides must be positive");
    }
    return NULL;
}

static const char *verify_tiled_view(const ir_type *view) {
    int rank = view->shape.rank;
    IR_DEMAND(view->tensor && view->tensor->kind == IR_TYPE_TENSOR_VIEW &&
                  view->tensor->shape.rank == rank && rank > 0,
              "a tiled view needs a tensor view of its own rank, which is at least 1");
    IR_DEMAND(view->padding <= IR_PAD_ZERO || scalar_is_float(view->tensor->element),
              "integers can only be padded with zero");
    IR_CHECK(verify_tensor_view(view->tensor));
    IR_DEMAND(view->sparse_axis >= 0 && view->sparse_axis < rank, "the sparse axis does not exist");
    IR_DEMAND(view->kind == IR_TYPE_GATHER_VIEW || ir_is_permutation(view->axes, rank),
              "a view's axes must be a permutation");
    for (int axis = 0; axis < rank && view->kind == IR_TYPE_STRIDED_VIEW; axis++)
        IR_DEMAND(view->strides[axis] > 0 && view->strides[axis] <= INT32_MAX,
                  "a strided view's steps must be positive and fit 32 bits");
    return verify_tile_shape(&view->shape);
}

static const char *verify_type(const ir_type *type) {
    IR_DEMAND(type, "a value has no type");
    switch (type->kind) {
    case IR_TYPE_TOKEN: return NULL;
    case IR_TYPE_TILE: return verify_tile_shape(&type->shape);
    case IR_TYPE_TENSOR_VIEW: return verify_tensor_view(type);
    default: return verify_tiled_view(type);
    }
}

static const char *verify_types(const ir_values *values) {
    VECTOR_EACH (value, *values)
        IR_CHECK(verify_type((*value)->type));
    return NULL;
}

static void set_scope(verifier *state, const ir_values *values, bool visible) {
    VECTOR_EACH (value, *values)
        state->in_scope[(*value)->id] = visible ? *value : NULL;
}

static const char *verify_dominance(const verifier *state, const ir_op *op) {
    VECTOR_EACH (operand, op->operands) {
        const ir_value *value = *operand;
        if (!value)
            continue;
        IR_DEMAND(value->block->function == state->function, "an operand is another function's");
        IR_DEMAND(state->in_scope[value->id] == value, "an operand is not in scope");
    }
    return NULL;
}

static bool is_aggregate(const ir_op *op) {
    return op->code == IR_REDUCE || op->code == IR_SCAN;
}

// True when `values`, from `first` on, have the types of `models`, from `first_model` on.
static bool types_match(const ir_values *values, int first, const ir_values *models,
                        int first_model) {
    if (values->count - first != models->count - first_model)
        return false;
    for (int i = first; i < values->count; i++)
        if (values->items[i]->type != models->items[i - first + first_model]->type)
            return false;
    return true;
}

static bool is_lane_of(const ir_value *value, const ir_value *tile) {
    const ir_type *type = value->type;
    return type->kind == IR_TYPE_TILE && !type->shape.rank && !type->is_pointer &&
           type->element == tile->type->element && type->foreign == tile->type->foreign;
}

// True when `lanes` has `each` scalars for every operand.
static bool lanes_match(const ir_values *lanes, const ir_op *aggregate, int each) {
    if (lanes->count != each * aggregate->operands.count)
        return false;
    for (int i = 0; i < lanes->count; i++)
        if (!is_lane_of(lanes->items[i], ir_operand(aggregate, i / each)))
            return false;
    return true;
}

static const char *verify_region_arguments(const ir_op *op, const ir_values *arguments) {
    const char *rule = "the region's arguments do not match the operands";
    if (is_aggregate(op)) {
        IR_DEMAND(lanes_match(arguments, op, 2), rule);
        return NULL;
    }
    if (op->code == IR_FOR) {
        IR_DEMAND(arguments->count && arguments->items[0]->type == ir_operand(op, 0)->type &&
                      types_match(arguments, 1, &op->operands, IR_FOR_BOUNDS),
                  rule);
        IR_DEMAND(types_match(&op->results, 0, arguments, 1), "the results must be those carried");
    } else {
        IR_DEMAND(op->code == IR_IF ? !arguments->count
                                    : types_match(arguments, 0, &op->operands, 0),
                  rule);
    }
    const ir_values *carried[] = {arguments, &op->results};
    for (int i = 0; i < COUNT_OF(carried); i++)
        VECTOR_EACH (value, *carried[i])
            IR_DEMAND((*value)->type->kind <= IR_TYPE_TOKEN,
                      "a view cannot enter or leave a region");
    return NULL;
}

static const char *verify_return(const ir_op *op) {
    IR_DEMAND(!op->operands.count, "a kernel returns nothing");
    for (const ir_op *outer = op->block->owner; outer; outer = outer->block->owner)
        IR_DEMAND(!is_aggregate(outer) && (outer->code != IR_FOR || op->block->function->signature),
                  "it cannot leave a for, a reduce or a scan");
    return NULL;
}

static const char *verify_terminator(const ir_op *op) {
    if (op->code == IR_RETURN)
        return verify_return(op);
    const ir_op *target = ir_terminator_target(op);
    const char *rule = "the operands do not match what the enclosing op takes";
    if (op->code == IR_YIELD) {
        IR_DEMAND(target && (target->code == IR_IF || is_aggregate(target)),
                  "it must end an if, a reduce or a scan");
        IR_DEMAND(is_aggregate(target) ? lanes_match(&op->operands, target, 1)
                                       : types_match(&op->operands, 0, &target->results, 0),
                  rule);
        return NULL;
    }
    IR_DEMAND(target && (target->code == IR_LOOP || target->code == IR_FOR), "it is not in a loop");
    IR_DEMAND(op->code != IR_BREAK || target->code == IR_LOOP || op->block->function->signature,
              "it cannot leave a for");
    IR_DEMAND(op->code == IR_BREAK ? types_match(&op->operands, 0, &target->results, 0)
                                   : types_match(&op->operands, 0, &target->regions[0]->arguments,
                                                 target->code == IR_FOR),
              rule);
    return NULL;
}

static const char *verify_block(verifier *state, const ir_block *block, bool must_be_pure);

static const char *verify_regions(verifier *state, const ir_op *op, bool must_be_pure) {
    int count = ir_region_count(op->code);
    for (int i = 0; i < COUNT_OF(op->regions); i++) {
        const ir_block *region = op->regions[i];
        state->op = op;
        IR_DEMAND(!region == (i >= count), "the number of regions is wrong");
        if (!region)
            continue;
        IR_CHECK(verify_types(&region->arguments));
        IR_CHECK(verify_region_arguments(op, &region->arguments));
        IR_DEMAND(ir_is_terminated(region) || (i == 1 && !region->first && !op->results.count),
                  "a region has no terminator");
        IR_CHECK(verify_block(state, region, must_be_pure || is_aggregate(op)));
    }
    return NULL;
}

static const char *verify_block(verifier *state, const ir_block *block, bool must_be_pure) {
    set_scope(state, &block->arguments, true);
    IR_EACH_OP (op, block) {
        state->op = op;
        IR_DEMAND(ir_op_table[op->code].bytecode >= 0 || state->function->signature,
                  "it belongs to the high level");
        IR_DEMAND(!must_be_pure || !ir_has_trait(op, IR_READS | IR_WRITES | IR_EFFECT),
                  "a reduce or a scan may hold only pure ops");
        IR_CHECK(verify_dominance(state, op));
        IR_CHECK(verify_types(&op->results));
        IR_CHECK(ir_verify_op(op));
        if (ir_has_trait(op, IR_TERMINATOR)) {
            IR_DEMAND(!op->next, "a terminator must end its block");
            IR_CHECK(verify_terminator(op));
        }
        IR_CHECK(verify_regions(state, op, must_be_pure));
        set_scope(state, &op->results, true);
    }
    set_scope(state, &block->arguments, false);
    IR_EACH_OP (op, block)
        set_scope(state, &op->results, false);
    return NULL;
}

static const char *verify_function(verifier *state) {
    const ir_block *body = &state->function->body;
    IR_CHECK(verify_types(&body->arguments));
    VECTOR_EACH (parameter, body->arguments)
        IR_DEMAND((*parameter)->type->kind == IR_TYPE_TILE && !(*parameter)->type->shape.rank,
                  "parameters must be scalars");
    IR_DEMAND(ir_is_terminated(body) || state->function->signature, "the body has no terminator");
    return verify_block(state, body, false);
}

// Printing an op is safe only once its result types are known to be valid.
static const char *describe(arena *memory, const ir_op *op) {
    char text[400] = "";
    FILE *out = verify_types(&op->results) ? NULL : fmemopen(text, sizeof text - 1, "w");
    if (out) {
        ir_print_op(out, op);
        fclose(out);
    }
    const char *name = *text ? text : ir_op_table[op->code].name;
    if (!op->location)
        return arena_format(memory, "`%s`", name);
    return arena_format(memory, "`%s` from %s:%d:%d", name, op->location->file, op->location->line,
                        op->location->column);
}

const char *ir_verify(arena *memory, const ir_function *function) {
    arena *scratch = arena_create(memory);
    verifier state = {function, ARENA_ARRAY(scratch, const ir_value *, function->value_count),
                      NULL};
    const char *rule = verify_function(&state);
    if (rule)
        rule = arena_format(memory, "%s: %s%s%s", function->name, rule, state.op ? ", in " : "",
                            state.op ? describe(scratch, state.op) : "");
    arena_destroy(scratch);
    return rule;
}
