// A kernel at the high level: what the front end makes and the passes take.
//
// Parameters, in the order of ir_parameter_index: one per source argument (a pointer or a scalar),
// one per named extent (i32, or i64 if wide), one i64 stride per axis of each tensor (in elements,
// or in words if packed), and the device's SM count (i32).
//
// The body opens with a header, which the host evaluates, so it holds only these three ops and
// scalar arithmetic on parameters. It ends at ctile.grid.
//   ctile.tensor  pointer, extents..., strides... -> tensor   one per tensor, in source order; all
//                 i64; a packed axis's extent counts values
//   ctile.require condition                       `text` is the message for when it is false; one
//                 with no text belongs to a variant, and is one of its tests
//   ctile.grid    counts...                       i64, one per axis of the logical grid
//
// After the header:
//   ctile.block   count -> i64                    this block's index on `axis`
//   ctile.read    tensor, mask, pad, NULL, coordinates...        -> tile
//   ctile.write   tensor, mask, value, NULL, coordinates...
//   ctile.update  tensor, mask, value, expected?, coordinates... -> old values, junk where masked;
//                 a compare-and-swap if `expected` is there
//   ctile.promise condition                       `text`; only the simulator's build checks it
//
// An access says which element each lane touches. The mask, the value and the i64 coordinates (one
// per axis of the tensor) all have the access's shape. The mask is the `andi` of every guard, the
// tensor's own bounds included, each a signed `cmpi`; so a lane that is on is inside. Views leave
// no other trace: the passes recover boxes and strides from the arithmetic. A packed tensor's lanes
// are i8, and a bool tensor's are i8 too.
//
// At this level divi, remi, shli and shri are total, as in support/scalar.h.
#ifndef IR_KERNEL_H
#define IR_KERNEL_H

#include "ir/ir.h"

// The value of a compile-time parameter.
typedef struct {
    const char *name;
    bool is_float, is_unsigned;
    int64_t integer; // a bool is 0 or 1, and a u64 is held as its bits
    double real;
} ir_named_number;

typedef VECTOR(ir_named_number) ir_named_numbers;

enum { IR_MAX_TENSOR_RANK = 8, IR_MAX_GRID_RANK = 8 };
// Of the words that a packed tensor is stored in.
enum { IR_WORD_BITS = 32 };

// The operands of an access.
enum {
    IR_ACCESS_TENSOR,
    IR_ACCESS_MASK,
    IR_ACCESS_VALUE,
    IR_ACCESS_EXPECTED,
    IR_ACCESS_FIRST_AXIS
};

// A parameter as the source declares it.
typedef struct ir_argument {
    const char *name;
    int index; // in the signature
    scalar_type element;
    bool is_unsigned;
    int rank; // 0 for a scalar
    bool is_writable;
    bool has_pieces; // declared with `by`
    // Tensors with one type and one `by` may be the very same tensor. Each holds the index of the
    // first of them; any other tensor holds its own.
    int alias_class;
    bool holds_parts; // scratch that a variant made of an f32 factor: see ir/passes/parts.h
    int packed_bits, packed_axis; // 0 bits unless packed
    struct {
        const char *text; // as written, for messages
        int extent;       // the named extent that stands here bare, or -1
    } axes[IR_MAX_TENSOR_RANK];
} ir_argument;

typedef struct {
    const char *name;
    bool is_wide; // declared i64
} ir_extent;

typedef struct ir_signature {
    VECTOR(ir_argument) arguments;
    VECTOR(ir_extent) extents; // in order of first bare use
} ir_signature;

typedef enum {
    IR_PARAMETER_ARGUMENT,
    IR_PARAMETER_EXTENT,
    IR_PARAMETER_STRIDES, // the first stride of an argument
    IR_PARAMETER_SM_COUNT,
} ir_parameter_kind;

int ir_parameter_index(const ir_signature *signature, ir_parameter_kind kind, int index);
// A function with the signature's parameters and an empty body.
ir_function *ir_kernel_create(ir_context *context, const char *name, const ir_signature *signature);
// The element that memory holds: i32 for a packed tensor, and i8 for bools.
scalar_type ir_storage_element(const ir_argument *tensor);

static inline ir_value *ir_parameter(const ir_function *kernel, ir_parameter_kind kind, int index) {
    return kernel->body.arguments.items[ir_parameter_index(kernel->signature, kind, index)];
}

// These take the result of a ctile.tensor. `words(v)` is a second ctile.tensor, anywhere in the
// body, whose argument is an unpacked i32 copy of the first's, with the same index.
static inline const ir_argument *ir_tensor_argument(const ir_value *tensor) {
    return tensor->op->attributes.tensor;
}

static inline ir_value *ir_tensor_pointer(const ir_value *tensor) {
    return ir_operand(tensor->op, 0);
}

static inline ir_value *ir_tensor_extent(const ir_value *tensor, int axis) {
    return ir_operand(tensor->op, 1 + axis);
}

static inline ir_value *ir_tensor_stride(const ir_value *tensor, int axis) {
    return ir_operand(tensor->op, 1 + ir_tensor_argument(tensor)->rank + axis);
}

static inline bool ir_is_access(const ir_op *op) {
    return op->code == IR_READ || op->code == IR_WRITE || op->code == IR_UPDATE;
}

static inline const ir_argument *ir_accessed_argument(const ir_op *access) {
    return ir_tensor_argument(ir_operand(access, IR_ACCESS_TENSOR));
}

static inline const ir_shape *ir_access_shape(const ir_op *access) {
    return &ir_operand(access, IR_ACCESS_MASK)->type->shape;
}

// True for a writable tensor, and for a const one that a call may also pass as an output.
bool ir_may_be_written(const ir_signature *signature, const ir_argument *tensor);
bool ir_tensors_have_same_extents(const ir_value *x, const ir_value *y);
// The op that ends the header.
ir_op *ir_kernel_grid(const ir_function *kernel);

#endif
