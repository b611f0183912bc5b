// The C text that a stub's header and source share.
#ifndef CODEGEN_STUB_TEXT_H
#define CODEGEN_STUB_TEXT_H

#include "codegen/stub.h"

// A string literal of any bytes, broken into lines.
void stub_print_literal(FILE *out, const void *bytes, size_t size);
void stub_print_integer(FILE *out, int64_t number);
// A launch function's declarator. In a definition, value i is named `ctile_<i>`; in a declaration,
// names are comments, where no keyword or macro can reach them.
void stub_print_declarator(FILE *out, const ctile_kernel *kernel, bool is_dlpack,
                           bool is_definition);
// The member of ctile_value that carries value `index`, or NULL if this form does not pass it.
const char *stub_value_member(const ctile_kernel *kernel, int index, bool is_dlpack);

#define STUB_OPEN_LINKAGE "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
#define STUB_CLOSE_LINKAGE "\n#ifdef __cplusplus\n}\n#endif\n"

#endif
