// Prints a stub's header: each export's signature, constants and two launch functions.
#include <inttypes.h>

#include "codegen/stub_text.h"
#include "runtime/types.h"

// Keeps source text on one line, and from closing or opening a comment.
static void print_in_comment(FILE *out, const char *text) {
    for (; *text; text++) {
        fputc(*text >= ' ' && *text <= '~' ? *text : ' ', out);
        if (strchr("*/?", text[0]) && text[1] && strchr("*/?", text[1]))
            fputc(' ', out);
    }
}

static void print_parameter(FILE *out, const ctile_parameter *parameter) {
    if (parameter->rank && !parameter->is_writable)
        fputs("const ", out);
    if (parameter->packed_bits)
        fprintf(out, "%c%d", parameter->has_signed_fields ? 'i' : 'u', parameter->packed_bits);
    else
        fputs(ctile_types[parameter->type].name, out);
    fprintf(out, " %s", parameter->name);
    for (int axis = 0; axis < parameter->rank; axis++) {
        fputs(axis ? ", " : "[", out);
        print_in_comment(out, parameter->axes[axis].text);
    }
    if (parameter->rank)
        fputc(']', out);
    if (parameter->packed_bits)
        fprintf(out, " packed(%d)", parameter->packed_axis);
}

static void print_signature(FILE *out, const ctile_kernel *kernel) {
    fprintf(out, "\n/* %s(", kernel->name);
    for (int i = 0; i < kernel->parameter_count; i++) {
        fputs(i ? ", " : "", out);
        print_parameter(out, &kernel->parameters[i]);
    }
    fputs(") */\n", out);
}

static void print_real(FILE *out, double number) {
    if (isnan(number))
        fputs("(0.0 / 0.0)", out);
    else if (isinf(number))
        fprintf(out, "(%.1f / 0.0)", number < 0 ? -1.0 : 1.0);
    else
        fprintf(out, number == trunc(number) && fabs(number) < 1e17 ? "(%.1f)" : "(%.17g)", number);
}

static void print_definition(FILE *out, const stub_macro *macro) {
    const ir_named_number *constant = macro->constant;
    fprintf(out, "#define %s ", macro->name);
    if (constant->is_float)
        print_real(out, constant->real);
    else if (constant->is_unsigned && constant->integer < 0)
        fprintf(out, "%" PRIu64 "U", (uint64_t)constant->integer);
    else
        stub_print_integer(out, constant->integer);
    fputc('\n', out);
}

static void print_macro(FILE *out, const stub_macro *macro) {
    if (macro->is_taken) {
        fprintf(out, "/* %s is not defined, since the name is taken. */\n", macro->name);
    } else if (macro->name[0] == '_') {
        // Each C library has its own macros of this form.
        fprintf(out, "#ifndef %s\n", macro->name);
        print_definition(out, macro);
        fputs("#endif\n", out);
    } else {
        print_definition(out, macro);
    }
}

// With its folder on the include path, the header hides any other of its name. It is then entered a
// second time, so this comes before the guard. The pragma keeps -pedantic quiet.
static void print_include(FILE *out, const char *header_name) {
    if (strcmp(header_name, "ctile.h") == 0)
        fputs("#pragma GCC system_header\n#include_next <ctile.h>\n", out);
    else
        fputs("#include <ctile.h>\n", out);
    fputs("#ifndef CTILE_API\n"
          "#error \"this header hides a system header of its name; rename it with ctilec -o\"\n"
          "#endif\n",
          out);
}

void stub_print_header(FILE *out, const stub_contents *stub) {
    fputs(STUB_MARK, out);
    print_include(out, stub->header_name);
    // Two stubs in one program cannot share an export, whatever their files are called.
    const char *guard = stub->exports.items[0].kernel->name;
    fprintf(out, "\n#ifndef CTILE_STUB_%s\n#define CTILE_STUB_%s\n\n" STUB_OPEN_LINKAGE, guard,
            guard);
    VECTOR_EACH (export, stub->exports) {
        print_signature(out, export->kernel);
        VECTOR_EACH (macro, export->macros)
            print_macro(out, macro);
        for (int is_dlpack = 0; is_dlpack < 2; is_dlpack++) {
            stub_print_declarator(out, export->kernel, is_dlpack, false);
            fputs(";\n", out);
        }
    }
    fputs(STUB_CLOSE_LINKAGE "\n#endif\n", out);
}
