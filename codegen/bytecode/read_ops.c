// Reads ops by their rows of the op table.
#include "codegen/bytecode/reader.h"

enum { MAX_REGION_DEPTH = 1024, OPCODE_LIMIT = 256 };

static ir_opcode get_opcode(cursor *in) {
    // One more than each op's code, by Tile IR's opcode. The high level is put out of reach.
    static const uint8_t codes[] = {
#define IR_OP(code, name, opcode, ...)                                                             \
    [(opcode) < 0 ? OPCODE_LIMIT + IR_##code : (opcode)] = IR_##code + 1,
#include "ir/ops.def"
#undef IR_OP
    };
    uint64_t opcode = get_varint(in);
    if (opcode >= OPCODE_LIMIT || !codes[opcode])
        reader_fail(in, "opcode %llu is not supported", (unsigned long long)opcode);
    const ir_op_info *info = &ir_op_table[codes[opcode] - 1];
    if (info->since > in->state->version)
        reader_fail(in, "%s needs version 13.%d", info->name, info->since);
    return codes[opcode] - 1;
}

// Gives the flags that are left, which are the optional operands'.
static unsigned get_attributes(cursor *in, ir_op *op, const ir_layout *layout) {
    int version = in->state->version, count = layout->operands.optional_count;
    IR_EACH_FIELD (field, op->code)
        count += takes_a_flag(field, version);
    unsigned flags = count ? get_bounded(in, (1 << count) - 1, "flags") : 0;
    IR_EACH_FIELD (field, op->code) {
        bool present = field->since <= version;
        if (takes_a_flag(field, version)) {
            present = flags & 1;
            flags >>= 1;
        }
        if (field->kind == IR_FIELD_SCOPE && present != ir_field_is_present(field, &op->attributes))
            reader_fail(in, "an access has a scope unless it is weak");
        if (present)
            get_field(in, op, field);
    }
    return flags;
}

static void get_operands(cursor *in, ir_op *op, const ir_layout *layout, unsigned flags) {
    const ir_groups *groups = &layout->operands;
    const ir_values *in_scope = &in->state->in_scope;
    bool together = counts_operands_together(layout);
    int spare = together ? get_count(in) - (groups->count - 1) : 0, counts[COUNT_OF(groups->items)];
    for (int i = 0; i < groups->count; i++) {
        const ir_group *group = &groups->items[i];
        counts[i] = !group->is_variadic ? 1 : together ? spare : get_count(in);
        if (group->is_optional) {
            counts[i] = (int)(flags & 1);
            flags >>= 1;
            if (!counts[i])
                ir_add_operand(op, NULL);
        }
        for (int j = 0; j < counts[i]; j++) {
            int number = get_bounded(in, in_scope->count - 1, "value");
            ir_add_operand(op, in_scope->items[number]);
        }
    }
    ir_layout fitted;
    bool fits = ir_layout_fit(op, &fitted);
    for (int i = 0; i < groups->count; i++)
        fits &= fitted.operands.items[i].count == counts[i];
    if (!fits)
        reader_fail(in, "%s has the wrong number of operands or results",
                    ir_op_table[op->code].name);
}

static void bring_into_scope(reader *state, const ir_values *values) {
    VECTOR_EACH (value, *values)
        VECTOR_PUSH(state->scratch, &state->in_scope, *value);
}

static void get_op(cursor *in, ir_block *block, int depth);

static void get_region(cursor *in, ir_block *block, int depth) {
    if (depth > MAX_REGION_DEPTH)
        reader_fail(in, "regions nest more than %d deep", MAX_REGION_DEPTH);
    if (!get_bounded(in, 1, "block count"))
        return;
    int outer_values = in->state->in_scope.count;
    for (int left = get_count(in); left; left--)
        ir_add_argument(block, get_type(in));
    bring_into_scope(in->state, &block->arguments);
    for (int left = get_count(in); left; left--)
        get_op(in, block, depth);
    in->state->in_scope.count = outer_values;
}

// Reads all of an op but its regions, and gives their number. The layout stays off the stack while
// regions nest.
[[gnu::noinline]]
static int get_head(cursor *in, ir_op *op) {
    ir_layout layout;
    ir_layout_read(op->code, &layout);
    for (int left = counts_results(&layout) ? get_count(in) : layout.results.count; left; left--)
        ir_add_result(op, get_type(in));
    get_operands(in, op, &layout, get_attributes(in, op, &layout));
    if (layout.region_count && get_count(in) != layout.region_count)
        reader_fail(in, "%s has the wrong number of regions", ir_op_table[op->code].name);
    return layout.region_count;
}

static void get_op(cursor *in, ir_block *block, int depth) {
    ir_value *no_operand = NULL;
    ir_op *op = ir_append(block, get_opcode(in), &no_operand, 0, NULL);
    op->location = next_location(in->state);
    for (int left = get_head(in, op); left; left--)
        get_region(in, ir_add_region(op), depth + 1);
    bring_into_scope(in->state, &op->results);
}

void get_body(cursor *in, ir_function *function) {
    in->state->in_scope.count = 0;
    bring_into_scope(in->state, &function->body.arguments);
    while (in->at < in->end)
        get_op(in, &function->body, 0);
}
