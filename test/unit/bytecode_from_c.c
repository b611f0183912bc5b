// Builds an empty kernel and a vector add without the parser, and takes them to cubins.
//
// RUN: rm -rf %t && mkdir %t && %unit %t | FileCheck %s
// RUN: ctile-dis %t/add.bc | FileCheck %s --check-prefixes=HEADER,CHECK
// RUN: tileirdisasm %t/add.bc | FileCheck %s
// RUN: %build/unit/bytecode_rewrite %t/add.bc %t/lines.bc
// RUN: cmp %t/add.bc %t/add.bc.rewritten && cmp %t/lines.bc %t/lines.bc.rewritten
// RUN: od -A n -t x1 -N 8 %t/add.bc | FileCheck %s --check-prefix=MAGIC
// RUN: ctile-dis -g %t/lines.bc | FileCheck %s --check-prefix=LINES
// DEFINE: %{assemble} = env -u CUDA_HOME -u CUDA_PATH -u CUDA_ROOT tileiras -o %t/add.cubin
// RUN: %{assemble} %t/add.bc --gpu-name sm_80
// RUN: %{assemble} %t/add.bc --gpu-name sm_100
// RUN: %{assemble} %t/add.bc --gpu-name sm_120
// RUN: %{assemble} %t/lines.bc --gpu-name sm_90 --lineinfo && grep -q helper.tile %t/add.cubin
//
// MAGIC: 7f 54 69 6c 65 49 52 00
// HEADER: TileIR bytecode v13.4
// CHECK: entry @empty() {
// CHECK-NEXT: return
// CHECK: entry @add(%arg0: tile<ptr<f32>>,
// CHECK-SAME: optimization_hints=<sm_90 = {occupancy = 2}>
// CHECK: make_token : token
// CHECK: get_tile_block_id : tile<i32>
// CHECK: constant <i32: 1000> : tile<i32>
// CHECK: make_tensor_view %arg1, shape = [%{{.*}}], strides = [1]
// CHECK: make_partition_view {{.*}} : partition_view<tile=(128), tensor_view<?xf32, strides=[1]>>
// CHECK-COUNT-2: load_view_tko weak
// CHECK-NEXT: addf {{.*}} : tile<128xf32>
// CHECK: store_view_tko weak
// CHECK-NEXT: return
// LINES: addf {{.*}} loc(callsite("helper.tile":3:12 at "add.tile":7:5))
#include "codegen/bytecode/bytecode.h"
#include "driver/files.h"
#include "ir/build.h"
#include "ir/verify.h"

static ir_value *build_tiles(ir_builder *builder, ir_value *pointer, ir_value *length) {
    ir_context *context = ir_builder_context(builder);
    const ir_type *tensor =
        ir_intern_type(context, &(ir_type){IR_TYPE_TENSOR_VIEW, SCALAR_F32,
                                           .shape = {1, {IR_DYNAMIC}}, .strides = {1}});
    const ir_type *tiles =
        ir_intern_type(context, &(ir_type){IR_TYPE_PARTITION_VIEW, SCALAR_F32, .shape = {1, {128}},
                                           .tensor = tensor});
    ir_value *view =
        ir_build(builder, IR_MAKE_TENSOR_VIEW, tensor, (ir_value *[]){pointer, length}, 2, NULL);
    return ir_build(builder, IR_MAKE_PARTITION_VIEW, tiles, &view, 1, NULL);
}

static ir_function *build_add(ir_context *context, const ir_location *in_helper) {
    ir_function *add = ir_function_create(context, "add");
    ir_builder builder = {&add->body, in_helper ? in_helper->caller : NULL};
    const ir_type *token_type = ir_token_type(context);
    ir_value *pointers[3], *inputs[2];
    add->hints.occupancy = 2;
    for (int i = 0; i < 3; i++)
        pointers[i] = ir_add_argument(&add->body, ir_pointer_type(context, SCALAR_F32));

    ir_value *token = ir_build(&builder, IR_MAKE_TOKEN, token_type, NULL, 0, NULL);
    ir_op *ids = ir_build_op(&builder, IR_GET_TILE_BLOCK_ID, NULL, 0, NULL);
    for (int axis = 0; axis < 3; axis++)
        ir_add_result(ids, ir_scalar_type(context, SCALAR_I32));
    ir_value *block = ir_result(ids), *length = ir_integer(&builder, SCALAR_I32, 1000);
    for (int i = 0; i < 2; i++) {
        ir_value *tiles = build_tiles(&builder, pointers[i + 1], length);
        ir_op *load =
            ir_build_op(&builder, IR_LOAD_VIEW, (ir_value *[]){tiles, block, token}, 3, NULL);
        inputs[i] = ir_add_result(load, ir_tile_type(context, SCALAR_F32, &tiles->type->shape));
        ir_add_result(load, token_type);
    }
    ir_value *sum =
        ir_binary(&(ir_builder){&add->body, in_helper}, SCALAR_ADD, inputs[0], inputs[1]);
    ir_value *store[] = {sum, build_tiles(&builder, pointers[0], length), block, token};
    ir_add_result(ir_build_op(&builder, IR_STORE_VIEW, store, COUNT_OF(store), NULL), token_type);
    ir_build_op(&builder, IR_RETURN, NULL, 0, NULL);
    return add;
}

static bool save(arena *memory, const char *folder, const char *name, bytecode_bytes bytes) {
    return !folder || file_write(arena_format(memory, "%s/%s", folder, name),
                                 (file_bytes){bytes.data, bytes.size});
}

int main(int argc, char **argv) {
    arena *memory = arena_create(NULL);
    ir_context context = {.memory = memory};
    ir_location call = {"add.tile", 7, .column = 5}, line = {"helper.tile", 3, 12, .caller = &call};
    ir_function *empty = ir_function_create(&context, "empty");
    ir_build_op(&(ir_builder){.block = &empty->body}, IR_RETURN, NULL, 0, NULL);
    ir_function *located[] = {empty, build_add(&context, &line)};
    ir_function *bare[] = {empty, build_add(&context, NULL)};

    bool passed = true;
    for (int i = 0; i < COUNT_OF(located); i++) {
        passed &= !ir_verify(memory, located[i]);
        ir_print_function(stdout, located[i], &(ir_print_options){.architecture = 90});
    }
    bytecode_options plain = {90, false}, with_lines = {90, true};
    bytecode_bytes bytes = bytecode_write(memory, located, 2, &plain);
    bytecode_bytes without_locations = bytecode_write(memory, bare, 2, &plain);
    passed &= bytes.size == without_locations.size &&
              memcmp(bytes.data, without_locations.data, bytes.size) == 0;
    const char *folder = argc > 1 ? argv[1] : NULL;
    passed &= save(memory, folder, "add.bc", bytes);
    passed &= save(memory, folder, "lines.bc", bytecode_write(memory, located, 2, &with_lines));
    arena_destroy(memory);
    return !passed;
}
