// The op table, the attributes that it names, and the reading of its type notation.
#include "ir/layout.h"

#define AT(member) .offset = offsetof(ir_attributes, member)
#define BIT(choice) (1U << (choice))
#define FLAG(member, text) {IR_FIELD_FLAG, AT(member), .name = (text)}
#define CHOICE(member, list, mask) IR_FIELD_CHOICE, AT(member), .words = (list), .allowed = (mask)
#define ANY(member, list) CHOICE(member, list, BIT(COUNT_OF(list)) - 1)
#define ROUNDING(mask, mode)                                                                       \
    {CHOICE(rounding, roundings, mask), .name = "rounding", .usual = (mode)}
#define DIRECTED (BIT(IR_ROUND_ZERO) | BIT(IR_ROUND_DOWN) | BIT(IR_ROUND_UP))
#define IEEE (DIRECTED | BIT(IR_ROUND_NEAREST_EVEN))
#define INEXACT (BIT(IR_ROUND_APPROXIMATE) | BIT(IR_ROUND_FULL))
#define UNFENCED (BIT(IR_WEAK) | BIT(IR_RELAXED))

static const char *const roundings[] = {"nearest_even",        "zero",        "negative_inf",
                                        "positive_inf",        "approx",      "full",
                                        "nearest_int_to_zero", "nearest_away"};
static const char *const overflows[] = {"none", "no_signed_wrap", "no_unsigned_wrap", "no_wrap"};
static const char *const predicates[] = {"equal",        "not_equal",
                                         "less_than",    "less_than_or_equal",
                                         "greater_than", "greater_than_or_equal"};
static const char *const orderings[] = {"weak", "relaxed", "acquire", "release", "acq_rel"};
static const char *const scopes[] = {"tl_blk", "device", "sys"};
static const char *const atomics[] = {"and", "or",  "xor",  "add",  "addf",
                                      "max", "min", "umax", "umin", "xchg"};
static const char *const combinations[] = {"add", "min", "max", "and", "or", "xor", "umin", "umax"};
static const char *const signs[] = {"unsigned", "signed"};
static const char *const nan_rules[] = {"unordered", "ordered"};
static const char *const truths[] = {"false", "true"};

static const ir_field flush = FLAG(flush_to_zero, "flush_to_zero");
static const ir_field propagate_nan = FLAG(propagate_nan, "propagate_nan");
static const ir_field saturating = {IR_FIELD_FLAG, AT(saturating), "saturating", .since = 4};
static const ir_field unsigned_compare = FLAG(unsigned_compare, "unsigned");
static const ir_field fast_accumulate = FLAG(fast_accumulate, "fast_acc");
static const ir_field global = FLAG(is_global, "global");
static const ir_field implicit_pad = FLAG(implicit_pad, "implicit");
static const ir_field indexed = FLAG(indexed, "indexed");

static const ir_field rounding = ROUNDING(IEEE, IR_ROUND_NEAREST_EVEN);
static const ir_field divf_rounding = ROUNDING(IEEE | INEXACT, IR_ROUND_NEAREST_EVEN);
static const ir_field sqrt_rounding =
    ROUNDING(IEEE | BIT(IR_ROUND_APPROXIMATE), IR_ROUND_NEAREST_EVEN);
static const ir_field ftof_rounding =
    ROUNDING(IEEE | BIT(IR_ROUND_NEAREST_AWAY), IR_ROUND_NEAREST_EVEN);
static const ir_field divi_rounding = ROUNDING(DIRECTED, IR_ROUND_ZERO);
static const ir_field precision = ROUNDING(INEXACT, IR_ROUND_FULL);
static const ir_field truncation = ROUNDING(BIT(IR_ROUND_TO_INTEGER), IR_ROUND_TO_INTEGER);

static const ir_field overflow = {ANY(overflow, overflows), .name = "overflow"};
static const ir_field predicate = {ANY(predicate, predicates)};
static const ir_field sign = {ANY(is_signed, signs)};
static const ir_field right_sign = {ANY(right_is_signed, signs)};
static const ir_field ordered = {ANY(is_ordered, nan_rules)};
static const ir_field reverse = {ANY(reverse, truths)};
static const ir_field atomic = {ANY(atomic, atomics)};
static const ir_field combination = {
    ANY(atomic, combinations),
    .name = "attributes {reduction = #cuda_tile.multimem_reduction_kind"};
static const ir_field load_ordering = {CHOICE(ordering, orderings, UNFENCED | BIT(IR_ACQUIRE))};
static const ir_field store_ordering = {CHOICE(ordering, orderings, UNFENCED | BIT(IR_RELEASE))};
static const ir_field atomic_ordering = {
    CHOICE(ordering, orderings, BIT(COUNT_OF(orderings)) - 1 - BIT(IR_WEAK))};
static const ir_field scope = {ANY(scope, scopes)};
static const ir_field strong_scope = {IR_FIELD_SCOPE, AT(scope), .words = scopes,
                                      .allowed = BIT(COUNT_OF(scopes)) - 1};

static const ir_field axis = {IR_FIELD_AXIS, AT(axis)};
static const ir_field element_count = {IR_FIELD_NUMBER, AT(element_count)};
static const ir_field alignment = {IR_FIELD_NUMBER, AT(alignment)};
static const ir_field hints = {.kind = IR_FIELD_HINTS};
static const ir_field in_bounds = {IR_FIELD_IN_BOUNDS, .since = 4};
static const ir_field atomic_in_bounds = {IR_FIELD_IN_BOUNDS, .since = 5};
static const ir_field text = {.kind = IR_FIELD_TEXT};
static const ir_field assumption = {.kind = IR_FIELD_ASSUMPTION};
static const ir_field constant = {.kind = IR_FIELD_CONSTANT};
static const ir_field permutation = {.kind = IR_FIELD_PERMUTATION};
static const ir_field identities = {.kind = IR_FIELD_IDENTITIES};
static const ir_field tensor = {.kind = IR_FIELD_TENSOR};

const ir_op_info ir_op_table[IR_OPCODE_COUNT] = {
#define IR_OP(code, ...) {.name = __VA_ARGS__},
#include "ir/ops.def"
#undef IR_OP
};

bool ir_field_is_present(const ir_field *field, const ir_attributes *attributes) {
    switch (field->kind) {
    case IR_FIELD_FLAG: return ir_field_byte(field, attributes);
    case IR_FIELD_SCOPE: return attributes->ordering != IR_WEAK;
    case IR_FIELD_HINTS: return attributes->latency || attributes->no_tma;
    default: return true;
    }
}

static const char *read_groups(const char *types, ir_groups *groups) {
    groups->count = groups->optional_count = groups->variadic_count = 0;
    while (*types && *types != '>' && *types != '{') {
        ir_group group = {*types, .is_optional = types[1] == '?', .is_variadic = types[1] == '*'};
        types += 1 + group.is_optional + group.is_variadic;
        groups->items[groups->count++] = group;
        groups->optional_count += group.is_optional;
        groups->variadic_count += group.is_variadic;
    }
    return types;
}

void ir_layout_read(ir_opcode code, ir_layout *layout) {
    read_groups(read_groups(ir_op_table[code].types, &layout->operands) + 1, &layout->results);
    layout->region_count = ir_region_count(code);
}

int ir_region_count(ir_opcode code) {
    int count = 0;
    for (const char *at = ir_op_table[code].types; *at; at++)
        count += *at == '{';
    return count;
}

// `sizes` is the length of the first of two variadic groups.
static bool fit_groups(ir_groups *groups, const ir_values *values, int sizes) {
    int spare = values->count - (groups->count - groups->variadic_count);
    int variadics = groups->variadic_count, position = 0;
    for (ir_group *group = groups->items; group < groups->items + groups->count; group++) {
        int length = 1;
        if (group->is_variadic) {
            length = --variadics ? sizes : spare;
            spare -= length;
        }
        if (length < 0 || length > values->count - position)
            return false;
        group->values = length ? values->items + position : NULL;
        group->count = length && group->is_optional && !*group->values ? 0 : length;
        position += length;
    }
    return position == values->count;
}

bool ir_layout_fit(const ir_op *op, ir_layout *layout) {
    ir_layout_read(op->code, layout);
    int sizes = op->operands.count / 2;
    if (op->code == IR_MAKE_TENSOR_VIEW && op->results.count) {
        const ir_shape *shape = &ir_result(op)->type->shape;
        sizes = ir_dynamic_count(shape->sizes, shape->rank);
    }
    bool results_fit = fit_groups(&layout->results, &op->results, 0) ||
                       (layout->results.optional_count && !op->results.count);
    return fit_groups(&layout->operands, &op->operands, sizes) && results_fit;
}

const ir_group *ir_layout_indices(const ir_layout *layout) {
    const ir_group *group = layout->operands.items;
    while (!group->is_variadic)
        group++;
    return group;
}

int ir_dynamic_count(const int64_t *numbers, int count) {
    int dynamic = 0;
    for (int i = 0; i < count; i++)
        dynamic += numbers[i] == IR_DYNAMIC;
    return dynamic;
}

int ir_encoded_shift(const ir_type *type) {
    return type->element == SCALAR_TF32 ? scalar_small_format(SCALAR_TF32).unused_low_bits : 0;
}

int ir_encoded_bits(const ir_type *type) {
    if (type->foreign == IR_FOREIGN_I4 || type->foreign == IR_FOREIGN_F4E2M1)
        return 4;
    return scalar_bits(type->element) - ir_encoded_shift(type);
}
