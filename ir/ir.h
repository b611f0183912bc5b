// The IR: SSA values in nested regions. It has two levels. The low level is Tile IR. The high level
// has no tokens, pointers or tiled views, and adds the ops that ir/kernel.h describes.
//
// Operands are in the order of Tile IR's bytecode, and an absent optional operand is NULL:
//   load_ptr   pointers, mask?, pad?, token?       -> tile, token
//   store_ptr  pointers, value, mask?, token?      -> token
//   load_view  view, indices..., token?            -> tile, token
//   store_view value, view, indices..., token?     -> token
//   atomic_rmw pointers, value, mask?, token?      -> old, token
//   atomic_cas pointers, expected, value, mask?, token? -> old, token
//   print      arguments..., token?                -> token (no result at the high level)
//   make_tensor_view  pointer, dynamic sizes..., dynamic strides...
//   for        lower, upper, step, initial values... ; its region takes (counter, values...)
#ifndef IR_IR_H
#define IR_IR_H

#include "ir/type.h"
#include "support/source.h"
#include "support/vector.h"

typedef enum {
#define IR_OP(code, ...) IR_##code,
#include "ir/ops.def"
#undef IR_OP
    IR_OPCODE_COUNT
} ir_opcode;

typedef enum {
    IR_PURE = 0,
    IR_LANEWISE = 1, // pure, and each lane of the result depends on that lane of the operands
    IR_UNIQUE = 2,   // pure, but never merged with an equal op
    IR_READS = 4,
    IR_WRITES = 8,
    IR_EFFECT = 16, // kept even when nothing uses it
    IR_TERMINATOR = 32,
} ir_trait;

enum { IR_MAX_LANEWISE_OPERANDS = 3 };

// A row of ir/ops.def, which explains the notation.
typedef struct {
    const char *name;
    int bytecode; // -1 at the high level
    unsigned traits;
    scalar_op scalar;
    int since;
    const char *types;
    const struct ir_field *fields[5]; // ends with NULL
    const char *syntax;
} ir_op_info;

extern const ir_op_info ir_op_table[IR_OPCODE_COUNT];

// These four enumerations have Tile IR's codes.
typedef enum {
    IR_ROUND_NEAREST_EVEN,
    IR_ROUND_ZERO,
    IR_ROUND_DOWN,
    IR_ROUND_UP,
    IR_ROUND_APPROXIMATE,
    IR_ROUND_FULL,
    IR_ROUND_TO_INTEGER,
    IR_ROUND_NEAREST_AWAY,
} ir_rounding;

typedef enum { IR_WEAK, IR_RELAXED, IR_ACQUIRE, IR_RELEASE, IR_ACQUIRE_RELEASE } ir_ordering;
typedef enum { IR_SCOPE_BLOCK, IR_SCOPE_DEVICE, IR_SCOPE_SYSTEM } ir_scope;

typedef enum {
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_ADD,
    IR_ATOMIC_ADD_FLOAT,
    IR_ATOMIC_MAX,
    IR_ATOMIC_MIN,
    IR_ATOMIC_MAX_UNSIGNED,
    IR_ATOMIC_MIN_UNSIGNED,
    IR_ATOMIC_EXCHANGE,
} ir_atomic;

typedef enum { IR_ASSUME_DIVISIBLE, IR_ASSUME_BOUNDED } ir_assumption;

// Every op's attributes; each op uses a few, and leaves the rest zero. What a pointer here points
// at lives in the context's arena. Equal pure ops are found by comparing these bytes, so the
// structure has no padding.
typedef struct {
    union {
        struct {
            uint64_t bits;        // constant: every lane's value
            const uint64_t *data; // constant: or one value a lane
        };
        struct {
            int64_t low, high; // assume, bounded: INT64_MIN and INT64_MAX when absent
        };
        struct {
            int64_t divisor; // assume, divisible
            int64_t every;   // 0 when absent; along `axis`
        };
        struct {
            int64_t element_count, alignment; // alloca
        };
        const uint64_t *identities;       // reduce, scan: one an operand
        const char *text;                 // assert, print, require, promise
        const struct ir_argument *tensor; // ctile.tensor
        int8_t permutation[IR_MAX_RANK];
        // Until tokens are threaded, sets of tensors that may alias, a bit for each: an access's
        // own, or those in which no two trips of a `for` meet.
        uint64_t alias_sets;
    };
    uint16_t in_bounds;   // view accesses: a bit for each index
    uint8_t axis;         // reduce, scan, cat, assume, ctile.block
    uint8_t rounding;     // ir_rounding
    uint8_t overflow;     // Tile IR's no-wrap promises: bit 0 signed, bit 1 unsigned
    uint8_t predicate;    // cmpi, cmpf: the scalar_op less SCALAR_EQ; assume: ir_assumption
    uint8_t ordering;     // ir_ordering
    uint8_t scope;        // ir_scope, unless the ordering is weak
    uint8_t atomic;       // ir_atomic
    uint8_t latency;      // a hint from 1 to 10; 0 for none
    bool no_tma;          // a hint
    bool is_signed;       // for mmai, of the left operand
    bool right_is_signed; // mmai
    bool is_ordered;      // cmpf: false on NaN
    bool flush_to_zero;
    bool propagate_nan;
    bool saturating;       // ftoi
    bool unsigned_compare; // for
    bool reverse;          // scan
    union {
        bool fast_accumulate; // mmaf
        bool is_global;       // alloca
    };
    bool implicit_pad; // ctile.read: the source gave no .pad
    bool indexed;      // ctile.write: through an index tile, so that stores may meet
    bool may_wrap;     // the source's arithmetic is unsigned, so a header may overflow
    uint8_t unused[1];
} ir_attributes;

typedef struct ir_location {
    const char *file;
    int line, column;
    source_span span;                 // empty when read from bytecode
    const struct ir_location *caller; // the helper call that this was inlined at
} ir_location;

typedef struct ir_op ir_op;
typedef struct ir_block ir_block;
typedef struct ir_function ir_function;

typedef struct ir_value {
    const ir_type *type;
    ir_op *op;       // NULL for a block's argument
    ir_block *block; // where it is defined
    int index;       // among the op's results or the block's arguments
    int id;          // dense within the function, for side tables
} ir_value;

typedef VECTOR(ir_value *) ir_values;

struct ir_op {
    ir_opcode code;
    int id; // dense within the function, and increasing along a block
    ir_op *previous, *next;
    ir_block *block;
    ir_values operands, results;
    ir_block *regions[2]; // one block each; `if` has two, and the second may be empty
    const ir_location *location;
    ir_attributes attributes;
};

struct ir_block {
    ir_function *function;
    ir_op *owner; // NULL for a function's body
    ir_values arguments;
    ir_op *first, *last;
};

// Zero leaves a choice to the compiler.
typedef struct {
    int occupancy, ctas, worker_warps; // these three reach the bytecode
    int swizzle, latency;
    unsigned reversed_axes; // a bit for each axis of the grid
    bool persistent, fast_math, no_tma;
} ir_hints;

struct ir_function {
    ir_context *context;
    arena *memory; // holds its ops, and is a child of the context's
    const char *name;
    const ir_location *location;
    const struct ir_signature *signature; // of a kernel at the high level
    ir_hints hints;
    ir_block body; // its arguments are the parameters
    int value_count, op_count;
    arena *scratch; // holds the two below, and whatever else only helps to build the function
    struct {
        ir_op **slots; // kept when the capacity is zeroed to empty it
        int count, capacity;
    } pure_ops;             // the builder's, to merge equal ops
    struct facts *analysis; // the index analysis's cache
};

ir_function *ir_function_create(ir_context *context, const char *name);
void ir_function_destroy(ir_function *function);
// Frees the scratch of a function that will be kept for long. It can still be changed and analysed.
void ir_function_shrink(ir_function *function);

// Appends exactly this op, with no results or regions yet. ir/build.h also folds.
ir_op *ir_append(ir_block *block, ir_opcode code, ir_value *const *operands, int operand_count,
                 const ir_attributes *attributes);
void ir_add_operand(ir_op *op, ir_value *operand);
ir_value *ir_add_result(ir_op *op, const ir_type *type);
ir_block *ir_add_region(ir_op *op);
ir_value *ir_add_argument(ir_block *block, const ir_type *type);
void ir_remove(ir_op *op);

ir_op *ir_next_across_regions(const ir_block *root, const ir_op *op);

// The op after `op` in source order, entering regions, or NULL at the end of `root`.
static inline ir_op *ir_next_nested(const ir_block *root, const ir_op *op) {
    return op->next && !op->regions[0] ? op->next : ir_next_across_regions(root, op);
}

#define IR_EACH_OP(op, block) for (ir_op *op = (block)->first; op; op = op->next)
#define IR_EACH_NESTED_OP(op, root)                                                                \
    for (ir_op *op = (root)->first; op; op = ir_next_nested(root, op))

static inline ir_value *ir_operand(const ir_op *op, int index) {
    return op->operands.items[index];
}

static inline ir_value *ir_result(const ir_op *op) {
    return op->results.items[0];
}

static inline bool ir_has_trait(const ir_op *op, unsigned traits) {
    return ir_op_table[op->code].traits & traits;
}

// The op that defines `value` if it has this code, else NULL.
static inline ir_op *ir_defined_by(const ir_value *value, ir_opcode code) {
    return value->op && value->op->code == code ? value->op : NULL;
}

static inline int64_t ir_tile_bytes(const ir_value *tile) {
    return ir_shape_lanes(&tile->type->shape) * scalar_bytes(tile->type->element);
}

static inline ir_block *ir_parent_block(const ir_block *block) {
    return block->owner ? block->owner->block : NULL;
}

static inline bool ir_is_terminated(const ir_block *block) {
    return block->last && ir_has_trait(block->last, IR_TERMINATOR);
}

// True when `inner` is `outer` or lies within it.
bool ir_block_contains(const ir_block *outer, const ir_block *inner);
// True when an op with this code is somewhere within `block`.
bool ir_block_has(const ir_block *block, ir_opcode code);
// A `for` has its start, end and step before the initial values of what it carries.
enum { IR_FOR_BOUNDS = 3 };

static inline int ir_first_carried(const ir_op *loop) {
    return loop->code == IR_FOR ? IR_FOR_BOUNDS : 0;
}

static inline bool ir_is_product(const ir_op *op) {
    return op->code == IR_MMAF || op->code == IR_MMAI;
}

static inline bool ir_has_product(const ir_block *block) {
    return ir_block_has(block, IR_MMAF) || ir_block_has(block, IR_MMAI);
}

// The op that a yield, break or continue hands its operands to; NULL for a return.
ir_op *ir_terminator_target(const ir_op *terminator);
// What an arithmetic op computes, given its attributes, or SCALAR_NONE.
scalar_op ir_scalar_op(const ir_op *op);
// The one op of a reduction, such as a sum, whose order does not matter; else NULL.
const ir_op *ir_combiner(const ir_op *reduce);

// True for a constant whose lanes are all equal. `bits` may be NULL.
static inline bool ir_is_constant(const ir_value *value, uint64_t *bits) {
    const ir_op *op = ir_defined_by(value, IR_CONSTANT);
    if (!op || op->attributes.data)
        return false;
    if (bits)
        *bits = op->attributes.bits;
    return true;
}

// The same for an integer constant, read as signed; a true bool is 1.
bool ir_is_integer(const ir_value *value, int64_t *number);
bool ir_equals(const ir_value *value, int64_t number);

#endif
