// Reads a cubin's ELF sections. NVIDIA's .nv.info sections are lists of attributes, each a format
// byte, a kind byte and a 16-bit number: the value or, in the sized format, its length.
#include "driver/cubin.h"

#include <elf.h>
#include <string.h>

enum { SIZED_FORMAT = 4 };
enum { ATTRIBUTE_THREADS = 0x10, ATTRIBUTE_STACK = 0x12, ATTRIBUTE_REGISTERS = 0x2f };

// Empty unless it lies wholly inside.
static file_bytes slice(file_bytes whole, uint64_t offset, uint64_t size) {
    if (offset > whole.size || size > whole.size - offset)
        return (file_bytes){0};
    return (file_bytes){(const char *)whole.data + offset, size};
}

static bool read_at(file_bytes whole, uint64_t offset, void *value, size_t size) {
    const void *data = slice(whole, offset, size).data;
    return data && memcpy(value, data, size);
}

static bool is_named(file_bytes strings, uint64_t offset, const char *prefix, const char *name) {
    size_t length = strlen(prefix);
    const char *text = slice(strings, offset, length + strlen(name) + 1).data;
    return text && memcmp(text, prefix, length) == 0 && strcmp(text + length, name) == 0;
}

// Zeroed when there is no section named prefix + name.
static Elf64_Shdr find_section(file_bytes cubin, const char *prefix, const char *name) {
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    if (!read_at(cubin, 0, &header, sizeof header) || header.e_machine != EM_CUDA ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !slice(cubin, header.e_shoff, header.e_shnum * sizeof section).data ||
        !slice(cubin, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)).data ||
        !read_at(cubin, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
        return (Elf64_Shdr){0};
    file_bytes strings = slice(cubin, names.sh_offset, names.sh_size);
    for (int i = 0; i < header.e_shnum; i++)
        if (read_at(cubin, header.e_shoff + i * sizeof section, &section, sizeof section) &&
            is_named(strings, section.sh_name, prefix, name))
            return section;
    return (Elf64_Shdr){0};
}

static file_bytes section_bytes(file_bytes cubin, const char *prefix, const char *name) {
    Elf64_Shdr section = find_section(cubin, prefix, name);
    return slice(cubin, section.sh_offset, section.sh_size);
}

// 0 when there is none.
static uint32_t find_symbol(file_bytes cubin, const char *name) {
    file_bytes symbols = section_bytes(cubin, ".symtab", "");
    file_bytes strings = section_bytes(cubin, ".strtab", "");
    Elf64_Sym symbol;
    for (uint32_t i = 0; read_at(symbols, i * sizeof symbol, &symbol, sizeof symbol); i++)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
            is_named(strings, symbol.st_name, "", name))
            return i;
    return 0;
}

// In the section that kernels share, a value starts with its kernel's symbol. Elsewhere, pass 0.
static uint32_t find_attribute(file_bytes attributes, int kind, uint32_t symbol) {
    struct {
        uint8_t format, kind;
        uint16_t size;
    } head;
    for (size_t offset = 0; read_at(attributes, offset, &head, sizeof head);) {
        offset += sizeof head;
        if (head.format != SIZED_FORMAT)
            continue;
        uint32_t words[2];
        if (head.kind == kind && read_at(attributes, offset, words, sizeof words) &&
            (!symbol || words[0] == symbol))
            return words[symbol ? 1 : 0];
        offset += head.size;
    }
    return 0;
}

bool cubin_read_resources(file_bytes cubin, const char *kernel, cubin_resources *resources) {
    uint32_t symbol = find_symbol(cubin, kernel);
    if (!symbol)
        return false;
    file_bytes common = section_bytes(cubin, ".nv.info", "");
    *resources = (cubin_resources){
        .threads = find_attribute(section_bytes(cubin, ".nv.info.", kernel), ATTRIBUTE_THREADS, 0),
        .registers = find_attribute(common, ATTRIBUTE_REGISTERS, symbol),
        .spilled_bytes = find_attribute(common, ATTRIBUTE_STACK, symbol),
        .shared_bytes = find_section(cubin, ".nv.shared.", kernel).sh_size,
    };
    return true;
}
