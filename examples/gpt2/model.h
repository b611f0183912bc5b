// A GPT-2 model on the device, loaded from the files that Hugging Face publishes.
#ifndef MODEL_H
#define MODEL_H

#include <ctile.h>

enum { HEAD_WIDTH = 64 };

typedef struct {
    float *weight, *bias;
} affine;

// `qkv` and `up` have a row for each output; the other two have a row for each input.
typedef struct {
    affine attention_norm, qkv, attention_out, hidden_norm, up, down;
} layer;

typedef struct {
    int vocabulary, positions, width, hidden_width, heads, layer_count;
    float epsilon;
    float *token_table, *position_table;
    affine final_norm;
    layer *layers;
} model;

// Reads FOLDER/config.json and FOLDER/model.safetensors. Any fault ends the program.
model model_load(const char *folder);

// These two end the program on an error too.
void check(ctile_status status);
// Zeroed device memory, for `count` things of four bytes.
void *allocate(size_t count);

#endif
