// Refuses a kernel in which the zeros that a load gives outside its view would pass for data.
#ifndef IR_CHECKS_PADDING_H
#define IR_CHECKS_PADDING_H

#include "ir/kernel.h"
#include "support/diagnostics.h"

// False after reporting an error.
bool ir_check_padding(const ir_function *kernel, diagnostics *report);

#endif
