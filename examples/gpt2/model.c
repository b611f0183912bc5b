// Loads a model. A safetensors file is a 64-bit length, that many bytes of JSON that name each
// tensor's type, shape and place, and then the data.
#include "model.h"

#include <cjson/cJSON.h>
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layers.h"

typedef struct {
    char *bytes;
    size_t size;
} mapping;

typedef struct {
    cJSON *index;
    mapping data;
} checkpoint;

void check(ctile_status status) {
    if (status != CTILE_OK)
        errx(1, "%s", ctile_last_error());
}

void *allocate(size_t count) {
    void *memory;
    check(ctile_alloc(&memory, 4 * count));
    check(ctile_memset(NULL, memory, 0, 4 * count));
    return memory;
}

static mapping map_file(const char *folder, const char *name) {
    struct stat status;
    int parent = open(folder, O_RDONLY), file = parent < 0 ? -1 : openat(parent, name, O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0)
        err(1, "cannot open %s/%s", folder, name);
    char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        errx(1, "%s/%s is empty, or not a file", folder, name);
    close(file);
    close(parent);
    return (mapping){bytes, status.st_size};
}

// An absent or null setting takes `usual`.
static int read_size(const cJSON *config, const char *name, int usual) {
    const cJSON *item = cJSON_GetObjectItem(config, name);
    double size = item && !cJSON_IsNull(item) ? cJSON_GetNumberValue(item) : usual;
    if (!(size >= 1 && size <= 1 << 24))
        errx(1, "config.json: %s is not a size", name);
    return (int)size;
}

static void require_setting(const cJSON *config, const char *name, const char *json) {
    const cJSON *item = cJSON_GetObjectItem(config, name);
    cJSON *wanted = cJSON_Parse(json);
    if (item && !cJSON_Compare(item, wanted, true))
        errx(1, "config.json: %s must be %s", name, json);
    cJSON_Delete(wanted);
}

static model read_config(const char *folder) {
    mapping file = map_file(folder, "config.json");
    cJSON *config = cJSON_ParseWithLength(file.bytes, file.size);
    if (!cJSON_IsObject(config))
        errx(1, "config.json is not a JSON object");
    require_setting(config, "model_type", "\"gpt2\"");
    require_setting(config, "activation_function", "\"gelu_new\"");
    require_setting(config, "scale_attn_weights", "true");
    require_setting(config, "scale_attn_by_inverse_layer_idx", "false");
    require_setting(config, "tie_word_embeddings", "true");
    const cJSON *epsilon = cJSON_GetObjectItem(config, "layer_norm_epsilon");
    model gpt = {.vocabulary = read_size(config, "vocab_size", 50257),
                 .positions = read_size(config, "n_positions", 1024),
                 .width = read_size(config, "n_embd", 768),
                 .heads = read_size(config, "n_head", 12),
                 .layer_count = read_size(config, "n_layer", 12),
                 .epsilon = cJSON_IsNumber(epsilon) ? (float)epsilon->valuedouble : 1e-5F};
    gpt.hidden_width = read_size(config, "n_inner", 4 * gpt.width);
    if (gpt.width != gpt.heads * HEAD_WIDTH)
        errx(1, "config.json: each head must be %d wide", HEAD_WIDTH);
    cJSON_Delete(config);
    munmap(file.bytes, file.size);
    return gpt;
}

static checkpoint open_checkpoint(mapping file) {
    uint64_t length = UINT64_MAX;
    if (file.size >= sizeof length)
        memcpy(&length, file.bytes, sizeof length);
    length = le64toh(length);
    cJSON *index = length < file.size && length + sizeof length <= file.size
                       ? cJSON_ParseWithLength(file.bytes + sizeof length, length)
                       : NULL;
    if (!cJSON_IsObject(index))
        errx(1, "model.safetensors has no valid header");
    size_t start = sizeof length + length;
    return (checkpoint){index, {file.bytes + start, file.size - start}};
}

static double number_at(const cJSON *entry, const char *list, int index) {
    return cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetObjectItem(entry, list), index));
}

// A vector has no `rows`. Names may or may not start with "transformer.".
static float *load_tensor(const checkpoint *file, const char *part, const char *kind, int rows,
                          int columns) {
    char name[128];
    snprintf(name, sizeof name, "transformer.%s.%s", part, kind);
    const cJSON *entry = cJSON_GetObjectItem(file->index, name);
    entry = entry ? entry : cJSON_GetObjectItem(file->index, strchr(name, '.') + 1);
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItem(entry, "dtype"));
    if (!type || strcmp(type, "F32") != 0)
        errx(1, "model.safetensors has no F32 tensor named %s.%s", part, kind);

    size_t count = (size_t)(rows ? rows : 1) * columns;
    double begin = number_at(entry, "data_offsets", 0), end = number_at(entry, "data_offsets", 1);
    if (number_at(entry, "shape", rows != 0) != columns || end - begin != 4.0 * (double)count)
        errx(1, "%s.%s does not have the shape that config.json implies", part, kind);
    if (!(begin >= 0 && end <= (double)file->data.size))
        errx(1, "model.safetensors is cut short: it lacks %s.%s", part, kind);
    float *tensor = allocate(count);
    check(ctile_upload(tensor, file->data.bytes + (size_t)begin, 4 * count));
    return tensor;
}

static affine load_affine(const checkpoint *file, int index, const char *name, int rows,
                          int columns) {
    char part[64];
    snprintf(part, sizeof part, "h.%d.%s", index, name);
    return (affine){load_tensor(file, part, "weight", rows, columns),
                    load_tensor(file, part, "bias", 0, columns)};
}

static affine load_transposed(const checkpoint *file, int index, const char *name, int rows,
                              int columns) {
    affine stored = load_affine(file, index, name, rows, columns);
    float *weight = allocate((size_t)rows * columns);
    check(transpose_weight_launch(NULL, weight, stored.weight, columns, rows));
    check(ctile_sync(NULL));
    check(ctile_free(stored.weight));
    return (affine){weight, stored.bias};
}

model model_load(const char *folder) {
    model gpt = read_config(folder);
    mapping whole = map_file(folder, "model.safetensors");
    checkpoint file = open_checkpoint(whole);
    int width = gpt.width, hidden = gpt.hidden_width;
    gpt.token_table = load_tensor(&file, "wte", "weight", gpt.vocabulary, width);
    gpt.position_table = load_tensor(&file, "wpe", "weight", gpt.positions, width);
    gpt.final_norm = (affine){load_tensor(&file, "ln_f", "weight", 0, width),
                              load_tensor(&file, "ln_f", "bias", 0, width)};
    gpt.layers = calloc(gpt.layer_count, sizeof *gpt.layers);
    if (!gpt.layers)
        err(1, "cannot hold the layers");
    for (int i = 0; i < gpt.layer_count; i++)
        gpt.layers[i] = (layer){
            .attention_norm = load_affine(&file, i, "ln_1", 0, width),
            .qkv = load_transposed(&file, i, "attn.c_attn", width, 3 * width),
            .attention_out = load_affine(&file, i, "attn.c_proj", width, width),
            .hidden_norm = load_affine(&file, i, "ln_2", 0, width),
            .up = load_transposed(&file, i, "mlp.c_fc", width, hidden),
            .down = load_affine(&file, i, "mlp.c_proj", hidden, width),
        };
    cJSON_Delete(file.index);
    munmap(whole.bytes, whole.size);
    return gpt;
}
