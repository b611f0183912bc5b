// Lane-by-lane math. Tile IR has no erf, round or signed mulhi, so those are spelt out.
#include "sema/builtin.h"

// An integer becomes an f32.
static sema_value real_operand(sema_state *sema, sema_value value) {
    value = sema_promote(sema, value);
    if (!value.kind || sema_is_float(value.element))
        return value;
    return value.is_literal ? sema_real_literal(sema, sema_real_value(value), value.span)
                            : sema_cast(sema, value, &sema_f32);
}

static sema_value build_function(sema_state *sema, const sema_call *call) {
    sema_value x = real_operand(sema, call->arguments[0]);
    return x.kind ? sema_apply(sema, call->builtin->code, x, NULL, call->span) : x;
}

static sema_value build_real_pair(sema_state *sema, const sema_call *call) {
    sema_value x = real_operand(sema, call->arguments[0]),
               y = real_operand(sema, call->arguments[1]);
    return sema_binary(sema, call->builtin->code, call->builtin->name, x, y, call->span);
}

static sema_value build_integer_pair(sema_state *sema, const sema_call *call) {
    return sema_binary(sema, call->builtin->code, call->builtin->name, call->arguments[0],
                       call->arguments[1], call->span);
}

static sema_value build_abs(sema_state *sema, const sema_call *call) {
    sema_value x = sema_promote(sema, call->arguments[0]);
    return !x.kind || x.element->is_unsigned ? x
                                             : sema_apply(sema, SCALAR_ABS, x, NULL, call->span);
}

static sema_value build_floormod(sema_state *sema, const sema_call *call) {
    sema_value x = call->arguments[0], y = call->arguments[1];
    sema_value quotient = sema_binary(sema, SCALAR_FLOOR_DIV, "floormod", x, y, call->span);
    if (!quotient.kind || !sema_unify(sema, &x, &y, SCALAR_FLOOR_DIV, call->span))
        return SEMA_FAILED;
    sema_value multiple = sema_apply(sema, SCALAR_MUL, quotient, &y, call->span);
    return sema_apply(sema, SCALAR_SUB, x, &multiple, call->span);
}

// Read as unsigned, a negative factor is too large by 2^width, which adds the other to the result.
static sema_value build_mulhi(sema_state *sema, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    sema_value pair[] = {call->arguments[0], call->arguments[1]};
    if (!sema_binary(sema, SCALAR_MULHI, "mulhi", pair[0], pair[1], call->span).kind ||
        !sema_unify(sema, &pair[0], &pair[1], SCALAR_MULHI, call->span))
        return SEMA_FAILED;
    const sema_element *element = pair[0].element;
    ir_value *high = ir_apply(builder, SCALAR_MULHI, false, pair[0].ir, pair[1].ir);
    for (int i = 0; i < 2 && !element->is_unsigned; i++) {
        ir_value *sign =
            ir_binary_with(builder, SCALAR_SHR, pair[i].ir, scalar_bits(element->scalar) - 1);
        high =
            ir_binary(builder, SCALAR_SUB, high, ir_binary(builder, SCALAR_AND, sign, pair[!i].ir));
    }
    return sema_result(call, element, high);
}

static sema_value build_isnan(sema_state *sema, const sema_call *call) {
    sema_value x = call->arguments[0];
    if (x.element->is_storage_only)
        x = sema_cast(sema, x, &sema_f32);
    return sema_apply(sema, SCALAR_NE, x, &x, call->span);
}

static sema_value build_fma(sema_state *sema, const sema_call *call) {
    sema_value terms[3];
    for (int i = 0; i < 3; i++)
        terms[i] = real_operand(sema, call->arguments[i]);
    // Literals wait for the type that the other terms agree on.
    sema_value widest = terms[0];
    ir_shape shape = {0};
    for (int i = 0; i < 3; i++) {
        sema_value term = terms[i];
        if (!sema_unify(sema, &widest, &term, SCALAR_MUL, call->span) ||
            !sema_join_shape(sema, &shape, term, call->span))
            return SEMA_FAILED;
    }
    ir_value *operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] =
            ir_broadcast(&sema->builder, sema_cast(sema, terms[i], widest.element).ir, &shape);
    return sema_result(call, widest.element,
                       ir_build(&sema->builder, IR_FMA, operands[0]->type, operands, 3, NULL));
}

static ir_value *with_real(ir_builder *builder, scalar_op operation, ir_value *x, double y) {
    return ir_binary(builder, operation, x, ir_float(builder, x->type->element, y));
}

// Halves go away from zero, as in C. A zero keeps its sign.
static ir_value *round_lanes(ir_builder *builder, ir_value *x) {
    ir_value *size = ir_binary(builder, SCALAR_ABS, x, NULL);
    ir_value *whole = ir_binary(builder, SCALAR_FLOOR, size, NULL);
    ir_value *goes_away =
        with_real(builder, SCALAR_GE, ir_binary(builder, SCALAR_SUB, size, whole), 0.5);
    ir_value *goes_up =
        ir_binary(builder, SCALAR_XOR, goes_away, with_real(builder, SCALAR_LT, x, 0));
    return ir_select(builder, goes_up, ir_binary(builder, SCALAR_CEIL, x, NULL),
                     ir_binary(builder, SCALAR_FLOOR, x, NULL));
}

// Interpolants at Chebyshev nodes, highest power first.
typedef struct {
    double saturation; // erf rounds to 1 from here on
    int near_count, far_count;
    double near[12]; // erf(x) / x, in x^2, for |x| < 1
    double far[16];  // erfc(x) * exp(x^2), in (x - 2) / (x + 2), from there to the saturation
} erf_fit;

static const erf_fit erf_f32 = {4,
                                7,
                                7,
                                {7.87587506e-05, -0.000801686429, 0.00518908742, -0.026854212,
                                 0.112835947, -0.376126267, 1.12837917},
                                {-0.000837975439, 0.00681114013, 0.00373237176, -0.0789683061,
                                 0.241658202, -0.42718599, 0.255395676}};

static const erf_fit erf_f64 = {
    6,
    12,
    16,
    {-7.7958988270021425e-10, 1.3720064546777686e-08, -1.6208483801871705e-07,
     1.6447424703317362e-06, -1.4924736907419661e-05, 0.00012055294904839707,
     -0.00085483259753896918, 0.0052239776071164225, -0.02686617064323777, 0.11283791670945006,
     -0.37612638903183543, 1.1283791670955126},
    {-2.2281295763723535e-07, 4.1463021832684878e-06, 1.8594273874294019e-06,
     -1.4166339069117108e-05, -2.7640727821912852e-05, 2.7560352756678313e-05,
     0.00017436477257256738, 4.3552653598178827e-05, -0.00098197711147407149,
     -0.00084714312294153333, 0.0069974617392005748, 0.0037328924016564484, -0.078978581015712687,
     0.24165819424248763, -0.42718584741395849, 0.25539567631050569}};

static ir_value *polynomial(ir_builder *builder, ir_value *x, const double *terms, int count) {
    ir_value *total = ir_float(builder, x->type->element, terms[0]);
    for (int i = 1; i < count; i++)
        total = with_real(builder, SCALAR_ADD, ir_binary(builder, SCALAR_MUL, total, x), terms[i]);
    return total;
}

static ir_value *erf_lanes(ir_builder *builder, ir_value *x) {
    const erf_fit *fit = x->type->element == SCALAR_F64 ? &erf_f64 : &erf_f32;
    ir_value *size =
        with_real(builder, SCALAR_MIN, ir_binary(builder, SCALAR_ABS, x, NULL), fit->saturation);
    ir_value *square = ir_binary(builder, SCALAR_MUL, size, size);
    ir_value *near =
        ir_binary(builder, SCALAR_MUL, x, polynomial(builder, square, fit->near, fit->near_count));
    ir_value *ratio = ir_binary(builder, SCALAR_DIV, with_real(builder, SCALAR_SUB, size, 2),
                                with_real(builder, SCALAR_ADD, size, 2));
    ir_value *decay =
        ir_binary(builder, SCALAR_EXP, ir_binary(builder, SCALAR_NEG, square, NULL), NULL);
    ir_value *rest =
        ir_binary(builder, SCALAR_MUL, decay, polynomial(builder, ratio, fit->far, fit->far_count));
    ir_value *below = with_real(builder, SCALAR_SUB, rest, 1);
    // NaN fails both tests, and `near` keeps it.
    return ir_select(builder, with_real(builder, SCALAR_GE, x, 1),
                     ir_binary(builder, SCALAR_NEG, below, NULL),
                     ir_select(builder, with_real(builder, SCALAR_LE, x, -1), below, near));
}

static sema_value build_expansion(sema_state *sema, const sema_call *call) {
    ir_builder *builder = &sema->builder;
    sema_value x = sema_settle(sema, real_operand(sema, call->arguments[0]));
    if (!x.kind)
        return x;
    ir_value *wide =
        ir_convert(builder, x.ir, x.element == &sema_f64 ? SCALAR_F64 : SCALAR_F32, true);
    wide = (call->builtin->code ? erf_lanes : round_lanes)(builder, wide);
    return sema_result(call, x.element, ir_convert(builder, wide, x.element->scalar, true));
}

#define FUNCTION(name, code) {name, "n", "x", NULL, build_function, code, 0}

const sema_builtin sema_math_builtins[] = {
    {"cdiv", "nn", "a, b", NULL, build_integer_pair, SCALAR_CEIL_DIV, 0},
    {"floordiv", "nn", "a, b", NULL, build_integer_pair, SCALAR_FLOOR_DIV, 0},
    {"floormod", "nn", "a, b", NULL, build_floormod, 0, 0},
    {"mulhi", "nn", "a, b", NULL, build_mulhi, 0, 0},
    {"abs", "n", "x", NULL, build_abs, 0, 0},
    {"isnan", "n", "x", NULL, build_isnan, 0, 0},
    {"fma", "nnn", "a, b, c", NULL, build_fma, 0, 0},
    {"pow", "nn", "x, y", NULL, build_real_pair, SCALAR_POW, 0},
    {"atan2", "nn", "y, x", NULL, build_real_pair, SCALAR_ATAN2, 0},
    {"erf", "n", "x", NULL, build_expansion, true, 0},
    {"round", "n", "x", NULL, build_expansion, false, 0},
    FUNCTION("sqrt", SCALAR_SQRT),
    FUNCTION("rsqrt", SCALAR_RSQRT),
    FUNCTION("exp", SCALAR_EXP),
    FUNCTION("exp2", SCALAR_EXP2),
    FUNCTION("log", SCALAR_LOG),
    FUNCTION("log2", SCALAR_LOG2),
    FUNCTION("sin", SCALAR_SIN),
    FUNCTION("cos", SCALAR_COS),
    FUNCTION("tan", SCALAR_TAN),
    FUNCTION("sinh", SCALAR_SINH),
    FUNCTION("cosh", SCALAR_COSH),
    FUNCTION("tanh", SCALAR_TANH),
    FUNCTION("floor", SCALAR_FLOOR),
    FUNCTION("ceil", SCALAR_CEIL),
    {0},
};
