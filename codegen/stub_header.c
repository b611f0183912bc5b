// Prints a stub's header: each export's signature, constants and two launch functions.
#include <inttypes.h>

#include "codegen/stub_text.h"
#include "runtime/types.h"
#include "support/map.h"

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

// False if the name is already in use.
static bool claim(arena *memory, map *names, const char *name) {
    void **slot = map_slot(memory, names, name, strlen(name));
    bool is_free = !*slot;
    *slot = names;
    return is_free;
}

// The C library's type names, and libctile's own names.
static bool is_reserved(const char *name) {
    size_t length = strlen(name);
    return strncasecmp(name, "ctile_", 6) == 0 || strcmp(name + length - 2, "_t") == 0;
}

static void print_constants(FILE *out, const stub_export *export, arena *memory, map *names) {
    VECTOR_EACH (constant, export->constants) {
        const char *name = arena_format(memory, "%s_%s", export->kernel->name, constant->name);
        if (is_reserved(name) || !claim(memory, names, name)) {
            fprintf(out, "/* %s is not defined, since the name is taken. */\n", name);
            continue;
        }
        fprintf(out, "#define %s ", name);
        if (constant->is_float)
            print_real(out, constant->real);
        else if (constant->is_unsigned && constant->integer < 0)
            fprintf(out, "%" PRIu64 "U", (uint64_t)constant->integer);
        else
            stub_print_integer(out, constant->integer);
        fputc('\n', out);
    }
}

void stub_print_header(FILE *out, const stub_export *exports, int count) {
    arena *memory = arena_create(NULL);
    map names = {0};
    for (int i = 0; i < count; i++) {
        claim(memory, &names, arena_format(memory, "%s_launch", exports[i].kernel->name));
        claim(memory, &names, arena_format(memory, "%s_launch_dl", exports[i].kernel->name));
    }
    // Two stubs in one program cannot share an export, whatever their files are called.
    const char *guard = count ? exports[0].kernel->name : "";
    fprintf(out, STUB_MARK "#ifndef CTILE_STUB_%s\n#define CTILE_STUB_%s\n\n", guard, guard);
    fputs("#include <ctile.h>\n\n" STUB_OPEN_LINKAGE, out);
    for (int i = 0; i < count; i++) {
        print_signature(out, exports[i].kernel);
        print_constants(out, &exports[i], memory, &names);
        for (int is_dlpack = 0; is_dlpack < 2; is_dlpack++) {
            stub_print_declarator(out, exports[i].kernel, is_dlpack, false);
            fputs(";\n", out);
        }
    }
    fputs(STUB_CLOSE_LINKAGE "\n#endif\n", out);
    arena_destroy(memory);
}
