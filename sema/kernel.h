// Kernels and exports.
#ifndef SEMA_KERNEL_H
#define SEMA_KERNEL_H

#include "sema/expression.h"

// A kernel's parameters, as its instance has them.
typedef struct {
    ir_signature *signature;
    const sema_element *elements[SEMA_MAX_ARGUMENTS]; // as loaded
    VECTOR(const ast_node *) extent_names;
} sema_parameters;

// signature.c. In the kernel's frame, once its compile-time parameters are declared. A parameter
// with an error has a NULL element.
void sema_read_parameters(sema_state *sema, const ast_node *kernel, sema_parameters *parameters);

// header.c. Builds the header, and declares the parameters and extents.
void sema_build_header(sema_state *sema, const ast_node *kernel, const sema_parameters *parameters);

// attribute.c
void sema_read_attributes(sema_state *sema, const ast_node *kernel, ir_hints *hints);

// export.c
// A state that builds into the unit's scratch function. Destroy its `memory` afterwards.
sema_state sema_state_create(sema_unit *unit, diagnostics *report, sema_export *export);
// `declaration` is an export, or a kernel that is exported as it stands. False after an error.
bool sema_build_export(sema_unit *unit, const ast_node *declaration, const sema_choice *choices,
                       int choice_count, diagnostics *report, sema_export *export);

#endif
