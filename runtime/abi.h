/* The data that ctilec, libctile and the simulator exchange: the descriptor of a kernel's launch,
 * and a device's function table. Stubs include it as <ctile/abi.h>; programs need only ctile.h.
 * Stubs initialise these structures by position, so any change needs a new CTILE_ABI_VERSION. */
#ifndef CTILE_ABI_H
#define CTILE_ABI_H

#include "ctile.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CTILE_ABI_VERSION 1

enum { CTILE_MAX_RANK = 8, CTILE_SCRATCH_ALIGNMENT = 256 };

/* X(code, name, scalar_type, DLPack code, bits, C type of an element, C type of a scalar, the
 * member of ctile_value that carries a scalar) */
#define CTILE_TYPES(X)                                                                             \
    X(BOOL, "bool", I1, kDLBool, 8, "bool", "bool", "integer")                                     \
    X(I8, "i8", I8, kDLInt, 8, "int8_t", "int8_t", "integer")                                      \
    X(I16, "i16", I16, kDLInt, 16, "int16_t", "int16_t", "integer")                                \
    X(I32, "i32", I32, kDLInt, 32, "int32_t", "int32_t", "integer")                                \
    X(I64, "i64", I64, kDLInt, 64, "int64_t", "int64_t", "integer")                                \
    X(U8, "u8", I8, kDLUInt, 8, "uint8_t", "uint8_t", "bits")                                      \
    X(U16, "u16", I16, kDLUInt, 16, "uint16_t", "uint16_t", "bits")                                \
    X(U32, "u32", I32, kDLUInt, 32, "uint32_t", "uint32_t", "bits")                                \
    X(U64, "u64", I64, kDLUInt, 64, "uint64_t", "uint64_t", "bits")                                \
    X(F16, "f16", F16, kDLFloat, 16, "void", "float", "f32")                                       \
    X(BF16, "bf16", BF16, kDLBfloat, 16, "void", "float", "f32")                                   \
    X(F32, "f32", F32, kDLFloat, 32, "float", "float", "f32")                                      \
    X(TF32, "tf32", TF32, kDLFloat, 32, "float", "float", "f32")                                   \
    X(F64, "f64", F64, kDLFloat, 64, "double", "double", "f64")                                    \
    X(F8E4M3, "f8e4m3", F8E4M3, kDLFloat8_e4m3fn, 8, "void", "float", "f32")                       \
    X(F8E5M2, "f8e5m2", F8E5M2, kDLFloat8_e5m2, 8, "void", "float", "f32")

#define CTILE_TYPE_CODE(code, name, scalar, dlpack, bits, element, value, member) CTILE_TYPE_##code,
typedef enum { CTILE_TYPES(CTILE_TYPE_CODE) CTILE_TYPE_COUNT } ctile_type;
#undef CTILE_TYPE_CODE

/* ---- The signature ---- */

typedef struct {
    const char *text; /* as the source wrote it */
    int32_t extent;   /* the named extent that stands here bare, or -1 */
} ctile_axis;

typedef struct {
    const char *name;
    const ctile_axis *axes;
    uint8_t type; /* ctile_type; u32 for a packed tensor */
    uint8_t rank; /* 0 for a scalar */
    bool is_writable;
    uint8_t packed_bits, packed_axis; /* 0 bits unless packed */
    bool has_signed_fields;
    uint16_t alias_class; /* an output may be an input of its own class */
    uint16_t strides;     /* the slot of its first stride */
} ctile_parameter;

typedef struct {
    const char *name;
    int64_t limit;
    int32_t parameter, axis; /* where the DLPack form reads it; -1 if the caller passes it */
} ctile_extent;

/* ---- Host programs ----
 * A launch works on an array of 64-bit slots: the parameters, the extents, the strides and the SM
 * count, then an alternative's constants, then what its steps compute. An integer is sign-extended,
 * a bool is 0 or 1, and a float is its bits. */

typedef enum {
    CTILE_STEP_END,
    /* These end the program unless they hold. In a header, `result` is the index of a message; in a
     * variant, of the next variant that is worth trying. */
    CTILE_STEP_TEST,    /* a != 0 */
    CTILE_STEP_TEST_EQ, /* a == b */
    CTILE_STEP_TEST_LT, /* a < b */
    CTILE_STEP_TEST_LE, /* a <= b */
    /* Quick forms of CTILE_STEP_APPLY, for integers. The first three take an i32 or an i64. */
    CTILE_STEP_ADD,
    CTILE_STEP_SUB,
    CTILE_STEP_MUL,
    CTILE_STEP_DIV,
    CTILE_STEP_CEIL_DIV,
    CTILE_STEP_REM,
    CTILE_STEP_MIN,
    CTILE_STEP_MAX,
    CTILE_STEP_AND,
    CTILE_STEP_OR,
    CTILE_STEP_XOR,
    CTILE_STEP_EQ,
    CTILE_STEP_NE,
    CTILE_STEP_LT,
    CTILE_STEP_LE,
    CTILE_STEP_SELECT,  /* c ? a : b */
    CTILE_STEP_BITCAST, /* a's low bits, as a `type` */
    CTILE_STEP_CONVERT, /* a, of `type`, to the scalar_type c */
    CTILE_STEP_APPLY    /* the scalar_op c, on operands of `type` */
} ctile_step_code;

/* When a checked step overflows, it ends the program. */
enum { CTILE_STEP_SIGNED = 1, CTILE_STEP_CHECKED = 2 };

typedef struct {
    uint8_t code, type, flags; /* ctile_step_code, scalar_type */
    uint16_t result, a, b, c;
} ctile_step;

/* ---- Code ---- */

struct ctile_device;

/* A cubin, or bytecode for the simulator. libctile fills the last two members on first use. */
typedef struct {
    const void *bytes;
    size_t size;
    const struct ctile_device *device;
    void *module;
} ctile_image;

typedef struct {
    ctile_image *image; /* NULL if this build was left out */
    const char *symbol;
    void *function; /* libctile fills it on first use */
} ctile_entry;

typedef struct {
    ctile_entry code, checked; /* for the GPU and for the simulator */
    const uint16_t *arguments; /* slots */
    uint16_t argument_count;
    uint16_t grid[3]; /* slots */
} ctile_stage;

typedef struct {
    uint16_t pointer, bytes; /* slots */
} ctile_scratch;

/* Holds when low <= the slot <= high, and the slot has none of the mask's bits. Most of a variant's
 * tests have this form, and a table of them runs several times faster than steps do. */
typedef struct {
    int64_t low, high;
    uint32_t mask, slot;
} ctile_bound;

typedef struct {
    const char *name;
    const ctile_bound *bounds;
    const ctile_step *tests; /* the others; also sizes the scratch */
    const ctile_step *setup; /* the stages' arguments and grids */
    const ctile_scratch *scratch;
    ctile_stage *stages; /* in stream order */
    uint16_t bound_count, scratch_count, stage_count;
    uint16_t dense_bound_count; /* dense tensors meet all the later bounds */
} ctile_variant;

typedef struct {
    const int64_t *constants;
    const ctile_step *header;    /* `requires`, the tensors' shapes and the grid */
    const char *const *messages; /* for the header's tests; NULL for a tuning rule's */
    const uint16_t *shapes;      /* a slot for each stride's axis; a packed one counts values */
    const uint16_t *grid;        /* a slot for each axis of the logical grid */
    const ctile_variant *variants;
    uint16_t constant_count, message_count, grid_rank, variant_count;
} ctile_alternative;

typedef struct {
    int32_t architecture; /* 90 for sm_90 */
    int32_t alternative_count;
    const ctile_alternative *alternatives;
} ctile_target;

typedef struct {
    uint32_t abi_version; /* first in every version */
    const char *name;
    const ctile_parameter *parameters;
    const ctile_extent *extents;
    const ctile_target *targets; /* the simulator runs the first */
    int64_t max_extent, max_blocks;
    uint16_t parameter_count, extent_count, stride_count, target_count, slot_count;
} ctile_kernel;

/* ---- What a stub calls ---- */

typedef union {
    const void *pointer;    /* the dense form */
    const DLTensor *tensor; /* the DLPack form */
    int64_t integer;
    uint64_t bits;
    float f32;
    double f64;
} ctile_value;

/* `values` holds the parameters, then the extents. The DLPack form reads only those extents that
 * no tensor gives. */
CTILE_API ctile_status ctile_run_dense(const ctile_kernel *kernel, ctile_stream stream,
                                       const ctile_value *values);
CTILE_API ctile_status ctile_run_dlpack(const ctile_kernel *kernel, ctile_stream stream,
                                        const ctile_value *values);
/* Gives every tensor's extents, in values and in the order of the strides, as the dense form would
 * find them. It reads no pointer, so that a caller can allocate afterwards. */
CTILE_API ctile_status ctile_measure(const ctile_kernel *kernel, const ctile_value *values,
                                     int64_t *shapes);
/* For descriptors built in memory: unloads the kernel's images, and so ends the use of every kernel
 * that shares them. */
CTILE_API void ctile_unload(const ctile_kernel *kernel);

/* ---- Devices ---- */

/* Memory that a launch may touch. Packed tensors come as words, and scratch as bytes. An output and
 * an input may be the very same region; otherwise a writable one shares no byte with another. */
typedef struct {
    const char *name;
    void *base; /* element [0, 0, ...] */
    int32_t element_bytes, rank;
    bool is_writable, is_scratch;
    int64_t shape[CTILE_MAX_RANK];
    int64_t strides[CTILE_MAX_RANK]; /* in elements; an input's may be zero, and any negative */
} ctile_region;

typedef struct {
    const char *kernel; /* the export's name, which opens every message */
    void *function;
    ctile_stream stream;
    uint32_t grid[3];
    int32_t argument_count, region_count;
    void **arguments;            /* each points at a slot, whose low bytes are the argument */
    const ctile_region *regions; /* only for the simulator */
} ctile_call;

typedef struct {
    int32_t ordinal, architecture, sm_count; /* the simulator's ordinal and architecture are 0 */
} ctile_place;

/* A function that fails returns what ctile_fail_function gave it. Sizes are never zero. */
typedef struct ctile_device {
    const char *name;
    bool is_simulator;
    /* If not NULL, where every stream's work runs, so that a launch need not call `locate`. */
    const ctile_place *only_place;
    /* Where the stream's work runs. A thread with no context gets one on device `ordinal`. */
    ctile_status (*locate)(ctile_stream stream, int ordinal, ctile_place *place);
    /* libctile holds a lock round these three. The bytes outlive the module. */
    ctile_status (*load)(const void *bytes, size_t size, void **module);
    ctile_status (*find)(void *module, const char *symbol, void **function);
    void (*unload)(void *module);
    /* Several threads may launch one function at once. */
    ctile_status (*launch)(const ctile_call *call);
    ctile_status (*allocate)(void **pointer, size_t bytes); /* 256-byte aligned */
    ctile_status (*release)(void *pointer);
    ctile_status (*upload)(void *device, const void *host, size_t bytes);
    ctile_status (*download)(void *host, const void *device, size_t bytes);
    ctile_status (*fill)(ctile_stream stream, void *pointer, int byte, size_t bytes);
    ctile_status (*sync)(ctile_stream stream);
    /* Memory for the stream's next launches, 256-byte aligned, or NULL, which is no error. It is
     * handed back after them if `is_owed` was set. */
    void *(*take_scratch)(ctile_stream stream, int ordinal, size_t bytes, bool *is_owed);
    void (*return_scratch)(ctile_stream stream, void *pointer);
} ctile_device;

/* Sets the calling thread's ctile_last_error, as printf would, and returns `status`. */
typedef ctile_status ctile_fail_function(ctile_status status, const char *format, ...);

/* The one name that libctile-sim.so exports. NULL if it was built for another ABI version. */
CTILE_API const ctile_device *ctile_simulator_open(uint32_t abi_version, ctile_fail_function *fail);

#ifdef __cplusplus
}
#endif

#endif
