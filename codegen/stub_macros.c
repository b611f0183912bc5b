// Names the macro for each of an export's constants, and finds the names that are taken.
#include <regex.h>
#include <stdlib.h>

#include "codegen/stub.h"
#include "support/map.h"

// What EXPORT_CONSTANT can spell of the keywords of C and C++, and of what ctile.h brings in. Sema
// keeps exports off libctile's own prefix.
static const char reserved_names[] =
    "_t$|^("
    "(const|dynamic|reinterpret|static)_cast|co_(await|return|yield)|(and|not|or|xor)_eq|"
    "(static|_Static|contract)_assert|(thread|_Thread)_local|typeof_unqual|"
    "U?INT([0-9]+|_LEAST[0-9]+|_FAST[0-9]+|MAX|PTR)_(MIN|MAX|WIDTH|C)|"
    "(PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_(MIN|MAX|WIDTH)|SIZE_(MAX|WIDTH)|"
    "DLPACK_(DLL|DLPACK_H_|EXTERN_C|FLAG_.*|.*_VERSION)|kDLFloat[0-9]+_e[0-9].*"
    ")$";

// False if the name is already in use.
static bool claim(arena *memory, map *names, const char *name) {
    void **slot = map_slot(memory, names, name, strlen(name));
    bool is_free = !*slot;
    *slot = names;
    return is_free;
}

void stub_name_macros(arena *memory, stub_contents *stub) {
    regex_t reserved;
    if (regcomp(&reserved, reserved_names, REG_EXTENDED | REG_NOSUB))
        abort();
    map names = {0};
    VECTOR_EACH (export, stub->exports) {
        claim(memory, &names, arena_format(memory, "%s_launch", export->kernel->name));
        claim(memory, &names, arena_format(memory, "%s_launch_dl", export->kernel->name));
    }
    VECTOR_EACH (export, stub->exports)
        VECTOR_EACH (constant, export->constants) {
            const char *name = arena_format(memory, "%s_%s", export->kernel->name, constant->name);
            bool is_taken = !regexec(&reserved, name, 0, NULL, 0) || !claim(memory, &names, name);
            VECTOR_PUSH(memory, &export->macros, ((stub_macro){name, constant, is_taken}));
        }
    regfree(&reserved);
}
