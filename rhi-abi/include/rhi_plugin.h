/*
 * The contract between the rhi host and its plugins, for C11 and C++11. MIT OR Apache-2.0.
 * Generated from the rhi-abi crate by `cargo run -p rhi-header`; do not edit.
 *
 * The host validates every call, works out every barrier and records commands into a packed stream. A backend only
 * translates to one GPU API. Where APIs differ, WebGPU's rules hold: clip space has Y up and Z from 0 to 1, and
 * textures, viewports and scissors have their origin at the top left.
 *
 * A plugin exports the symbols that end this file. How the ABI grows:
 * - A table or descriptor starts with its size. Fields are only appended, and zero means the old behaviour. Read the
 *   host's with RHI_READ, fill them in with RHI_WRITE, and read arrays with RHI_ELEMENT.
 * - A field named padding may hold anything, and never becomes another field.
 * - Enums gain values. Answer RHI_STATUS_UNSUPPORTED to one that you do not know.
 * - A command never changes. New ones get new opcodes, and a backend declares those that it knows.
 *
 * A function that is null is one that the plugin does not support. Each side frees its own memory, and nothing unwinds
 * across a call. Unless a function says otherwise, it may be called from any thread at any time, and its pointers are
 * valid only until it returns. Comments use the names of the Rust crate: `Status::Ok` is RHI_STATUS_OK.
 */
#ifndef RHI_PLUGIN_H
#define RHI_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Borrowed UTF-8 text. It has no terminator, and may hold any character, NUL included. */
typedef struct RhiStr { const char *data; size_t len; } RhiStr;

/**
 * Its table is an `AliasingTable`. The host uses it where the adapter has `Features::ALIASING`.
 *
 * One of the textures in a memory holds it at a time, from a [barrier](crate::command::Barrier) that `takes_memory` to
 * one that `yields_memory` or the end of the list. It is overwritten before it is read.
 * The id of "rhi.aliasing/1".
 */
#define RHI_ALIASING UINT64_C(0xdc8601f16cd3c5d4)

/** How a texture may be bound. Every texture can also be written, read back and copied. */
typedef uint32_t RhiTextureUsage;
#define RHI_TEXTURE_USAGE_SAMPLED (UINT32_C(1) << 0) /**< Read by shaders as a `texture_*`. */
#define RHI_TEXTURE_USAGE_STORAGE (UINT32_C(1) << 1) /**< Used by shaders as a `texture_storage_*`. */
#define RHI_TEXTURE_USAGE_RENDER_TARGET (UINT32_C(1) << 2) /**< Drawn or resolved into. */
#define RHI_TEXTURE_USAGE_REINTERPRET_SRGB (UINT32_C(1) << 3) /**< Views may use the format's sRGB or linear twin. */

/** The shape of a texture or view. It is declared, never guessed from the number of layers. */
typedef uint32_t RhiTextureKind;
#define RHI_TEXTURE_KIND_D2 0u /**< One image. */
#define RHI_TEXTURE_KIND_D1 1u /**< One row, with one mip. */
#define RHI_TEXTURE_KIND_D2_ARRAY 2u /**< Layers of images. */
#define RHI_TEXTURE_KIND_CUBE 3u /**< Six square layers: +X, -X, +Y, -Y, +Z, -Z. */
#define RHI_TEXTURE_KIND_CUBE_ARRAY 4u /**< A multiple of six square layers. */
#define RHI_TEXTURE_KIND_D3 5u /**< A volume. */

/** The format of a texture, named and laid out as in WebGPU. */
typedef uint32_t RhiFormat;
#define RHI_FORMAT_NONE 0u /**< No format: a target that is not used. */
#define RHI_FORMAT_R8_UNORM 1u /**< 1 bytes for 1x1 texels. */
#define RHI_FORMAT_R8_SNORM 2u /**< 1 bytes for 1x1 texels. */
#define RHI_FORMAT_R8_UINT 3u /**< 1 bytes for 1x1 texels. */
#define RHI_FORMAT_R8_SINT 4u /**< 1 bytes for 1x1 texels. */
#define RHI_FORMAT_RG8_UNORM 5u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_RG8_SNORM 6u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_RG8_UINT 7u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_RG8_SINT 8u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA8_UNORM 9u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA8_UNORM_SRGB 10u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA8_SNORM 11u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA8_UINT 12u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA8_SINT 13u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_R16_UNORM 14u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_R16_SNORM 15u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_R16_UINT 16u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_R16_SINT 17u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_R16_FLOAT 18u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_RG16_UNORM 19u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RG16_SNORM 20u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RG16_UINT 21u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RG16_SINT 22u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RG16_FLOAT 23u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA16_UNORM 24u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA16_SNORM 25u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA16_UINT 26u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA16_SINT 27u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA16_FLOAT 28u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_R32_UINT 29u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_R32_SINT 30u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_R32_FLOAT 31u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RG32_UINT 32u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_RG32_SINT 33u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_RG32_FLOAT 34u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA32_UINT 35u /**< 16 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA32_SINT 36u /**< 16 bytes for 1x1 texels. */
#define RHI_FORMAT_RGBA32_FLOAT 37u /**< 16 bytes for 1x1 texels. */
#define RHI_FORMAT_BGRA8_UNORM 38u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_BGRA8_UNORM_SRGB 39u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RGB9E5_UFLOAT 40u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RGB10A2_UINT 41u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RGB10A2_UNORM 42u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_RG11B10_UFLOAT 43u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_STENCIL8 44u /**< 1 bytes for 1x1 texels. */
#define RHI_FORMAT_DEPTH16_UNORM 45u /**< 2 bytes for 1x1 texels. */
#define RHI_FORMAT_DEPTH24_PLUS 46u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_DEPTH24_PLUS_STENCIL8 47u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_DEPTH32_FLOAT 48u /**< 4 bytes for 1x1 texels. */
#define RHI_FORMAT_DEPTH32_FLOAT_STENCIL8 49u /**< 8 bytes for 1x1 texels. */
#define RHI_FORMAT_BC1_RGBA_UNORM 50u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_BC1_RGBA_UNORM_SRGB 51u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_BC2_RGBA_UNORM 52u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC2_RGBA_UNORM_SRGB 53u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC3_RGBA_UNORM 54u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC3_RGBA_UNORM_SRGB 55u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC4_R_UNORM 56u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_BC4_R_SNORM 57u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_BC5_RG_UNORM 58u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC5_RG_SNORM 59u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC6H_RGB_UFLOAT 60u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC6H_RGB_FLOAT 61u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC7_RGBA_UNORM 62u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_BC7_RGBA_UNORM_SRGB 63u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_ETC2_RGB8_UNORM 64u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_ETC2_RGB8_UNORM_SRGB 65u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_ETC2_RGB8_A1_UNORM 66u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_ETC2_RGB8_A1_UNORM_SRGB 67u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_ETC2_RGBA8_UNORM 68u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_ETC2_RGBA8_UNORM_SRGB 69u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_EAC_R11_UNORM 70u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_EAC_R11_SNORM 71u /**< 8 bytes for 4x4 texels. */
#define RHI_FORMAT_EAC_RG11_UNORM 72u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_EAC_RG11_SNORM 73u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_ASTC4X4_UNORM 74u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_ASTC4X4_UNORM_SRGB 75u /**< 16 bytes for 4x4 texels. */
#define RHI_FORMAT_ASTC5X4_UNORM 76u /**< 16 bytes for 5x4 texels. */
#define RHI_FORMAT_ASTC5X4_UNORM_SRGB 77u /**< 16 bytes for 5x4 texels. */
#define RHI_FORMAT_ASTC5X5_UNORM 78u /**< 16 bytes for 5x5 texels. */
#define RHI_FORMAT_ASTC5X5_UNORM_SRGB 79u /**< 16 bytes for 5x5 texels. */
#define RHI_FORMAT_ASTC6X5_UNORM 80u /**< 16 bytes for 6x5 texels. */
#define RHI_FORMAT_ASTC6X5_UNORM_SRGB 81u /**< 16 bytes for 6x5 texels. */
#define RHI_FORMAT_ASTC6X6_UNORM 82u /**< 16 bytes for 6x6 texels. */
#define RHI_FORMAT_ASTC6X6_UNORM_SRGB 83u /**< 16 bytes for 6x6 texels. */
#define RHI_FORMAT_ASTC8X5_UNORM 84u /**< 16 bytes for 8x5 texels. */
#define RHI_FORMAT_ASTC8X5_UNORM_SRGB 85u /**< 16 bytes for 8x5 texels. */
#define RHI_FORMAT_ASTC8X6_UNORM 86u /**< 16 bytes for 8x6 texels. */
#define RHI_FORMAT_ASTC8X6_UNORM_SRGB 87u /**< 16 bytes for 8x6 texels. */
#define RHI_FORMAT_ASTC8X8_UNORM 88u /**< 16 bytes for 8x8 texels. */
#define RHI_FORMAT_ASTC8X8_UNORM_SRGB 89u /**< 16 bytes for 8x8 texels. */
#define RHI_FORMAT_ASTC10X5_UNORM 90u /**< 16 bytes for 10x5 texels. */
#define RHI_FORMAT_ASTC10X5_UNORM_SRGB 91u /**< 16 bytes for 10x5 texels. */
#define RHI_FORMAT_ASTC10X6_UNORM 92u /**< 16 bytes for 10x6 texels. */
#define RHI_FORMAT_ASTC10X6_UNORM_SRGB 93u /**< 16 bytes for 10x6 texels. */
#define RHI_FORMAT_ASTC10X8_UNORM 94u /**< 16 bytes for 10x8 texels. */
#define RHI_FORMAT_ASTC10X8_UNORM_SRGB 95u /**< 16 bytes for 10x8 texels. */
#define RHI_FORMAT_ASTC10X10_UNORM 96u /**< 16 bytes for 10x10 texels. */
#define RHI_FORMAT_ASTC10X10_UNORM_SRGB 97u /**< 16 bytes for 10x10 texels. */
#define RHI_FORMAT_ASTC12X10_UNORM 98u /**< 16 bytes for 12x10 texels. */
#define RHI_FORMAT_ASTC12X10_UNORM_SRGB 99u /**< 16 bytes for 12x10 texels. */
#define RHI_FORMAT_ASTC12X12_UNORM 100u /**< 16 bytes for 12x12 texels. */
#define RHI_FORMAT_ASTC12X12_UNORM_SRGB 101u /**< 16 bytes for 12x12 texels. */

/** A texture. The host zeroes it before its first use. It starts in `State::Undefined`. */
typedef struct RhiTextureDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    /** Never empty. A multisampled or depth-stencil texture has `RENDER_TARGET`, and is a 2D kind. */
    RhiTextureUsage usage;
    RhiStr label; /**< A name for debuggers. */
    RhiTextureKind kind; /**< Its shape. A compressed texture is a 2D kind. */
    RhiFormat format; /**< Its format. */
    uint32_t size[3]; /**< Width, height, and the depth of a 3D texture or else the number of layers. */
    uint32_t mips; /**< The number of mips. */
    uint32_t samples; /**< Samples a texel. Above 1, the kind is `D2` with one mip. */
    uint8_t padding[4]; /**< Never read. */
} RhiTextureDesc;

/** Borrowed elements that may grow. Read them with `RHI_ELEMENT`. */
typedef struct RhiTextureDescArray { const RhiTextureDesc *data; size_t len; size_t stride; } RhiTextureDescArray;

/** Memory that is large enough for any one of some textures. */
typedef struct RhiSharedMemoryDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiTextureDescArray textures; /**< At least one. Each is a `D2` render target with one mip. */
} RhiSharedMemoryDesc;

/** A plugin's own object. Only that plugin knows what the bits mean; null is no object. */
typedef void *RhiHandle;

/** Destroys an instance. No other call on it is running, and none follows. */
typedef void (*RhiDestroyFn)(RhiHandle object);

/** Names an interface: the 64-bit FNV-1a hash of `name/revision`. */
typedef uint64_t RhiInterfaceId;

/** An object of a plugin, seen through one interface. */
typedef struct RhiInstance {
    RhiHandle object; /**< The first argument of the table's functions. */
    /** The interface's table, which starts like `InstanceTable` and is valid until the plugin stops. */
    const void *table;
} RhiInstance;

/** Another interface of the same object, or a null table. The result is borrowed: it is never destroyed itself. */
typedef RhiInstance (*RhiQueryFn)(RhiHandle object, RhiInterfaceId interface_id);

/** Takes the cause of one failed call. Valid until that call returns. */
typedef struct RhiErrorSink {
    RhiHandle context; /**< The first argument of `write`. */
    void (*write)(RhiHandle context, RhiStr message); /**< Copies the message. */
} RhiErrorSink;

/** The outcome of a call. With anything but `Ok`, the plugin also writes the cause to the call's `ErrorSink`. */
typedef uint32_t RhiStatus;
#define RHI_STATUS_OK 0u /**< The call did what was asked. */
#define RHI_STATUS_FAILED 1u /**< The call failed and changed nothing. */
#define RHI_STATUS_UNSUPPORTED 2u /**< The plugin, its driver or this system cannot do this. */
#define RHI_STATUS_OUT_OF_MEMORY 3u /**< Host or GPU memory ran out. The device goes on working. */
#define RHI_STATUS_DEVICE_LOST 4u /**< The device is gone. Its objects can only be destroyed. */
#define RHI_STATUS_SURFACE_LOST 5u /**< The window cannot be drawn to any more, or not by this API. */
#define RHI_STATUS_PANICKED 6u /**< The plugin met a bug of its own. The host treats its device as lost. */
/**
 * Since ABI 1.1, in a web page. The driver or device has been asked for, and the host may call again once there
 * is [progress](crate::sdk::note_progress).
 */
#define RHI_STATUS_PENDING 7u

/** Its functions take the device. */
typedef struct RhiAliasingTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Null: the extension lasts as long as its device. */
    RhiQueryFn query; /**< Null. */
    /** Makes an object of the kind `SharedMemory`. */
    RhiStatus (*create_shared_memory)(
        RhiHandle device, const RhiSharedMemoryDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes one of the textures that the parent was described with. Its barrier from `Undefined` means nothing. */
    RhiStatus (*create_texture_in)(
        RhiHandle device, RhiHandle parent, const RhiTextureDesc *desc, RhiHandle *out, const RhiErrorSink *error);
} RhiAliasingTable;

/** Shader stages. */
typedef uint32_t RhiStages;
#define RHI_STAGES_VERTEX (UINT32_C(1) << 0) /**< The vertex stage. */
#define RHI_STAGES_FRAGMENT (UINT32_C(1) << 1) /**< The fragment stage. */
#define RHI_STAGES_COMPUTE (UINT32_C(1) << 2) /**< The compute stage. */
/** Since ABI 1.1. The task stage, which says how many workgroups the mesh stage runs. */
#define RHI_STAGES_TASK (UINT32_C(1) << 3)
/** Since ABI 1.1. The mesh stage, which makes primitives in the vertex stage's place. */
#define RHI_STAGES_MESH (UINT32_C(1) << 4)

/** What a binding holds. */
typedef uint32_t RhiBindingKind;
#define RHI_BINDING_KIND_UNIFORM_BUFFER 0u /**< A range of a buffer, as `var<uniform>`. */
#define RHI_BINDING_KIND_STORAGE_BUFFER 1u /**< A range of a buffer, as `var<storage>`. */
#define RHI_BINDING_KIND_TEXTURE 2u /**< A view that is sampled or loaded from. */
#define RHI_BINDING_KIND_STORAGE_TEXTURE 3u /**< A view, as `texture_storage_*`. */
#define RHI_BINDING_KIND_SAMPLER 4u /**< A sampler. */
#define RHI_BINDING_KIND_ACCELERATION_STRUCTURE 5u /**< Since ABI 1.1. An acceleration structure of instances. */

/** What a shader may do with a storage binding. */
typedef uint32_t RhiAccess;
#define RHI_ACCESS_READ 0u /**< Only read it. */
#define RHI_ACCESS_WRITE 1u /**< Only write it; for textures. */
#define RHI_ACCESS_READ_WRITE 2u /**< Both. */
#define RHI_ACCESS_ATOMIC 3u /**< Since ABI 1.1. Both, and atomic operations; for textures. */

/** What a shader gets from a texture. */
typedef uint32_t RhiSampleType;
#define RHI_SAMPLE_TYPE_FLOAT 0u /**< Floats that may be filtered. */
#define RHI_SAMPLE_TYPE_UNFILTERABLE_FLOAT 1u /**< Floats that are never filtered. The view may be a depth view. */
#define RHI_SAMPLE_TYPE_DEPTH 2u /**< Depth, as `texture_depth_*`. */
#define RHI_SAMPLE_TYPE_UINT 3u /**< Unsigned integers. */
#define RHI_SAMPLE_TYPE_SINT 4u /**< Signed integers. */

/** Which samplers a binding takes. */
typedef uint32_t RhiSamplerKind;
#define RHI_SAMPLER_KIND_FILTERING 0u /**< Any that does not compare. */
#define RHI_SAMPLER_KIND_NON_FILTERING 1u /**< Those whose filters are all `Nearest` and that do not compare. */
#define RHI_SAMPLER_KIND_COMPARISON 2u /**< Those that compare. */

/** One binding of a layout. Fields that do not apply to its kind are zero. */
typedef struct RhiLayoutEntry {
    uint32_t binding; /**< The shader's `@binding`, below 1000. The numbers may have gaps. */
    RhiStages stages; /**< The stages that may use it. */
    RhiBindingKind kind; /**< What it holds. */
    RhiAccess access; /**< For storage buffers and storage textures. */
    uint64_t min_size; /**< For buffers: the least size of a bound range, or zero if the layout does not say. */
    RhiTextureKind view_kind; /**< For textures and storage textures. */
    RhiSampleType sample_type; /**< For textures. */
    RhiFormat format; /**< For storage textures. */
    RhiSamplerKind sampler_kind; /**< For samplers. */
    bool multisampled; /**< For textures. */
    bool dynamic; /**< For buffers: whether `SetBindGroup` adds an offset to the bound range. */
    uint8_t padding[6]; /**< Never read. */
    /** Since ABI 1.1. If it is not zero, the binding is an [array](crate::BINDLESS) of this length. */
    uint32_t count;
    uint8_t padding_1_1[4]; /**< Never read. */
} RhiLayoutEntry;

/** Borrowed elements that may grow. Read them with `RHI_ELEMENT`. */
typedef struct RhiLayoutEntryArray { const RhiLayoutEntry *data; size_t len; size_t stride; } RhiLayoutEntryArray;

/**
 * The shape of a bind group. It outlives its groups and pipeline layouts. The host makes one object for each
 * distinct shape, so a group is only ever used with the very layout that it was made for.
 */
typedef struct RhiBindGroupLayoutDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiLayoutEntryArray entries; /**< In ascending order of `binding`. It may be empty. */
} RhiBindGroupLayoutDesc;

/** What one binding is bound to. */
typedef struct RhiBindGroupEntry {
    uint32_t binding; /**< The shader's `@binding`. */
    RhiBindingKind kind; /**< The kind of the layout's entry. */
    RhiHandle object; /**< A buffer, view, sampler or structure. It outlives the group. */
    uint64_t offset; /**< For buffers: where the range starts. */
    uint64_t size; /**< For buffers: the bytes in the range, never zero. A storage range is a multiple of 4. */
} RhiBindGroupEntry;

/** Borrowed elements that may grow. Read them with `RHI_ELEMENT`. */
typedef struct RhiBindGroupEntryArray { const RhiBindGroupEntry *data; size_t len; size_t stride; } RhiBindGroupEntryArray;

/** A set of resources for shaders. */
typedef struct RhiBindGroupDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiStr label; /**< A name for debuggers. */
    RhiHandle layout; /**< Its layout. */
    RhiBindGroupEntryArray entries; /**< One for each entry of the layout, in the same order. */
} RhiBindGroupDesc;

/** Borrowed elements. The pointer may be null when there are none. */
typedef struct RhiHandleSlice { const RhiHandle *data; size_t len; } RhiHandleSlice;

/** Everything that a pipeline binds. It outlives its pipelines, and is either for rendering or for compute. */
typedef struct RhiPipelineLayoutDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint32_t immediate_size; /**< The bytes of immediates, a multiple of 4, which every stage may read. */
    RhiHandleSlice groups; /**< A bind group layout for each `@group`. A group with an empty layout is never set. */
    RhiStages stages; /**< `COMPUTE`, `VERTEX | FRAGMENT`, or `TASK | MESH | FRAGMENT`. */
    uint8_t padding[4]; /**< Never read. */
} RhiPipelineLayoutDesc;

/**
 * Its table is a `BindlessTable`. The host uses it where the adapter has `Features::BINDLESS`, and
 * otherwise keeps copies of the resources in a storage buffer.
 *
 * The host makes one layout with arrays, and one group of it, which is the last of each pipeline that needs it. The
 * layout has an array of each size below and a storage buffer, all read-only and for every stage; the arrays count
 * against no limit. Shaders read only elements that are set and at rest. Others may be in any state, or be the targets
 * of the pass.
 * The id of "rhi.bindless/1".
 */
#define RHI_BINDLESS UINT64_C(0x861c2cbea09dce5e)

#define RHI_BINDLESS_TEXTURES 131072 /**< The length of the array of 2D textures, which are filtered. */

#define RHI_BINDLESS_BUFFERS 32768 /**< The length of the array of storage buffers. */

#define RHI_BINDLESS_SAMPLERS 1024 /**< The length of the array of samplers, which do not compare. */

/** Its functions take the device. `create_bind_group` is given the first element of each array. */
typedef struct RhiBindlessTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Null: the extension lasts as long as its device. */
    RhiQueryFn query; /**< Null. */
    /**
     * Sets one element of the array that each entry names, for the lists that are encoded from now on. Incomplete lists
     * may hold the group, and none of them reads that element. What it held may be destroyed afterwards. Calls for one
     * group never overlap.
     */
    RhiStatus (*set_element)(
        RhiHandle device, RhiHandle group, uint32_t index, RhiBindGroupEntryArray entries, const RhiErrorSink *error);
} RhiBindlessTable;

/**
 * Its table is a `BudgetTable`. Without it, the host counts what it has made, and knows no budget.
 * The id of "rhi.budget/1".
 */
#define RHI_BUDGET UINT64_C(0xc51aa89e1310317d)

/** A device's heaps, in an order that never changes. */
typedef struct RhiHeapBudgets {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint32_t count; /**< How many of the entries below are filled in. */
    /** Has the bit `1 << index` for each heap that is the GPU's own memory, or all that it has. */
    uint64_t device_local;
    uint64_t budgets[16]; /**< The bytes that `usages` can reach before allocations fail or slow down. */
    uint64_t usages[16]; /**< The bytes that are in use. */
} RhiHeapBudgets;

/** Its functions take the device. */
typedef struct RhiBudgetTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Null: the extension lasts as long as its device. */
    RhiQueryFn query; /**< Null. */
    /**
     * Fills in as much of `out` as its size allows, with no heap if nothing is known. Any thread may call it in every
     * frame, so it waits for no work.
     */
    RhiStatus (*describe_heaps)(RhiHandle device, RhiHeapBudgets *out, const RhiErrorSink *error);
} RhiBudgetTable;

/** Borrowed elements. The pointer may be null when there are none. */
typedef struct RhiU8Slice { const uint8_t *data; size_t len; } RhiU8Slice;

/** Takes the result of one call of a component's method. Valid until that call returns. */
typedef struct RhiAnswerSink {
    RhiHandle context; /**< The first argument of `write`. */
    /** Copies the result's bytes. A method with no result need not call it. */
    void (*write)(RhiHandle context, RhiU8Slice bytes);
} RhiAnswerSink;

/**
 * Values that outlast the process, by keys of any length. Any of them may vanish at any time.
 *
 * The host keeps apart the entries of different backends, plugin files, adapters and drivers, and gives a value
 * back whole or not at all. A key holds all else that its value depends on, the plugin's version included.
 */
typedef struct RhiCacheTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiHandle context; /**< The first argument of the functions below. */
    /** Gives `answer` the value of `key`, if there is one. */
    void (*get)(RhiHandle context, RhiU8Slice key, const RhiAnswerSink *answer);
    /** Stores a value, in place of any that `key` had. */
    void (*put)(RhiHandle context, RhiU8Slice key, RhiU8Slice value);
} RhiCacheTable;

/**
 * Abilities that an adapter has natively, has by emulation, or lacks.
 *
 * Those in `Features::OPT_IN` change which calls are valid, so every backend refuses them unless the device
 * asked for them. The others only report how an adapter works.
 */
typedef uint64_t RhiFeatures;
#define RHI_FEATURES_BC (UINT64_C(1) << 0) /**< The BC1 to BC7 formats. */
#define RHI_FEATURES_ETC2 (UINT64_C(1) << 1) /**< The ETC2 and EAC formats. */
#define RHI_FEATURES_ASTC (UINT64_C(1) << 2) /**< The ASTC formats, low dynamic range. */
#define RHI_FEATURES_DEPTH32_STENCIL8 (UINT64_C(1) << 3) /**< The `Depth32FloatStencil8` format. */
#define RHI_FEATURES_NORM16 (UINT64_C(1) << 4) /**< The 16-bit `Unorm` and `Snorm` formats, sampled with filtering. */
#define RHI_FEATURES_FLOAT32_FILTER (UINT64_C(1) << 5) /**< Filtering of the 32-bit float formats. */
#define RHI_FEATURES_FLOAT32_BLEND (UINT64_C(1) << 6) /**< Blending into the 32-bit float formats. */
/** `Rg11b10Ufloat` as a render target, with blending and 4 samples. */
#define RHI_FEATURES_RG11B10_TARGET (UINT64_C(1) << 7)
#define RHI_FEATURES_TIMESTAMPS (UINT64_C(1) << 8) /**< Timestamp queries. */
#define RHI_FEATURES_DEPTH_CLAMP (UINT64_C(1) << 9) /**< Pipelines that clamp depth instead of clipping it. */
#define RHI_FEATURES_WIREFRAME (UINT64_C(1) << 10) /**< Pipelines that draw the edges of triangles. */
/** Whatever this adapter can do with each format, beyond what is portable. The host provides it. */
#define RHI_FEATURES_ADAPTER_FORMATS (UINT64_C(1) << 11)
/** Timestamps between the draws of a render pass, which GPUs that draw in tiles lack. */
#define RHI_FEATURES_PASS_TIMESTAMPS (UINT64_C(1) << 12)
#define RHI_FEATURES_PIPELINE_STATISTICS (UINT64_C(1) << 13) /**< Queries that count the invocations of each stage. */
#define RHI_FEATURES_EXACT_OCCLUSION (UINT64_C(1) << 14) /**< Occlusion queries that count samples. */
#define RHI_FEATURES_BORDER_COLORS (UINT64_C(1) << 15) /**< Samplers that give a border colour outside the texture. */
#define RHI_FEATURES_LOD_BIAS (UINT64_C(1) << 16) /**< Samplers that add a bias to the level of detail. */
#define RHI_FEATURES_F16 (UINT64_C(1) << 17) /**< `f16` in shaders. */
/** Subgroup and quad operations in compute and fragment shaders. */
#define RHI_FEATURES_SUBGROUPS (UINT64_C(1) << 18)
#define RHI_FEATURES_INT64 (UINT64_C(1) << 19) /**< `i64` and `u64` in shaders. */
#define RHI_FEATURES_INT64_ATOMICS (UINT64_C(1) << 20) /**< Atomic operations on those. */
/** Atomic operations on `R32Uint` and `R32Sint` storage textures. */
#define RHI_FEATURES_TEXTURE_ATOMICS (UINT64_C(1) << 21)
/** Adding to, subtracting from and exchanging an `atomic<f32>` in a storage buffer. */
#define RHI_FEATURES_FLOAT_ATOMICS (UINT64_C(1) << 22)
#define RHI_FEATURES_PRIMITIVE_INDEX (UINT64_C(1) << 23) /**< The fragment stage's `primitive_index`. */
#define RHI_FEATURES_CLIP_DISTANCES (UINT64_C(1) << 24) /**< The vertex stage's `clip_distances`, up to 8. */
/** A second output of the fragment stage, and the blend factors that read it. */
#define RHI_FEATURES_DUAL_SOURCE_BLENDING (UINT64_C(1) << 25)
/** Tables of textures, samplers and storage buffers, which shaders index by any value. */
#define RHI_FEATURES_BINDLESS (UINT64_C(1) << 26)
#define RHI_FEATURES_RAY_QUERY (UINT64_C(1) << 27) /**< Acceleration structures, and ray queries in shaders. */
#define RHI_FEATURES_MESH_SHADERS (UINT64_C(1) << 28) /**< Render pipelines with mesh and task stages. */
/** Filtering of depth textures, by a sampler that does not compare. */
#define RHI_FEATURES_DEPTH_FILTER (UINT64_C(1) << 29)
/**
 * Derivatives, and samples that choose their mip, that depend on a writable storage buffer or texture. The host
 * provides it, unless the backend says `LACKS_STORAGE_DERIVATIVES`.
 */
#define RHI_FEATURES_STORAGE_DERIVATIVES (UINT64_C(1) << 30)
#define RHI_FEATURES_DRAW (UINT64_C(1) << 32) /**< Render pipelines and draws. */
#define RHI_FEATURES_COMPUTE (UINT64_C(1) << 33) /**< Compute pipelines, on which indirect draws also rely. */
/** Surfaces on the display that the render system was started with. */
#define RHI_FEATURES_PRESENT (UINT64_C(1) << 34)
/** Clip-space depth from 0 to 1. Emulation costs reversed Z its extra precision. */
#define RHI_FEATURES_CLIP_CONTROL (UINT64_C(1) << 35)
/** Upload and readback buffers that stay mapped. Emulation costs a copy. */
#define RHI_FEATURES_PERSISTENT_MAPPING (UINT64_C(1) << 36)
#define RHI_FEATURES_MULTI_DRAW (UINT64_C(1) << 37) /**< Many indirect draws in one call of the API. */
/** A number of indirect draws that is read from a buffer. Where a backend lacks it, the host emulates it. */
#define RHI_FEATURES_MULTI_DRAW_COUNT (UINT64_C(1) << 38)
/** Anisotropic filtering. Without it a sampler's anisotropy has no effect. */
#define RHI_FEATURES_ANISOTROPY (UINT64_C(1) << 39)
/**
 * Compressed textures whose size is not a multiple of their block. Where a backend lacks it, the host
 * decodes such a texture.
 */
#define RHI_FEATURES_UNALIGNED_BLOCKS (UINT64_C(1) << 40)
/** Not an ability but a warning: a window that this backend has presented to cannot be given to another API. */
#define RHI_FEATURES_KEEPS_WINDOWS (UINT64_C(1) << 41)
/** Render targets that share memory. Emulation shares it only between those that are alike. */
#define RHI_FEATURES_ALIASING (UINT64_C(1) << 42)
/** Not an ability but a warning: the API forbids `STORAGE_DERIVATIVES`. */
#define RHI_FEATURES_LACKS_STORAGE_DERIVATIVES (UINT64_C(1) << 43)

/** What can be done with a format. */
typedef uint32_t RhiFormatSupport;
#define RHI_FORMAT_SUPPORT_SAMPLED (UINT32_C(1) << 0) /**< Textures of it can be made, copied and read by shaders. */
#define RHI_FORMAT_SUPPORT_FILTER (UINT32_C(1) << 1) /**< It can be sampled with linear filtering. */
#define RHI_FORMAT_SUPPORT_RENDER_TARGET (UINT32_C(1) << 2) /**< It can be a colour or depth-stencil target. */
#define RHI_FORMAT_SUPPORT_BLEND (UINT32_C(1) << 3) /**< It can be blended into. */
#define RHI_FORMAT_SUPPORT_STORAGE (UINT32_C(1) << 4) /**< It can be a read-only or write-only storage texture. */
/** It can be a storage texture that one shader both reads and writes. */
#define RHI_FORMAT_SUPPORT_STORAGE_READ_WRITE (UINT32_C(1) << 5)
#define RHI_FORMAT_SUPPORT_RESOLVE (UINT32_C(1) << 6) /**< A multisampled target of it can be resolved. */
#define RHI_FORMAT_SUPPORT_SAMPLES_2 (UINT32_C(1) << 9) /**< Targets of it can have 2 samples. */
#define RHI_FORMAT_SUPPORT_SAMPLES_4 (UINT32_C(1) << 10) /**< Targets of it can have 4 samples. */
#define RHI_FORMAT_SUPPORT_SAMPLES_8 (UINT32_C(1) << 11) /**< Targets of it can have 8 samples. */
#define RHI_FORMAT_SUPPORT_SAMPLES_16 (UINT32_C(1) << 12) /**< Targets of it can have 16 samples. */

/** What an adapter is. */
typedef uint32_t RhiAdapterKind;
#define RHI_ADAPTER_KIND_OTHER 0u /**< The driver does not say, or it is a virtual GPU. */
#define RHI_ADAPTER_KIND_DISCRETE 1u /**< A GPU with its own memory. */
#define RHI_ADAPTER_KIND_INTEGRATED 2u /**< A GPU that shares the processor's memory. */
#define RHI_ADAPTER_KIND_SOFTWARE 3u /**< A driver that renders on the processor. */

/** One GPU or software driver. Its text is valid until the render system is destroyed. */
typedef struct RhiAdapterInfo {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiAdapterKind kind; /**< What it is. */
    RhiStr name; /**< The driver's name for it. */
    RhiStr driver; /**< The driver's name and version. */
    RhiStr api; /**< The API that is really called, with its version. */
    uint32_t vendor_id; /**< The PCI vendor id, or zero. */
    uint32_t device_id; /**< The PCI device id, or zero. */
    RhiFeatures native; /**< What the driver does itself. */
    RhiFeatures emulated; /**< What the plugin does in its place. */
    uint32_t min_subgroup_size; /**< The fewest invocations that a subgroup has, or zero if that is not known. */
    uint32_t max_subgroup_size; /**< The most invocations that a subgroup has, or zero if that is not known. */
} RhiAdapterInfo;

/** Bounds on sizes and counts. `max_` limits are better when higher, and `min_` limits when lower. */
typedef struct RhiLimits {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint32_t reserved; /**< Zero. */
    /**
     * The width of a 1D texture, and the width and height of a 2D or cube texture.
     * Portable: 8192.
     */
    uint64_t max_texture_size;
    uint64_t max_texture_size_3d; /**< Each side of a 3D texture. Portable: 2048. */
    uint64_t max_texture_layers; /**< The layers of an array texture, counting each face of a cube. Portable: 256. */
    uint64_t max_buffer_size; /**< The bytes of a buffer. Portable: 256 << 20. */
    uint64_t max_bind_groups; /**< The bind groups of a pipeline; never above 8. Portable: 4. */
    uint64_t max_dynamic_uniform_buffers; /**< The uniform buffers with dynamic offsets in a pipeline. Portable: 8. */
    uint64_t max_dynamic_storage_buffers; /**< The storage buffers with dynamic offsets in a pipeline. Portable: 4. */
    uint64_t max_sampled_textures; /**< The sampled textures of one shader stage. Portable: 16. */
    uint64_t max_samplers; /**< The samplers of one shader stage. Portable: 16. */
    uint64_t max_uniform_buffers; /**< The uniform buffers of one shader stage. Portable: 12. */
    uint64_t max_storage_buffers; /**< The storage buffers of one shader stage. Portable: 8. */
    uint64_t max_storage_textures; /**< The storage textures of one shader stage. Portable: 4. */
    uint64_t max_uniform_binding_size; /**< The bytes of a uniform buffer binding. Portable: 64 << 10. */
    uint64_t max_storage_binding_size; /**< The bytes of a storage buffer binding. Portable: 128 << 20. */
    uint64_t max_immediate_size; /**< The bytes of a pipeline's immediates; never above 256. Portable: 128. */
    uint64_t max_vertex_buffers; /**< The vertex buffers of a pipeline; never above 16. Portable: 8. */
    uint64_t max_vertex_attributes; /**< The vertex attributes of a pipeline. Portable: 16. */
    uint64_t max_vertex_stride; /**< The stride of a vertex buffer. Portable: 2048. */
    /**
     * The locations passed from the vertex to the fragment stage.
     * Portable: 16.
     */
    uint64_t max_inter_stage_variables;
    uint64_t max_color_targets; /**< The colour targets of a pass; never above 8. Portable: 8. */
    /**
     * The bytes of a compute shader's workgroup variables.
     * Portable: 16 << 10.
     */
    uint64_t max_workgroup_storage_size;
    uint64_t max_workgroup_invocations; /**< The invocations in a workgroup. Portable: 256. */
    uint64_t max_workgroup_size_x; /**< A workgroup's size in X. Portable: 256. */
    uint64_t max_workgroup_size_y; /**< A workgroup's size in Y. Portable: 256. */
    uint64_t max_workgroup_size_z; /**< A workgroup's size in Z. Portable: 64. */
    uint64_t max_workgroups; /**< The workgroups of a dispatch, in each dimension. Portable: 65535. */
    uint64_t min_uniform_alignment; /**< What a uniform buffer binding's offset is a multiple of. Portable: 256. */
    uint64_t min_storage_alignment; /**< What a storage buffer binding's offset is a multiple of. Portable: 256. */
} RhiLimits;

/**
 * Its table is a `ClockTable`. Without it, the host submits a timestamp and waits for it.
 * The id of "rhi.clock/1".
 */
#define RHI_CLOCK UINT64_C(0x18ba3201599fba6a)

/** Its functions take the device. */
typedef struct RhiClockTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Null: the extension lasts as long as its device. */
    RhiQueryFn query; /**< Null. */
    /** Gives what a timestamp query would have given at some moment during the call. */
    RhiStatus (*read_clock)(RhiHandle device, uint64_t *ticks, const RhiErrorSink *error);
} RhiClockTable;

/**
 * The command stream: what a list holds when it crosses the ABI.
 *
 * A stream is an array of 64-bit words. Each command is a `Header`, the command's struct and an optional tail, the
 * last two each padded with zeroes to a whole word. Objects are indices into the list's table, so a stream does not
 * depend on the backend.
 *
 * # What the host guarantees
 *
 * - Every command is valid. No draw, dispatch or copy is empty, and no barrier is missing.
 * - A render pass holds no barriers and no copies. A compute pass holds barriers between its dispatches.
 * - Nothing that is set carries over from one pass to the next.
 * - `SetBindGroup` and `SetImmediates` follow a pipeline in the same pass and use its layout. After a pipeline with
 *   another layout object, all that the new layout has is set again before it is used. Under the same layout object,
 *   both persist across pipelines.
 * - Vertex and index buffers, viewport, scissor, blend constant and stencil reference persist across pipelines, and
 *   may be set before any pipeline.
 * - Debug groups are balanced within each pass and each list.
 *
 * # What the backend guarantees
 *
 * - `vertex_index` includes the first or base vertex, and `instance_index` the first instance, in direct and indirect
 *   draws alike.
 * - An index that points past a vertex buffer is harmless, and reads no other resource.
 */

/** Runs some of the list's barriers together. The count may be zero. */
typedef struct RhiBarriers {
    uint32_t first; /**< The index of the first. */
    uint32_t count; /**< How many. */
} RhiBarriers;
#define RHI_OP_BARRIERS 1u

/** The place of an object in its list's table. Zero is no object. */
typedef uint32_t RhiObjectId;

/** What an attachment holds as its pass begins. */
typedef uint32_t RhiLoadOp;
#define RHI_LOAD_OP_LOAD 0u /**< What it held before. */
#define RHI_LOAD_OP_CLEAR 1u /**< The clear value, over all of it. */

/** What an attachment holds after its pass. */
typedef uint32_t RhiStoreOp;
#define RHI_STORE_OP_STORE 0u /**< What was drawn. */
#define RHI_STORE_OP_DISCARD 1u /**< Anything: the host zeroes it before it is read again. */

/** The depth-stencil attachment. The fields of an aspect that the format lacks are zero. */
typedef struct RhiDepthAttachment {
    RhiObjectId view; /**< The view, or none. */
    /** If not zero, nothing is written, the operations are `Load` and `Store`, and the state is `Sampled`. */
    uint32_t read_only;
    RhiLoadOp depth_load; /**< What the depth starts with. */
    RhiStoreOp depth_store; /**< Whether the depth is kept. */
    float clear_depth; /**< From 0 to 1. */
    RhiLoadOp stencil_load; /**< What the stencil starts with. */
    RhiStoreOp stencil_store; /**< Whether the stencil is kept. */
    uint32_t clear_stencil; /**< Below 256. */
} RhiDepthAttachment;

/**
 * Begins a render pass on the colour attachments in the tail. The viewport and scissor cover the targets, with
 * depth from 0 to 1, and the blend constant and stencil reference are zero.
 * Its tail is an array of `ColorAttachment`.
 */
typedef struct RhiBeginRenderPass {
    uint32_t size[2]; /**< The width and height of every attachment. */
    uint32_t samples; /**< The sample count of every attachment. */
    RhiObjectId occlusion_queries; /**< The set that the pass's occlusion queries are in, or none. */
    RhiDepthAttachment depth; /**< The depth-stencil attachment. */
} RhiBeginRenderPass;
#define RHI_OP_BEGIN_RENDER_PASS 2u

/** Ends a render pass, and resolves its attachments. */
#define RHI_OP_END_RENDER_PASS 3u

/** Begins a compute pass. */
#define RHI_OP_BEGIN_COMPUTE_PASS 4u

/** Ends a compute pass. */
#define RHI_OP_END_COMPUTE_PASS 5u

/** Sets the pipeline of a render pass. */
typedef struct RhiSetRenderPipeline {
    RhiObjectId pipeline; /**< The pipeline. */
} RhiSetRenderPipeline;
#define RHI_OP_SET_RENDER_PIPELINE 6u

/** Sets the pipeline of a compute pass. */
typedef struct RhiSetComputePipeline {
    RhiObjectId pipeline; /**< The pipeline. */
} RhiSetComputePipeline;
#define RHI_OP_SET_COMPUTE_PIPELINE 7u

/**
 * Sets a bind group. The tail has an offset for each dynamic binding, in ascending order of binding.
 * Its tail is an array of `u32`.
 */
typedef struct RhiSetBindGroup {
    uint32_t index; /**< The shader's `@group`. */
    RhiObjectId group; /**< The bind group. */
} RhiSetBindGroup;
#define RHI_OP_SET_BIND_GROUP 8u

/**
 * Sets all of the layout's immediates to the tail.
 * Its tail is an array of `u32`.
 */
#define RHI_OP_SET_IMMEDIATES 9u

/** Sets a vertex buffer. */
typedef struct RhiSetVertexBuffer {
    uint32_t slot; /**< The slot of the pipeline's stream. */
    RhiObjectId buffer; /**< The buffer. */
    uint64_t offset; /**< Where the range starts: a multiple of 4, inside the buffer. */
    uint64_t size; /**< The bytes in the range, not zero. */
} RhiSetVertexBuffer;
#define RHI_OP_SET_VERTEX_BUFFER 10u

/** The width of an index. In a strip, the largest value starts a new strip. */
typedef uint32_t RhiIndexFormat;
#define RHI_INDEX_FORMAT_UINT32 0u /**< 32 bits. */
#define RHI_INDEX_FORMAT_UINT16 1u /**< 16 bits. */

/** Sets the index buffer. */
typedef struct RhiSetIndexBuffer {
    RhiIndexFormat format; /**< The width of an index. */
    RhiObjectId buffer; /**< The buffer. */
    /**
     * Where the range starts: a multiple of an index's bytes, inside the buffer. An indirect draw always comes
     * with an offset of zero, since the host adds it to the record's first index.
     */
    uint64_t offset;
    uint64_t size; /**< The bytes in the range, not zero. */
} RhiSetIndexBuffer;
#define RHI_OP_SET_INDEX_BUFFER 11u

/** Sets the viewport, in pixels from the top left. It is not empty, and may reach past the targets. */
typedef struct RhiSetViewport {
    float origin[2]; /**< Left and top. */
    float size[2]; /**< Width and height. */
    float depth[2]; /**< The least and greatest depth. */
} RhiSetViewport;
#define RHI_OP_SET_VIEWPORT 12u

/** Sets the scissor, in pixels from the top left. It lies within the targets, and may be empty. */
typedef struct RhiSetScissor {
    uint32_t origin[2]; /**< Left and top. */
    uint32_t size[2]; /**< Width and height. */
} RhiSetScissor;
#define RHI_OP_SET_SCISSOR 13u

/** Sets the blend constant. */
typedef struct RhiSetBlendConstant {
    float color[4]; /**< Red, green, blue and alpha. */
} RhiSetBlendConstant;
#define RHI_OP_SET_BLEND_CONSTANT 14u

/** Sets the stencil reference. */
typedef struct RhiSetStencilReference {
    uint32_t reference; /**< Below 256. */
} RhiSetStencilReference;
#define RHI_OP_SET_STENCIL_REFERENCE 15u

/** Draws vertices. */
typedef struct RhiDraw {
    uint32_t vertices; /**< The number of vertices. */
    uint32_t instances; /**< The number of instances. */
    uint32_t first_vertex; /**< The first vertex. */
    uint32_t first_instance; /**< The first instance. */
} RhiDraw;
#define RHI_OP_DRAW 16u

/** Draws indexed vertices. */
typedef struct RhiDrawIndexed {
    uint32_t indices; /**< The number of indices. */
    uint32_t instances; /**< The number of instances. */
    uint32_t first_index; /**< The first index, from the start of the bound range. */
    int32_t base_vertex; /**< What is added to each index. */
    uint32_t first_instance; /**< The first instance. */
} RhiDrawIndexed;
#define RHI_OP_DRAW_INDEXED 17u

/** Draws from records that are `INDIRECT_STRIDE` apart. */
typedef struct RhiDrawIndirect {
    uint64_t offset; /**< Where the first record starts. */
    /**
     * Where a `u32` of at most `draws` tells how many records are in use, or `u64::MAX`. The rest draw nothing,
     * so a backend may ignore it.
     */
    uint64_t count_offset;
    RhiObjectId buffer; /**< The buffer of both, with the usage `INDIRECT | STORAGE | VERTEX`, in the state `Read`. */
    uint32_t draws; /**< The number of records. */
    uint32_t indexed; /**< Not zero if the draws are indexed. */
    uint32_t reserved; /**< Zero. */
} RhiDrawIndirect;
#define RHI_OP_DRAW_INDIRECT 18u

/** Runs workgroups. */
typedef struct RhiDispatch {
    uint32_t workgroups[3]; /**< Their number in X, Y and Z. */
} RhiDispatch;
#define RHI_OP_DISPATCH 19u

/** Runs the workgroups that one indirect record names. */
typedef struct RhiDispatchIndirect {
    uint64_t offset; /**< Where the record starts. */
    RhiObjectId buffer; /**< The buffer, as for `DrawIndirect`. */
    uint32_t reserved; /**< Zero. */
} RhiDispatchIndirect;
#define RHI_OP_DISPATCH_INDIRECT 20u

/** Zeroes a range of a buffer. */
typedef struct RhiClearBuffer {
    uint64_t offset; /**< Where the range starts; a multiple of 4. */
    uint64_t size; /**< Its bytes; a multiple of 4. */
    RhiObjectId buffer; /**< The buffer. */
    uint32_t reserved; /**< Zero. */
} RhiClearBuffer;
#define RHI_OP_CLEAR_BUFFER 21u

/** Copies between two different buffers. The offsets and the size are multiples of 4. */
typedef struct RhiCopyBuffer {
    RhiObjectId source; /**< The buffer that is read. */
    RhiObjectId destination; /**< The buffer that is written. */
    uint64_t source_offset; /**< Where reading starts. */
    uint64_t destination_offset; /**< Where writing starts. */
    uint64_t size; /**< The number of bytes. */
} RhiCopyBuffer;
#define RHI_OP_COPY_BUFFER 22u

/**
 * Rows of texels in a buffer, top row first.
 *
 * The offset and the pitches are multiples of the block's bytes, and the offset also of 4 for depth and stencil.
 * They need have no other alignment, though the host's own uploads and readbacks use offsets that are multiples of
 * 512 and pitches that are multiples of 256. The buffer may end right after the last row, and the bytes between
 * rows are never written.
 */
typedef struct RhiBufferRegion {
    uint64_t offset; /**< Where the first row starts. */
    RhiObjectId buffer; /**< The buffer. */
    uint32_t row_pitch; /**< Bytes from one row of blocks to the next; at least one row's bytes. */
    uint32_t rows_per_image; /**< Rows of blocks from one slice or layer to the next; at least one image's rows. */
    uint32_t reserved; /**< Zero. */
} RhiBufferRegion;

/** A part of a depth-stencil texture. */
typedef uint32_t RhiAspect;
#define RHI_ASPECT_ALL 0u /**< Everything that the format has. */
#define RHI_ASPECT_DEPTH 1u /**< Only the depth. */
#define RHI_ASPECT_STENCIL 2u /**< Only the stencil. */

/**
 * A corner of a box in a texture.
 *
 * A copy's extent is in texels and lies within the mip's own size. For a compressed format it starts on a block,
 * and ends on a block or at the edge of the mip. A depth-stencil copy covers the whole width and height.
 */
typedef struct RhiTextureRegion {
    RhiObjectId texture; /**< The texture. */
    uint32_t mip; /**< The mip. */
    uint32_t origin[3]; /**< X, Y, and the slice of a 3D texture or else the layer. */
    /** In a copy with a buffer, `All` only if the format has one aspect. Between textures, always `All`. */
    RhiAspect aspect;
} RhiTextureRegion;

/** Copies rows from a buffer into a texture with one sample. The only depth format so written is `Depth16Unorm`. */
typedef struct RhiCopyBufferToTexture {
    RhiBufferRegion source; /**< What is read. */
    RhiTextureRegion destination; /**< What is written. */
    uint32_t extent[3]; /**< Width, height, and slices or layers. */
    uint32_t reserved; /**< Zero. */
} RhiCopyBufferToTexture;
#define RHI_OP_COPY_BUFFER_TO_TEXTURE 23u

/** Copies rows from a texture with one sample into a buffer. */
typedef struct RhiCopyTextureToBuffer {
    RhiBufferRegion destination; /**< What is written. */
    RhiTextureRegion source; /**< What is read. */
    uint32_t extent[3]; /**< Width, height, and slices or layers. */
    uint32_t reserved; /**< Zero. */
} RhiCopyTextureToBuffer;
#define RHI_OP_COPY_TEXTURE_TO_BUFFER 24u

/**
 * Copies between different subresources whose formats differ at most in sRGB, and whose sample counts are equal.
 * Multisampled ones are copied whole. One may be 3D and the other of a 2D kind; 1D goes only with 1D.
 */
typedef struct RhiCopyTexture {
    RhiTextureRegion source; /**< What is read. */
    RhiTextureRegion destination; /**< What is written. */
    uint32_t extent[3]; /**< Width, height, and slices or layers. A partial block is at the edge of both mips. */
} RhiCopyTexture;
#define RHI_OP_COPY_TEXTURE 25u

/** Begins an occlusion query in the pass's set. */
typedef struct RhiBeginOcclusionQuery {
    uint32_t query; /**< The index of the query. */
} RhiBeginOcclusionQuery;
#define RHI_OP_BEGIN_OCCLUSION_QUERY 26u

/** Ends the occlusion query. */
typedef struct RhiEndOcclusionQuery {
    uint32_t query; /**< The index of the query. */
} RhiEndOcclusionQuery;
#define RHI_OP_END_OCCLUSION_QUERY 27u

/** Writes the time at which all earlier commands are done. In a pass only with the feature `PASS_TIMESTAMPS`. */
typedef struct RhiWriteTimestamp {
    RhiObjectId set; /**< The query set. */
    uint32_t query; /**< The index of the query. */
} RhiWriteTimestamp;
#define RHI_OP_WRITE_TIMESTAMP 28u

/**
 * Writes results without gaps, and makes those queries ready to be written again. Each was written exactly once
 * since then, in this list, and a list resolves all that it writes. Only outside passes.
 */
typedef struct RhiResolveQueries {
    uint64_t offset; /**< Where the first result goes; a multiple of 8. */
    RhiObjectId buffer; /**< The buffer. */
    RhiObjectId set; /**< The query set. */
    uint32_t first; /**< The first query. */
    uint32_t count; /**< The number of queries. */
} RhiResolveQueries;
#define RHI_OP_RESOLVE_QUERIES 29u

/**
 * Opens a group for debuggers, named by the UTF-8 in the tail.
 * Its tail is an array of `u8`.
 */
#define RHI_OP_PUSH_DEBUG_GROUP 30u

/** Closes the innermost group. */
#define RHI_OP_POP_DEBUG_GROUP 31u

/**
 * Marks a place for debuggers with the UTF-8 in the tail.
 * Its tail is an array of `u8`.
 */
#define RHI_OP_DEBUG_MARKER 32u

/**
 * Since ABI 1.1. Runs the commands of one of the list's bundles, in a render pass, as if they stood here. The host
 * puts them here itself for a backend that lacks this command.
 */
typedef struct RhiRunBundle {
    uint32_t bundle; /**< Its place among the list's bundles. */
    uint32_t objects_before; /**< What is added to each of its `ObjectId`s. */
} RhiRunBundle;
#define RHI_OP_RUN_BUNDLE 33u

/** Since ABI 1.1. Begins a query of the kind `Statistics`, in a pass that has none open. */
typedef struct RhiBeginStatisticsQuery {
    RhiObjectId set; /**< The query set. */
    uint32_t query; /**< The index of the query. */
} RhiBeginStatisticsQuery;
#define RHI_OP_BEGIN_STATISTICS_QUERY 34u

/** Since ABI 1.1. Ends that query, in the same pass. */
typedef struct RhiEndStatisticsQuery {
    RhiObjectId set; /**< The query set. */
    uint32_t query; /**< The index of the query. */
} RhiEndStatisticsQuery;
#define RHI_OP_END_STATISTICS_QUERY 35u

/** Since ABI 1.1. Builds a [structure](crate::RAY_QUERY), outside passes. */
typedef struct RhiBuildStructure {
    RhiObjectId structure; /**< The structure. */
    RhiObjectId input; /**< The buffer that starts with its elements, in the state `Read`. */
    /** A buffer with the usage `STORAGE` to work in, which is in no barrier and holds nothing. */
    RhiObjectId scratch;
    uint32_t instances; /**< For a structure of instances, how many there are. */
    uint32_t is_refit; /**< Not zero if it may keep the shape of the last build. */
} RhiBuildStructure;
#define RHI_OP_BUILD_STRUCTURE 36u

/**
 * Since ABI 1.1. Builds a structure from the instances in the tail. A backend declares this only if it cannot read
 * instances from a buffer, since the host must wait for those that the GPU wrote.
 * Its tail is an array of `PlacedStructure`.
 */
typedef struct RhiBuildFromInstances {
    RhiObjectId structure; /**< The structure. */
} RhiBuildFromInstances;
#define RHI_OP_BUILD_FROM_INSTANCES 37u

/** Since ABI 1.1. Fills what `create_compacted` made, outside passes. */
typedef struct RhiCompactStructure {
    RhiObjectId source; /**< What that was made for. */
    RhiObjectId destination; /**< What it made. */
} RhiCompactStructure;
#define RHI_OP_COMPACT_STRUCTURE 38u

/** Since ABI 1.1. Runs the first stage of a pipeline that has a mesh stage, outside any query. */
typedef struct RhiDrawMesh {
    uint32_t workgroups[3]; /**< The workgroups in X, Y and Z. */
} RhiDrawMesh;
#define RHI_OP_DRAW_MESH 39u

/** Since ABI 1.1. As `DrawMesh`, from records like those of dispatches. */
typedef struct RhiDrawMeshIndirect {
    RhiDrawIndirect records; /**< Where they are. Its `indexed` means nothing. */
} RhiDrawMeshIndirect;
#define RHI_OP_DRAW_MESH_INDIRECT 40u

/**
 * Since ABI 1.1. Sets the group of [arrays](crate::BINDLESS), for a backend that must know which of their elements the
 * pass writes. The tail has the binding and index of each. Other backends are sent `SetBindGroup`.
 * Its tail is an array of `[u32 ; 2]`.
 */
typedef struct RhiSetArrays {
    uint32_t index; /**< The shader's `@group`. */
    RhiObjectId group; /**< The bind group. */
} RhiSetArrays;
#define RHI_OP_SET_ARRAYS 41u

/**
 * The kinds of object that a device makes. Their numbers imply no order: an object is destroyed before
 * those that it was made from, whatever their kinds.
 */
typedef uint32_t RhiObjectKind;
#define RHI_OBJECT_KIND_NONE 0u /**< No object. */
#define RHI_OBJECT_KIND_BUFFER 1u /**< A buffer. */
#define RHI_OBJECT_KIND_TEXTURE 2u /**< A texture. */
#define RHI_OBJECT_KIND_VIEW 3u /**< A view of a texture. */
#define RHI_OBJECT_KIND_SAMPLER 4u /**< A sampler. */
#define RHI_OBJECT_KIND_QUERY_SET 5u /**< A query set. */
#define RHI_OBJECT_KIND_BIND_GROUP_LAYOUT 6u /**< A bind group layout. */
#define RHI_OBJECT_KIND_BIND_GROUP 7u /**< A bind group. */
#define RHI_OBJECT_KIND_PIPELINE_LAYOUT 8u /**< A pipeline layout. */
#define RHI_OBJECT_KIND_RENDER_PIPELINE 9u /**< A render pipeline. */
#define RHI_OBJECT_KIND_COMPUTE_PIPELINE 10u /**< A compute pipeline. */
#define RHI_OBJECT_KIND_SURFACE 11u /**< A surface. */
#define RHI_OBJECT_KIND_LIST 12u /**< A command list. */
/** Since ABI 1.1. Memory in which textures take turns, from the extension `ALIASING`. */
#define RHI_OBJECT_KIND_SHARED_MEMORY 13u
#define RHI_OBJECT_KIND_STRUCTURE 14u /**< Since ABI 1.1. An acceleration structure, from the extension `RAY_QUERY`. */

/** An entry of a list's table. It never grows. */
typedef struct RhiObjectRef {
    RhiHandle handle; /**< The backend's object. */
    RhiObjectKind kind; /**< What it is. */
} RhiObjectRef;

/** Borrowed elements. The pointer may be null when there are none. */
typedef struct RhiU64Slice { const uint64_t *data; size_t len; } RhiU64Slice;

/** Borrowed elements. The pointer may be null when there are none. */
typedef struct RhiObjectRefSlice { const RhiObjectRef *data; size_t len; } RhiObjectRefSlice;

/**
 * What a buffer, or a mip of a texture's layer, is ready for. Depth and stencil share one state.
 *
 * Between lists a buffer is in `Read`, and a texture is wholly in one state that follows from its usage.
 */
typedef uint32_t RhiState;
#define RHI_STATE_UNDEFINED 0u /**< A new texture. Only ever the `before` of its first barrier. */
#define RHI_STATE_READ 1u /**< A buffer: every read that its usage allows, in any stage, and the source of copies. */
/** A texture: read by any stage. A depth-stencil texture can be a read-only attachment at the same time. */
#define RHI_STATE_SAMPLED 2u
#define RHI_STATE_STORAGE 3u /**< A buffer in a read-write storage binding, or a texture in any storage binding. */
#define RHI_STATE_COPY_SOURCE 4u /**< A texture: the source of copies. */
#define RHI_STATE_COPY_DESTINATION 5u /**< The destination of copies, of `ClearBuffer` and of `ResolveQueries`. */
#define RHI_STATE_COLOR_TARGET 6u /**< A colour attachment, which may also be resolved from as its pass ends. */
#define RHI_STATE_DEPTH_TARGET 7u /**< A depth-stencil attachment that may be written. */
#define RHI_STATE_RESOLVE_TARGET 8u /**< What a colour attachment is resolved into. */

/** Some mips of some layers. A 3D texture has one layer. */
typedef struct RhiSubresources {
    uint32_t first_mip; /**< The first mip. */
    uint32_t mips; /**< The number of mips. */
    uint32_t first_layer; /**< The first layer. */
    uint32_t layers; /**< The number of layers. */
} RhiSubresources;

/**
 * Orders all earlier use in one state before all later use in another, earlier lists included. Equal states order
 * one write before the next use. One `Barriers` command names a subresource at most once.
 */
typedef struct RhiBarrier {
    RhiObjectKind kind; /**< `Buffer` or `Texture`. */
    RhiObjectId object; /**< The buffer or texture. */
    RhiState before; /**< The state that it is in. */
    RhiState after; /**< The state that it is needed in. */
    RhiSubresources range; /**< For a texture, which part. */
    /** Since ABI 1.1, and a hint. The only shader stages that used it in `before`, or none if any may have. */
    RhiStages stages;
    /**
     * Since ABI 1.1, and a hint. No incomplete work uses the bytes of this buffer that are used in `after`, so there
     * is nothing to wait for.
     */
    bool is_idle;
    /**
     * Since ABI 1.1. This texture is in [shared memory](crate::ALIASING), which another may have used since. It is at
     * rest, and what it held is not needed.
     */
    bool takes_memory;
    /** Since ABI 1.1. This texture goes to rest, and is not used again before it takes its memory back. */
    bool yields_memory;
    uint8_t padding_1_1[1]; /**< Never read. */
} RhiBarrier;

/** Borrowed elements that may grow. Read them with `RHI_ELEMENT`. */
typedef struct RhiBarrierArray { const RhiBarrier *data; size_t len; size_t stride; } RhiBarrierArray;

/** Commands that many lists share. It never grows. */
typedef struct RhiBundleRef {
    RhiU64Slice words; /**< They set a pipeline before all that depends on one, and run no other bundle. */
} RhiBundleRef;

/** Borrowed elements. The pointer may be null when there are none. */
typedef struct RhiBundleRefSlice { const RhiBundleRef *data; size_t len; } RhiBundleRefSlice;

/** A recorded list. */
typedef struct RhiListDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiStr label; /**< A name for debuggers. */
    RhiU64Slice words; /**< The commands. */
    RhiObjectRefSlice objects; /**< What their `ObjectId`s index. The first entry is no object. */
    RhiBarrierArray barriers; /**< What their `Barriers` index. */
    RhiBundleRefSlice bundles; /**< Since ABI 1.1. What their `RunBundle`s index. */
} RhiListDesc;

/** A colour attachment. Its `@location` is its place in the tail. */
typedef struct RhiColorAttachment {
    RhiObjectId view; /**< The view, or none to leave the location unused. */
    uint32_t slice; /**< The slice to draw into, if the view is 3D. */
    RhiObjectId resolve; /**< The 2D view of the same format that the samples are averaged into, or none. */
    RhiLoadOp load; /**< What it starts with. */
    RhiStoreOp store; /**< Whether the result is kept. */
    /** The bits of four `u32`, `i32` or `f32`, as the format's encoding says. Floats are linear, even for sRGB. */
    uint32_t clear[4];
} RhiColorAttachment;

/** An instance of a structure of triangles or boxes. */
typedef struct RhiPlacedStructure {
    float transform[12]; /**< Three rows of four, from the structure's space to the scene's. It can be inverted. */
    uint32_t custom_data; /**< What shaders are told, in 24 bits. */
    uint32_t mask; /**< The rays that see it, in 8 bits. */
    RhiObjectId structure; /**< The structure, which has been built. */
    uint32_t flags; /**< The bits of its `InstanceFlags`. */
} RhiPlacedStructure;

/**
 * The bytes of an indirect record.
 *
 * The host never passes on a game's own arguments. A compute pass checks them and writes records of eight words into
 * a buffer of the host's, with all zeroes for a call that is out of range or past the count:
 *
 * | Words | Draw | Indexed draw | Dispatch |
 * | --- | --- | --- | --- |
 * | 0 to 2 | first vertex, first instance, 0 | base vertex, first instance, 0 | x, y, z |
 * | 3 on | vertices, instances, first vertex, first instance | indices, instances, first index, base vertex, first instance | x, y, z |
 *
 * The first three words serve APIs whose built-ins leave out these values.
 */
#define RHI_INDIRECT_STRIDE 32

#define RHI_INDIRECT_ARGUMENTS 12 /**< Where in an indirect record the usual arguments start. */

/** The first word of a command. */
typedef struct RhiHeader {
    uint16_t opcode; /**< Which command it is. */
    uint16_t payload_words; /**< The words of the command's struct. */
    uint32_t tail_bytes; /**< The bytes of the tail, without padding. */
} RhiHeader;

/** A set of commands: bit N stands for opcode N. */
typedef uint64_t RhiCommandSet;

/**
 * Lends a `VulkanDevice`. A texture's handle is a `VkImage`.
 * The id of "rhi.interop.vulkan/1".
 */
#define RHI_VULKAN_INTEROP UINT64_C(0x1e0a9b48131b14ba)

/**
 * Lends a `GlDevice`. A texture's handle is its name.
 * The id of "rhi.interop.gl/1".
 */
#define RHI_GL_INTEROP UINT64_C(0x924f515d78a0270e)

/**
 * Lends a `Dx12Device`. A texture's handle is the address of its `ID3D12Resource`.
 * The id of "rhi.interop.dx12/1".
 */
#define RHI_DX12_INTEROP UINT64_C(0xe6e1dda984e0f396)

/** A device as Vulkan knows it. */
typedef struct RhiVulkanDevice {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint32_t queue_family; /**< The family of `queue`, which is that family's first. */
    RhiHandle get_instance_proc_addr; /**< `vkGetInstanceProcAddr`. */
    RhiHandle instance; /**< The `VkInstance`. */
    RhiHandle physical_device; /**< The `VkPhysicalDevice`. */
    RhiHandle device; /**< The `VkDevice`. */
    RhiHandle queue; /**< The `VkQueue` that runs every list. It may be used only while it is lent. */
} RhiVulkanDevice;

/** A device as OpenGL knows it. While it is lent, its context is current. */
typedef struct RhiGlDevice {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiHandle display; /**< The `EGLDisplay`, or on Windows the `HDC`. */
    RhiHandle context; /**< The `EGLContext`, or on Windows the `HGLRC`. */
    RhiHandle loader; /**< The first argument of `get_proc_address`. */
    /** The address of an OpenGL function, or null. It may be called only while the device is lent. */
    const void *(*get_proc_address)(RhiHandle loader, RhiStr name);
} RhiGlDevice;

/** A device as Direct3D 12 knows it. Neither interface comes with a reference of its own. */
typedef struct RhiDx12Device {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiHandle device; /**< The `ID3D12Device`. */
    RhiHandle queue; /**< The direct `ID3D12CommandQueue` that runs every list. */
} RhiDx12Device;

/** A texture as the GPU API knows it. */
typedef struct RhiNativeTexture {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint32_t format; /**< The `VkFormat`, OpenGL internal format or `DXGI_FORMAT` that it really has. */
    uint64_t handle; /**< The `VkImage`, the OpenGL name, or the address of the `ID3D12Resource`. */
    /** The `VkImageLayout` or `D3D12_RESOURCE_STATES` that it is in, and must be left in. Zero on OpenGL. */
    uint32_t state;
    uint32_t target; /**< The OpenGL target that it binds to. Zero elsewhere. */
} RhiNativeTexture;

/** Takes the struct that an extension lends, which is valid until it returns. */
typedef void (*RhiVisitFn)(RhiHandle context, const void *native);

/** What a device's `query` gives for one of the interop extensions. */
typedef struct RhiInteropTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Null: the extension is a part of its device. */
    RhiQueryFn query; /**< Null. */
    /**
     * Unless it fails first, calls `visit` once, on any thread, and waits for it. What that gives the GPU runs after
     * all earlier submissions, and before any later one is complete. It never overlaps `submit` or `present`.
     */
    RhiStatus (*lend)(RhiHandle object, RhiVisitFn visit, RhiHandle context, const RhiErrorSink *error);
    /** Fills in as much of `out` as its size allows, for a texture that is in `state`. */
    RhiStatus (*describe_texture)(
        RhiHandle object, RhiHandle texture, RhiState state, RhiNativeTexture *out, const RhiErrorSink *error);
    /**
     * Makes a texture around the program's own, which is as `desc` says and outlives the result. It starts in
     * `state`, with its contents. Destroying the result leaves the program's texture as it is.
     */
    RhiStatus (*wrap_texture)(
        RhiHandle object, const RhiTextureDesc *desc, uint64_t handle, RhiState state, RhiHandle *out, const RhiErrorSink *error);
} RhiInteropTable;

/**
 * How a component's table starts. It never grows, since the interface's methods follow it, in order, and count
 * towards its size. Each takes the object, its own arguments, an `AnswerSink` and an `ErrorSink`.
 */
typedef struct RhiComponentTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Destroys the instance. */
    RhiQueryFn query; /**< Finds another interface of the component. Null when there are none. */
    /** A digest of each method's arguments, by which two Rust sides notice that they disagree. It may be empty. */
    RhiU64Slice shapes;
} RhiComponentTable;

/**
 * A shader language. Its factory's name is the language's, and is also the extension of its files.
 *
 * A portable language is turned into WGSL, and so runs on every backend. A native one goes unchanged to one
 * backend, in a `ShaderStage` whose language is the id of `rhi.shader.<name>/1`.
 */
typedef struct RhiShaderLanguageTable {
    RhiComponentTable head; /**< Its size is that of this whole table. */
    /**
     * The name of the backend that takes it unchanged, or nothing if it is portable.
     * It answers with the bytes of a String.
     */
    RhiStatus (*backend)(RhiHandle object, const RhiAnswerSink *answer, const RhiErrorSink *error);
    /**
     * Translates a portable language. `path` is the source's file, for messages and for finding its neighbours.
     * It answers with the bytes of a String.
     */
    RhiStatus (*to_wgsl)(
        RhiHandle object, RhiStr source, RhiStr path, const RhiAnswerSink *answer, const RhiErrorSink *error);
} RhiShaderLanguageTable;
#define RHI_SHADER_LANGUAGE UINT64_C(0xdf1d6affe65c2e8a) /**< The id of "rhi.shader-language/1". */

/**
 * One compilation of a shader to SPIR-V, which then runs on every backend. Its factory's name is the language's,
 * and is also the extension of its files. The host reads every file, so that a game can keep them anywhere.
 */
typedef struct RhiShaderCompilerTable {
    RhiComponentTable head; /**< Its size is that of this whole table. */
    /**
     * Adds a file, of which the first is the shader itself. Gives the names that it may include, one on each line.
     * It answers with the bytes of a String.
     */
    RhiStatus (*add_file)(
        RhiHandle object, RhiStr path, RhiStr text, const RhiAnswerSink *answer, const RhiErrorSink *error);
    /** Says which file it is that the file `from` calls `name`. For a name that was not found, this is not called. */
    RhiStatus (*resolve)(
        RhiHandle object, RhiStr from, RhiStr name, RhiStr path, const RhiAnswerSink *answer, const RhiErrorSink *error);
    /** Defines a macro. */
    RhiStatus (*define)(
        RhiHandle object, RhiStr name, RhiStr value, const RhiAnswerSink *answer, const RhiErrorSink *error);
    /** Asks for an entry point, with the bits of its stage. An empty name leaves the choice to the compiler. */
    RhiStatus (*add_entry_point)(
        RhiHandle object, RhiStr name, uint32_t stage, const RhiAnswerSink *answer, const RhiErrorSink *error);
    /**
     * Compiles it, with every entry point that it has unless some were named.
     * It answers with the bytes of a Vec < u8 >.
     */
    RhiStatus (*to_spirv)(RhiHandle object, const RhiAnswerSink *answer, const RhiErrorSink *error);
} RhiShaderCompilerTable;
#define RHI_SHADER_COMPILER UINT64_C(0x02112032df9496ad) /**< The id of "rhi.shader-compiler/1". */

/**
 * WGSL text, validated and without overrides. It may hold other entry points too. The plugin's translation must
 * keep WGSL's defined results, and must keep out-of-range accesses inside the resource.
 * The id of "rhi.shader.wgsl/1".
 */
#define RHI_WGSL UINT64_C(0x17f1a8196762eec4)

/**
 * SPIR-V 1.3 for Vulkan, aligned to 4, with one entry point. Descriptor sets and bindings are the `@group` and
 * `@binding` numbers, immediates are push constants, indexing is bounds-checked, and Y is not flipped. With a
 * mesh or task stage, ray queries or arrays of resources, it is SPIR-V 1.5.
 * The id of "rhi.shader.spirv/1".
 */
#define RHI_SPIRV UINT64_C(0x4feaa4f5f9b98d9d)

/** The workgroups of a task or mesh stage in each dimension, for one draw or one workgroup of tasks. */
#define RHI_MAX_MESH_GRID_SIDE 65535

#define RHI_MAX_MESH_GRID 4194304 /**< Those workgroups in all. */

#define RHI_MAX_MESH_INVOCATIONS 128 /**< The invocations in one of them. */

#define RHI_MAX_MESH_OUTPUTS 256 /**< The vertices that a workgroup of a mesh stage gives, and the primitives. */

#define RHI_MAX_MESH_PAYLOAD 16384 /**< The bytes that a workgroup of tasks passes to its mesh stage. */

/** The bytes of a workgroup's variables and payload together, and of its outputs, where each output takes 16. */
#define RHI_MAX_MESH_MEMORY 28672

/** One stage of a pipeline. A stage that is left out has no code. Descriptors hold it by value, so it never grows. */
typedef struct RhiShaderStage {
    /** The language that the device's table declares, or a native one that the plugin registered. */
    RhiInterfaceId language;
    RhiU8Slice code; /**< The module. */
    RhiStr entry_point; /**< The name of the function to run. */
} RhiShaderStage;

/** How vertices make primitives. A flat value comes from a primitive's first vertex. */
typedef uint32_t RhiTopology;
#define RHI_TOPOLOGY_TRIANGLES 0u /**< Every three make a triangle. */
#define RHI_TOPOLOGY_TRIANGLE_STRIP 1u /**< Each makes a triangle with the two before it. */
#define RHI_TOPOLOGY_LINES 2u /**< Every two make a line. */
#define RHI_TOPOLOGY_LINE_STRIP 3u /**< Each makes a line with the one before it. */
#define RHI_TOPOLOGY_POINTS 4u /**< Each is a point of one pixel. */

/** Which winding faces the viewer, as the picture is seen. */
typedef uint32_t RhiFrontFace;
#define RHI_FRONT_FACE_COUNTER_CLOCKWISE 0u /**< Counter-clockwise. */
#define RHI_FRONT_FACE_CLOCKWISE 1u /**< Clockwise. */

/** Which triangles are dropped. */
typedef uint32_t RhiCull;
#define RHI_CULL_NONE 0u /**< None. */
#define RHI_CULL_FRONT 1u /**< Those that face the viewer. */
#define RHI_CULL_BACK 2u /**< Those that face away. */

/** What a side of the blend equation is multiplied by. `Src` is the shader's output and `Dst` the stored value. */
typedef uint32_t RhiBlendFactor;
#define RHI_BLEND_FACTOR_ZERO 0u /**< 0. */
#define RHI_BLEND_FACTOR_ONE 1u /**< 1. */
#define RHI_BLEND_FACTOR_SRC 2u /**< The source. */
#define RHI_BLEND_FACTOR_ONE_MINUS_SRC 3u /**< 1 minus the source. */
#define RHI_BLEND_FACTOR_SRC_ALPHA 4u /**< The source's alpha. */
#define RHI_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA 5u /**< 1 minus the source's alpha. */
#define RHI_BLEND_FACTOR_DST 6u /**< The destination. */
#define RHI_BLEND_FACTOR_ONE_MINUS_DST 7u /**< 1 minus the destination. */
#define RHI_BLEND_FACTOR_DST_ALPHA 8u /**< The destination's alpha. */
#define RHI_BLEND_FACTOR_ONE_MINUS_DST_ALPHA 9u /**< 1 minus the destination's alpha. */
/** The lesser of the source's alpha and 1 minus the destination's; 1 for alpha itself. */
#define RHI_BLEND_FACTOR_SRC_ALPHA_SATURATED 10u
#define RHI_BLEND_FACTOR_CONSTANT 11u /**< The pass's blend constant. */
#define RHI_BLEND_FACTOR_ONE_MINUS_CONSTANT 12u /**< 1 minus the pass's blend constant. */
#define RHI_BLEND_FACTOR_SRC1 13u /**< Since ABI 1.1. The shader's second output. */
#define RHI_BLEND_FACTOR_ONE_MINUS_SRC1 14u /**< Since ABI 1.1. 1 minus the second output. */
#define RHI_BLEND_FACTOR_SRC1_ALPHA 15u /**< Since ABI 1.1. The second output's alpha. */
#define RHI_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA 16u /**< Since ABI 1.1. 1 minus the second output's alpha. */

/** How the two sides of the blend equation are combined. */
typedef uint32_t RhiBlendOp;
#define RHI_BLEND_OP_ADD 0u /**< Source plus destination. */
#define RHI_BLEND_OP_SUBTRACT 1u /**< Source minus destination. */
#define RHI_BLEND_OP_REVERSE_SUBTRACT 2u /**< Destination minus source. */
#define RHI_BLEND_OP_MIN 3u /**< The lesser. Both factors must be `One`. */
#define RHI_BLEND_OP_MAX 4u /**< The greater. Both factors must be `One`. */

/** The blend equation for the colour channels or for alpha. */
typedef struct RhiBlendEquation {
    RhiBlendFactor src; /**< Multiplies the shader's output. */
    RhiBlendFactor dst; /**< Multiplies the stored value. */
    RhiBlendOp op; /**< Combines the two. */
} RhiBlendEquation;

/** The channels that a pipeline writes. */
typedef uint32_t RhiColorWrites;
#define RHI_COLOR_WRITES_RED (UINT32_C(1) << 0) /**< Red. */
#define RHI_COLOR_WRITES_GREEN (UINT32_C(1) << 1) /**< Green. */
#define RHI_COLOR_WRITES_BLUE (UINT32_C(1) << 2) /**< Blue. */
#define RHI_COLOR_WRITES_ALPHA (UINT32_C(1) << 3) /**< Alpha. */

/** One colour output of a pipeline. Its `@location` is its place in the array. */
typedef struct RhiColorTarget {
    RhiFormat format; /**< `None` leaves the location unused. */
    RhiColorWrites writes; /**< The channels that are written. Empty if the shader has no such output. */
    RhiBlendEquation color; /**< For red, green and blue, if `blends`. */
    RhiBlendEquation alpha; /**< For alpha, if `blends`. */
    bool blends; /**< Whether to blend. */
    uint8_t padding[3]; /**< Never read. */
} RhiColorTarget;

/** What happens to a stored stencil value. */
typedef uint32_t RhiStencilOp;
#define RHI_STENCIL_OP_KEEP 0u /**< It stays. */
#define RHI_STENCIL_OP_ZERO 1u /**< It becomes 0. */
#define RHI_STENCIL_OP_REPLACE 2u /**< It becomes the pass's stencil reference. */
#define RHI_STENCIL_OP_INVERT 3u /**< Its bits are inverted. */
#define RHI_STENCIL_OP_INCREMENT_CLAMP 4u /**< It goes up by 1, stopping at 255. */
#define RHI_STENCIL_OP_DECREMENT_CLAMP 5u /**< It goes down by 1, stopping at 0. */
#define RHI_STENCIL_OP_INCREMENT_WRAP 6u /**< It goes up by 1, wrapping. */
#define RHI_STENCIL_OP_DECREMENT_WRAP 7u /**< It goes down by 1, wrapping. */

/** When a new value passes against a stored one. */
typedef uint32_t RhiCompare;
#define RHI_COMPARE_ALWAYS 0u /**< Always. */
#define RHI_COMPARE_NEVER 1u /**< Never. */
#define RHI_COMPARE_LESS 2u /**< When it is less. */
#define RHI_COMPARE_EQUAL 3u /**< When it is equal. */
#define RHI_COMPARE_LESS_EQUAL 4u /**< When it is less or equal. */
#define RHI_COMPARE_GREATER 5u /**< When it is greater. */
#define RHI_COMPARE_NOT_EQUAL 6u /**< When it differs. */
#define RHI_COMPARE_GREATER_EQUAL 7u /**< When it is greater or equal. */

/** The stencil test for one side of a triangle. The default passes always and changes nothing. */
typedef struct RhiStencilFace {
    RhiCompare compare; /**< Compares the reference with the stored value. */
    RhiStencilOp fail; /**< When the stencil test fails. */
    RhiStencilOp depth_fail; /**< When the stencil test passes and the depth test fails. */
    RhiStencilOp pass; /**< When both pass. */
} RhiStencilFace;

/** An offset added to the depth of triangles. */
typedef struct RhiDepthBias {
    int32_t constant; /**< In units of the format's smallest step. */
    float slope; /**< Times the triangle's greatest depth slope. */
    float clamp; /**< The greatest offset, or zero for no bound. */
} RhiDepthBias;

/** One vertex buffer of a pipeline. Its slot is its place in the array; a slot with no attributes is not used. */
typedef struct RhiVertexStream {
    uint32_t stride; /**< Bytes between elements, a multiple of 4. Zero gives every vertex the same element. */
    bool per_instance; /**< Whether it steps once an instance instead of once a vertex. */
    uint8_t padding[3]; /**< Never read. */
} RhiVertexStream;

/** Borrowed elements that may grow. Read them with `RHI_ELEMENT`. */
typedef struct RhiVertexStreamArray { const RhiVertexStream *data; size_t len; size_t stride; } RhiVertexStreamArray;

/** The format of a vertex attribute, named and laid out as in WebGPU. */
typedef uint32_t RhiVertexFormat;
#define RHI_VERTEX_FORMAT_UINT8 0u /**< 1 components in 1 bytes. */
#define RHI_VERTEX_FORMAT_UINT8X2 1u /**< 2 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_UINT8X4 2u /**< 4 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_SINT8 3u /**< 1 components in 1 bytes. */
#define RHI_VERTEX_FORMAT_SINT8X2 4u /**< 2 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_SINT8X4 5u /**< 4 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_UNORM8 6u /**< 1 components in 1 bytes. */
#define RHI_VERTEX_FORMAT_UNORM8X2 7u /**< 2 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_UNORM8X4 8u /**< 4 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_SNORM8 9u /**< 1 components in 1 bytes. */
#define RHI_VERTEX_FORMAT_SNORM8X2 10u /**< 2 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_SNORM8X4 11u /**< 4 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_UINT16 12u /**< 1 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_UINT16X2 13u /**< 2 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_UINT16X4 14u /**< 4 components in 8 bytes. */
#define RHI_VERTEX_FORMAT_SINT16 15u /**< 1 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_SINT16X2 16u /**< 2 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_SINT16X4 17u /**< 4 components in 8 bytes. */
#define RHI_VERTEX_FORMAT_UNORM16 18u /**< 1 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_UNORM16X2 19u /**< 2 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_UNORM16X4 20u /**< 4 components in 8 bytes. */
#define RHI_VERTEX_FORMAT_SNORM16 21u /**< 1 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_SNORM16X2 22u /**< 2 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_SNORM16X4 23u /**< 4 components in 8 bytes. */
#define RHI_VERTEX_FORMAT_FLOAT16 24u /**< 1 components in 2 bytes. */
#define RHI_VERTEX_FORMAT_FLOAT16X2 25u /**< 2 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_FLOAT16X4 26u /**< 4 components in 8 bytes. */
#define RHI_VERTEX_FORMAT_FLOAT32 27u /**< 1 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_FLOAT32X2 28u /**< 2 components in 8 bytes. */
#define RHI_VERTEX_FORMAT_FLOAT32X3 29u /**< 3 components in 12 bytes. */
#define RHI_VERTEX_FORMAT_FLOAT32X4 30u /**< 4 components in 16 bytes. */
#define RHI_VERTEX_FORMAT_UINT32 31u /**< 1 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_UINT32X2 32u /**< 2 components in 8 bytes. */
#define RHI_VERTEX_FORMAT_UINT32X3 33u /**< 3 components in 12 bytes. */
#define RHI_VERTEX_FORMAT_UINT32X4 34u /**< 4 components in 16 bytes. */
#define RHI_VERTEX_FORMAT_SINT32 35u /**< 1 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_SINT32X2 36u /**< 2 components in 8 bytes. */
#define RHI_VERTEX_FORMAT_SINT32X3 37u /**< 3 components in 12 bytes. */
#define RHI_VERTEX_FORMAT_SINT32X4 38u /**< 4 components in 16 bytes. */
#define RHI_VERTEX_FORMAT_UNORM10_10_10_2 39u /**< 4 components in 4 bytes. */
#define RHI_VERTEX_FORMAT_UNORM8X4_BGRA 40u /**< 4 components in 4 bytes. */

/** One input of a vertex shader. The shader may ignore it, or take more or fewer components. */
typedef struct RhiVertexAttribute {
    uint32_t location; /**< The shader's `@location`. */
    uint32_t stream; /**< The slot of its `VertexStream`. */
    uint32_t offset; /**< Bytes from the start of the element. */
    RhiVertexFormat format; /**< How it is stored. */
} RhiVertexAttribute;

/** Borrowed elements that may grow. Read them with `RHI_ELEMENT`. */
typedef struct RhiVertexAttributeArray { const RhiVertexAttribute *data; size_t len; size_t stride; } RhiVertexAttributeArray;

/** Borrowed elements that may grow. Read them with `RHI_ELEMENT`. */
typedef struct RhiColorTargetArray { const RhiColorTarget *data; size_t len; size_t stride; } RhiColorTargetArray;

/** A render pipeline. State for an aspect that `depth_format` lacks is zero. */
typedef struct RhiRenderPipelineDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiTopology topology; /**< How vertices make primitives. */
    RhiStr label; /**< A name for debuggers. */
    RhiShaderStage vertex; /**< The vertex stage. */
    /** The fragment stage, if any. Its inputs are some of the vertex outputs, matched by location. */
    RhiShaderStage fragment;
    RhiVertexStreamArray streams; /**< The vertex buffers. */
    RhiVertexAttributeArray attributes; /**< The vertex inputs. */
    RhiColorTargetArray colors; /**< The colour outputs. The shader may have more, which are dropped. */
    RhiIndexFormat strip_index_format; /**< The format of every indexed draw, if the topology is a strip. */
    RhiFrontFace front_face; /**< Which winding faces the viewer. */
    RhiCull cull; /**< Which triangles are dropped. */
    RhiFormat depth_format; /**< `None` when there is no depth-stencil target. */
    RhiCompare depth_compare; /**< The depth test. */
    RhiDepthBias depth_bias; /**< The depth offset. */
    RhiStencilFace stencil_front; /**< The stencil test of front faces, points and lines. */
    RhiStencilFace stencil_back; /**< The stencil test of back faces. */
    uint32_t stencil_read_mask; /**< The stencil bits that are compared. */
    uint32_t stencil_write_mask; /**< The stencil bits that are written. */
    uint32_t samples; /**< The targets' sample count. */
    uint32_t sample_mask; /**< The samples that are written. */
    bool depth_write; /**< Whether depth is written. */
    bool depth_clamp; /**< Whether depth is clamped instead of clipped. */
    bool alpha_to_coverage; /**< Whether the first output's alpha masks samples. */
    bool wireframe; /**< Whether only the edges of triangles are drawn. */
    uint8_t padding[4]; /**< Never read. */
    /**
     * Since ABI 1.1. The stages that the program promises stay in range and end their loops. A plugin may leave out
     * its checks of those.
     */
    RhiStages trusted;
    uint32_t clip_distances; /**< Since ABI 1.1. How many clip distances the vertex stage gives. */
    RhiShaderStage task; /**< Since ABI 1.1. The task stage, if any. */
    /**
     * Since ABI 1.1. The mesh stage. With one there is no vertex stage and no vertex input, and the topology is that
     * of its primitives.
     */
    RhiShaderStage mesh;
} RhiRenderPipelineDesc;

/** A compute pipeline. */
typedef struct RhiComputePipelineDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiStr label; /**< A name for debuggers. */
    RhiShaderStage compute; /**< The compute stage. */
    /**
     * Since ABI 1.1. The stages that the program promises stay in range and end their loops. A plugin may leave out
     * its checks of those.
     */
    RhiStages trusted;
    uint8_t padding_1_1[4]; /**< Never read. */
} RhiComputePipelineDesc;

/** The ABI of this release. A plugin exports it as the data symbol `rhi_abi_version`. */
#define RHI_ABI_VERSION_MAJOR 1
/** The ABI of this release. A plugin exports it as the data symbol `rhi_abi_version`. */
#define RHI_ABI_VERSION_MINOR 1

/** A host and a plugin work together when their major versions are equal. The minor version counts additions. */
typedef struct RhiAbiVersion {
    uint16_t major; /**< Changes only with a break. */
    uint16_t minor; /**< Changes with each addition. */
} RhiAbiVersion;

/** How every interface's table starts. */
typedef struct RhiInstanceTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Destroys the instance. */
    RhiQueryFn query; /**< Finds an extension. Null when there are none. */
} RhiInstanceTable;

/** Makes an instance. What `arguments` points to is set by the factory's interface; for a component it is null. */
typedef RhiStatus (*RhiCreateFn)(RhiHandle context, const void *arguments, RhiInstance *out, const RhiErrorSink *error);

/** A way to make instances of one interface. The host copies it, text included. */
typedef struct RhiFactory {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiInterfaceId interface_id; /**< What the instances implement. */
    RhiStr name; /**< What users type to choose it: lower case, and unique within the interface. */
    RhiStr description; /**< One line for people. */
    RhiHandle context; /**< The first argument of `create`, valid until the plugin stops. */
    RhiCreateFn create; /**< Makes an instance. The host destroys every instance before it stops the plugin. */
} RhiFactory;

/** What a log line is. */
typedef uint32_t RhiLogKind;
#define RHI_LOG_KIND_DEBUG 0u /**< Detail for a plugin's author. */
#define RHI_LOG_KIND_INFO 1u /**< Something that a user may want to know. */
#define RHI_LOG_KIND_WARNING 2u /**< Something works, but not as well as it should. */
#define RHI_LOG_KIND_ERROR 3u /**< A failure that no call could return. */
#define RHI_LOG_KIND_VALIDATION 4u /**< The API's own debug layer reports misuse. Tests fail on these. */

/** Takes log lines, from any thread, for as long as the object that was given it lives. */
typedef struct RhiLogSink {
    RhiHandle context; /**< The first argument of `write`. */
    void (*write)(RhiHandle context, RhiLogKind kind, RhiStr message); /**< Copies the message. */
} RhiLogSink;

/** What the host offers a starting plugin. */
typedef struct RhiHostTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiAbiVersion version; /**< The host's ABI. */
    RhiHandle context; /**< The first argument of the functions below. */
    /** Adds a factory. Only during `dll_start_plugin`, on its thread; a failed start takes them all back. */
    RhiStatus (*register_factory)(RhiHandle context, const RhiFactory *factory);
    RhiLogSink log; /**< Valid until the plugin stops. */
} RhiHostTable;

/**
 * `dll_start_plugin`: registers factories and starts no driver. It runs once for each `Root` that loads the plugin,
 * so whatever the plugin must remember goes in `state`, not in a global.
 */
typedef RhiStatus (*RhiStartFn)(const RhiHostTable *host, RhiHandle *state, const RhiErrorSink *error);

/** `dll_initialise_plugin`, which is optional: called once the first device is up, or right after the start if one is. */
typedef void (*RhiInitialiseFn)(RhiHandle state);

/** `dll_stop_plugin`: called once for each start that succeeded, in the reverse order of starting. */
typedef void (*RhiStopFn)(RhiHandle state);

/**
 * Its table is a `PresentingTable`. Without it, a backend is given only `ColorMode::Srgb` frames.
 * The id of "rhi.presenting/1".
 */
#define RHI_PRESENTING UINT64_C(0x302ebf5ae7250bf9)

/** What the texels of a frame mean. */
typedef uint32_t RhiColorMode;
#define RHI_COLOR_MODE_SRGB 0u /**< sRGB with 8 bits a channel. */
#define RHI_COLOR_MODE_SRGB10 1u /**< sRGB with 10 bits a channel, in `Rgb10a2Unorm`. Shaders write encoded values. */
/**
 * Linear light with sRGB's primaries, in `Rgba16Float`. 1 is 80 nits, and a colour outside sRGB has a negative
 * channel.
 */
#define RHI_COLOR_MODE_SC_RGB 2u
/** BT.2020's primaries and the PQ curve of BT.2100, in `Rgb10a2Unorm`. Shaders write encoded values. */
#define RHI_COLOR_MODE_HDR10 3u

/** The display that a window is on now. A number that is not known is zero. */
typedef struct RhiDisplayInfo {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    /** Has the bit `1 << mode` for each `ColorMode` that `present` takes. `Srgb` is always taken. */
    uint32_t color_modes;
    float min_nits; /**< The luminance of black. */
    float max_nits; /**< The highest luminance of a small area. */
    float max_full_frame_nits; /**< The highest luminance of the whole screen. */
    float sdr_white_nits; /**< The luminance that the system gives to white in sRGB windows. */
    uint64_t refresh_ns; /**< The time from one refresh to the next. */
} RhiDisplayInfo;

/** The latest frame whose time of showing is known. */
typedef struct RhiShownFrame {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint64_t frame; /**< Its `PresentDesc::frame`, or zero if there is none. */
    uint64_t age_ns; /**< How long ago it reached the display. */
} RhiShownFrame;

/** Its functions take the device and a surface. For one surface, they overlap neither each other nor `present`. */
typedef struct RhiPresentingTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Null: the extension lasts as long as its device. */
    RhiQueryFn query; /**< Null. */
    /**
     * Fills in as much of `out` as its size allows. The answer may change at any time, and `present` then gives
     * `Unsupported` for a mode that has gone.
     */
    RhiStatus (*describe_display)(RhiHandle device, RhiHandle surface, RhiDisplayInfo *out, const RhiErrorSink *error);
    /**
     * Waits at most `timeout_ns` until fewer presents are yet to be shown than the last one's `frames_in_flight`, and
     * says whether that is so. The host calls it any number of times between presents, and may present regardless.
     */
    RhiStatus (*await_room)(
        RhiHandle device, RhiHandle surface, uint64_t timeout_ns, bool *has_room, const RhiErrorSink *error);
    /** Fills in as much of `out` as its size allows, without waiting. */
    RhiStatus (*last_shown)(RhiHandle device, RhiHandle surface, RhiShownFrame *out, const RhiErrorSink *error);
} RhiPresentingTable;

/**
 * Its table is a `RayQueryTable`. The host uses it where the adapter has `Features::RAY_QUERY`, and
 * otherwise builds and walks trees of its own.
 *
 * Shaders then hold `SPV_KHR_ray_query`, or WGSL's `enable wgpu_ray_query`. Builds read buffers that have the usage
 * `STORAGE`. A structure appears in no barrier: a command that writes one waits for all earlier commands, and all later
 * ones wait for it. A bound structure has been built, and none of those in it has been built since.
 * The id of "rhi.ray-query/1".
 */
#define RHI_RAY_QUERY UINT64_C(0xfda7ca2d619c859d)

/** What a structure is built from. Every number in it is finite. */
typedef uint32_t RhiStructureKind;
#define RHI_STRUCTURE_KIND_TRIANGLES 0u /**< Nine floats: the three corners. */
#define RHI_STRUCTURE_KIND_BOXES 1u /**< Six floats: the least corner and the greatest. */
/** 64 bytes, as `VkAccelerationStructureInstanceKHR`. Its transform can be inverted. */
#define RHI_STRUCTURE_KIND_INSTANCES 2u

/** A run of a structure's elements. In a build's input, each run follows the one before without a gap. */
typedef struct RhiGeometryDesc {
    uint32_t count; /**< How many. Of instances, the most that a build has. */
    /** Whether hits are taken without asking the shader. It is asked at most once about each of the others. */
    bool is_opaque;
    uint8_t padding[3]; /**< Never read. */
} RhiGeometryDesc;

/** Borrowed elements that may grow. Read them with `RHI_ELEMENT`. */
typedef struct RhiGeometryDescArray { const RhiGeometryDesc *data; size_t len; size_t stride; } RhiGeometryDescArray;

/** An acceleration structure. */
typedef struct RhiStructureDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiStructureKind kind; /**< What it is built from. */
    RhiStr label; /**< A name for debuggers. */
    /** At most 65,536, with from 1 to 2²⁴ elements in all. Instances are one run. */
    RhiGeometryDescArray geometries;
    bool refits; /**< Whether builds after the first may be refits; not for instances. */
    bool compacts; /**< Whether it is built once, and then compacted; not with `refits`, nor for instances. */
    uint8_t padding[6]; /**< Never read. */
} RhiStructureDesc;

/** What the host needs to know of a structure. */
typedef struct RhiStructureInfo {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint64_t bytes; /**< The memory that it takes, or zero if the API does not tell. */
    uint64_t scratch_bytes; /**< The least size of the scratch buffer of a build or refit. */
    /** What an instance in a buffer names it by. It is zero only if the backend takes no such instances. */
    uint64_t address;
} RhiStructureInfo;

/** Its functions take the device. */
typedef struct RhiRayQueryTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Null: the extension lasts as long as its device. */
    RhiQueryFn query; /**< Null. */
    /** Makes an object of the kind `Structure`. */
    RhiStatus (*create_structure)(
        RhiHandle device, const RhiStructureDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /**
     * Makes the destination of a `CompactStructure` for a parent that `compacts`, and whose build has run.
     * Until its size is known, it gives a null handle. The result does not depend on the parent.
     */
    RhiStatus (*create_compacted)(
        RhiHandle device, RhiHandle parent, const RhiStructureDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Fills in as much of `out` as its size allows. */
    void (*describe_structure)(RhiHandle device, RhiHandle structure, RhiStructureInfo *out);
} RhiRayQueryTable;

/** What an instance changes of the structure in it. */
typedef uint32_t RhiInstanceFlags;
#define RHI_INSTANCE_FLAGS_FLIP_FACING (UINT32_C(1) << 0) /**< The other side of each triangle is its front. */
#define RHI_INSTANCE_FLAGS_OPAQUE (UINT32_C(1) << 1) /**< All of it is opaque. */
#define RHI_INSTANCE_FLAGS_NOT_OPAQUE (UINT32_C(1) << 2) /**< None of it is opaque. It does nothing beside `OPAQUE`. */

/** How a buffer may be bound. Every buffer can also be written, read back and copied. */
typedef uint32_t RhiBufferUsage;
#define RHI_BUFFER_USAGE_VERTEX (UINT32_C(1) << 0) /**< As vertices. */
#define RHI_BUFFER_USAGE_INDEX (UINT32_C(1) << 1) /**< As indices. */
#define RHI_BUFFER_USAGE_UNIFORM (UINT32_C(1) << 2) /**< As a uniform buffer. */
#define RHI_BUFFER_USAGE_STORAGE (UINT32_C(1) << 3) /**< As a storage buffer. */
#define RHI_BUFFER_USAGE_INDIRECT (UINT32_C(1) << 4) /**< As the arguments of indirect draws and dispatches. */

/** Where a buffer lives. */
typedef uint32_t RhiMemory;
#define RHI_MEMORY_DEVICE 0u /**< Where the GPU is fastest. Never mapped. */
/** Mapped, written by the host, and only ever the source of copies. It appears in no barrier. */
#define RHI_MEMORY_UPLOAD 1u
/**
 * Mapped, read by the host, and only ever the destination of copies. It appears in no barrier, so the backend
 * itself makes those copies visible to the host by the time their submission is complete.
 */
#define RHI_MEMORY_READBACK 2u

/** A buffer. The host zeroes it before its first use. It starts in `State::Read`. */
typedef struct RhiBufferDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiBufferUsage usage; /**< Empty unless the memory is `Device`. */
    RhiStr label; /**< A name for debuggers. */
    uint64_t size; /**< In bytes: a multiple of 16, and not zero. */
    RhiMemory memory; /**< Where it lives. */
    uint8_t padding[4]; /**< Never read. */
} RhiBufferDesc;

/** A part of a texture, as shaders and passes see it. The host destroys it before its texture. */
typedef struct RhiViewDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    /**
     * The uses that this view must serve, each valid for it; it may be empty. `STORAGE` and `RENDER_TARGET` come
     * with one mip, and `RENDER_TARGET` with one layer and every aspect. A 3D view is drawn into by slice.
     */
    RhiTextureUsage usage;
    RhiStr label; /**< A name for debuggers. */
    RhiTextureKind kind; /**< Its shape. The four 2D kinds can view one another. */
    RhiFormat format; /**< The texture's format, or its sRGB or linear twin. */
    /** What shaders read. With `All` they read the depth, if there is one. Stencil arrives in the red channel. */
    RhiAspect aspect;
    RhiSubresources range; /**< Which part. */
    uint8_t padding[4]; /**< Never read. */
} RhiViewDesc;

/** How texels are combined. */
typedef uint32_t RhiFilter;
#define RHI_FILTER_NEAREST 0u /**< The closest one is taken. */
#define RHI_FILTER_LINEAR 1u /**< The closest ones are interpolated. */

/** What lies outside the coordinates 0 to 1. */
typedef uint32_t RhiWrap;
#define RHI_WRAP_CLAMP 0u /**< The edge texel. */
#define RHI_WRAP_REPEAT 1u /**< The texture again. */
#define RHI_WRAP_MIRROR 2u /**< The texture again, every other copy mirrored. */
#define RHI_WRAP_BORDER 3u /**< Since ABI 1.1. The sampler's border colour. */

/** Since ABI 1.1. What `Wrap::Border` gives. As a depth it is 0, 0 or 1. */
typedef uint32_t RhiBorderColor;
#define RHI_BORDER_COLOR_TRANSPARENT 0u /**< All zeroes. */
#define RHI_BORDER_COLOR_BLACK 1u /**< Zeroes, with an alpha of 1. */
#define RHI_BORDER_COLOR_WHITE 2u /**< All ones. */

/** A sampler. */
typedef struct RhiSamplerDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint32_t anisotropy; /**< From 1 to 16; above 1, every filter is linear. The backend clamps it to what it has. */
    RhiStr label; /**< A name for debuggers. */
    RhiFilter mag_filter; /**< The filter when magnifying. */
    RhiFilter min_filter; /**< The filter when minifying. */
    RhiFilter mip_filter; /**< The filter between mips. */
    RhiWrap wrap[3]; /**< For U, V and W. */
    float lod[2]; /**< The lowest and highest level of detail. */
    RhiCompare compare; /**< The comparison, if `compares`. */
    bool compares; /**< Whether this is a comparison sampler. */
    uint8_t padding[3]; /**< Never read. */
    RhiBorderColor border; /**< Since ABI 1.1. For an axis that wraps as `Border`. */
    /** Since ABI 1.1. What is added to the level of detail before it is held to `lod`, from -15 to 15. */
    float lod_bias;
} RhiSamplerDesc;

/** What a query measures. Each result is a `u64`, but for that of `Statistics`. */
typedef uint32_t RhiQueryKind;
/** Zero when no sample passed the depth and stencil tests, and any other number when one did. */
#define RHI_QUERY_KIND_OCCLUSION 0u
#define RHI_QUERY_KIND_TIMESTAMP 1u /**< The GPU's clock, in ticks. */
/** Since ABI 1.1. The number of samples that passed the depth and stencil tests. */
#define RHI_QUERY_KIND_EXACT_OCCLUSION 2u
/**
 * Since ABI 1.1. Five `u64`s: vertex invocations, primitives before clipping, primitives after clipping,
 * fragment invocations, and compute invocations. GPUs differ in how much work they share or leave out.
 */
#define RHI_QUERY_KIND_STATISTICS 3u

/** A set of queries. Each is ready to be written when the set is made, and again once it has been resolved. */
typedef struct RhiQuerySetDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiQueryKind kind; /**< What they measure. */
    RhiStr label; /**< A name for debuggers. */
    uint32_t count; /**< From 1 to 4096. */
    uint8_t padding[4]; /**< Never read. */
} RhiQuerySetDesc;

/** A window system. */
typedef uint32_t RhiPlatform;
#define RHI_PLATFORM_NONE 0u /**< No display: rendering is headless. */
#define RHI_PLATFORM_XLIB 1u /**< X11 through Xlib. */
#define RHI_PLATFORM_XCB 2u /**< X11 through XCB. */
#define RHI_PLATFORM_WAYLAND 3u /**< Wayland. */
#define RHI_PLATFORM_WIN32 4u /**< Windows. */
#define RHI_PLATFORM_APP_KIT 5u /**< macOS. */
#define RHI_PLATFORM_ANDROID 6u /**< Since ABI 1.1. Android. */
#define RHI_PLATFORM_UI_KIT 7u /**< Since ABI 1.1. iOS. */
#define RHI_PLATFORM_WEB 8u /**< Since ABI 1.1. A web page. */

/** A connection to a window system. It never grows. */
typedef struct RhiDisplay {
    RhiPlatform platform; /**< The window system. */
    int32_t screen; /**< The X11 screen. */
    RhiHandle connection; /**< The `Display`, `xcb_connection_t` or `wl_display`. */
} RhiDisplay;

/** A window on the render system's display. It outlives its surface, and has one surface at a time. */
typedef struct RhiSurfaceDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiPlatform platform; /**< The window system. */
    uint64_t window; /**< The X11 window, the `HWND`, or the `data-raw-handle` of a canvas. */
    uint64_t detail; /**< The X11 visual id or the `HINSTANCE`; zero if unknown. */
    /** The `wl_surface`, `NSView`, `UIView` or `ANativeWindow`, or wasm-bindgen's `JsValue` of a canvas. */
    RhiHandle object;
} RhiSurfaceDesc;

/** When a presented frame is shown. A window that lacks a mode uses the one above it in this list. */
typedef uint32_t RhiVsync;
#define RHI_VSYNC_ON 0u /**< At the next refresh; frames queue up, so presenting waits for the display. */
#define RHI_VSYNC_LATEST 1u /**< At the next refresh; a newer frame replaces one that is waiting. */
#define RHI_VSYNC_OFF 2u /**< At once, which may tear. */

/**
 * Shows a texture in a window.
 *
 * The host draws each frame into an ordinary texture, so a swapchain is wholly the backend's affair: it makes
 * one of the texture's size when needed, acquires, copies and presents. The stored bytes reach the screen
 * unchanged, whether the format is sRGB or not, and alpha is ignored. If the window has another size by now, or
 * cannot take a frame (minimised, out of date), the backend scales, crops or drops the frame and returns `Ok`;
 * it never blocks for long.
 */
typedef struct RhiPresentDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiVsync vsync; /**< When to show it. */
    RhiHandle surface; /**< The surface. */
    /**
     * A 2D texture with one mip and at least the usage `SAMPLED | RENDER_TARGET`, in the format of `color_mode`. One
     * of 8 bits may be sRGB, and has `REINTERPRET_SRGB`. It is in the state `Sampled`, and is left so.
     */
    RhiHandle texture;
    /**
     * Like a submission's serial. If the call returns `Ok`, it must complete even when the frame was dropped.
     * After an error the host neither waits for it nor uses it again.
     */
    uint64_t serial;
    RhiColorMode color_mode; /**< Since ABI 1.1. `Srgb`, or a mode that the `PRESENTING` extension has reported. */
    /** Since ABI 1.1. How many frames may be on their way to the display, this one included; zero if not stated. */
    uint32_t frames_in_flight;
    uint64_t frame; /**< Since ABI 1.1. The frame's number on its surface, from 1; zero if not stated. */
} RhiPresentDesc;

/**
 * The interface of a backend's factory. Its arguments are a `SystemDesc`, and its table a `SystemTable`.
 * The id of "rhi.render-system/1".
 */
#define RHI_RENDER_SYSTEM UINT64_C(0xfc23d576e38c710a)

/** Starts a driver. One that cannot start, or has no usable adapter, fails with the reason. */
typedef struct RhiSystemDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    /** Whether to turn on the API's debug layers, where installed, and log their reports as `Validation`. */
    bool debug;
    RhiDisplay display; /**< The display that surfaces will be on. It outlives the render system. */
    RhiLogSink log; /**< Valid until the render system is destroyed. */
} RhiSystemDesc;

/** Opens a device. */
typedef struct RhiDeviceDesc {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    uint32_t adapter; /**< The index of the adapter. */
    RhiFeatures features; /**< The opt-in features that the host will use, all of which the adapter reported. */
    /** Null if the program keeps no cache. Its functions are valid until the device is destroyed. */
    const RhiCacheTable *cache;
} RhiDeviceDesc;

/**
 * Fails from the moment that a function of the object which returns no status has failed, as by a panic. The host asks
 * after such functions, so it must be quick.
 */
typedef RhiStatus (*RhiCheckFn)(RhiHandle object, const RhiErrorSink *error);

/** A started driver. It outlives its devices, of which there may be several at once. */
typedef struct RhiSystemTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    RhiDestroyFn destroy; /**< Stops the driver. */
    RhiQueryFn query; /**< Finds an extension. */
    uint32_t (*adapter_count)(RhiHandle system); /**< The number of adapters, which does not change. */
    /** Fills in as much of `out` as its size allows. */
    void (*adapter_info)(RhiHandle system, uint32_t adapter, RhiAdapterInfo *out);
    /** Fills in as much of `out` as its size allows. It arrives holding the portable limits. */
    void (*adapter_limits)(RhiHandle system, uint32_t adapter, RhiLimits *out);
    /** What the adapter can do with a format; nothing, for one that the plugin does not know. */
    RhiFormatSupport (*format_support)(RhiHandle system, uint32_t adapter, RhiFormat format);
    /** Opens a device, whose table is a `DeviceTable`. */
    RhiStatus (*open)(RhiHandle system, const RhiDeviceDesc *desc, RhiInstance *out, const RhiErrorSink *error);
    /** Since ABI 1.1. If it fails once the adapters have been described, the driver has failed to start. */
    RhiCheckFn check;
} RhiSystemTable;

/** Acts on `size` bytes of a mapped buffer from `offset` on. Both are multiples of 4. */
typedef RhiStatus (*RhiMappedRangeFn)(
        RhiHandle device, RhiHandle buffer, uint64_t offset, uint64_t size, const RhiErrorSink *error);

/**
 * An open device with one queue.
 *
 * `submit` and `present` never overlap themselves or each other. Every other function may be called from any
 * thread at any time. The descriptors' `'static` stands for the length of the call.
 *
 * `OutOfMemory` from any function means that it did nothing, and the host may call it again. A backend that runs
 * out of memory halfway through a submission reports `DeviceLost`.
 */
typedef struct RhiDeviceTable {
    uint32_t struct_size; /**< The size of this struct in the release that filled it in. */
    /** Closes the device. Its work is complete, or it is lost, and all its objects are destroyed. */
    RhiDestroyFn destroy;
    RhiQueryFn query; /**< Finds an extension, such as an `InteropTable`. */
    RhiCommandSet commands; /**< The commands that `encode` knows. The host sends no others. */
    RhiInterfaceId shader_language; /**< The language in which it takes shaders: `WGSL` or `SPIRV`. */
    /**
     * Destroys an object at once. No incomplete submission uses it, though an encoded list that will never be
     * submitted may. A surface waits for whatever its swapchain still needs.
     */
    void (*destroy_object)(RhiHandle device, RhiObjectKind kind, RhiHandle object);
    /** Makes a buffer. */
    RhiStatus (*create_buffer)(RhiHandle device, const RhiBufferDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a texture. */
    RhiStatus (*create_texture)(
        RhiHandle device, const RhiTextureDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a view of a texture. */
    RhiStatus (*create_view)(
        RhiHandle device, RhiHandle parent, const RhiViewDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a sampler. */
    RhiStatus (*create_sampler)(
        RhiHandle device, const RhiSamplerDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a query set. */
    RhiStatus (*create_query_set)(
        RhiHandle device, const RhiQuerySetDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a bind group layout. */
    RhiStatus (*create_bind_group_layout)(
        RhiHandle device, const RhiBindGroupLayoutDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a bind group. */
    RhiStatus (*create_bind_group)(
        RhiHandle device, const RhiBindGroupDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a pipeline layout. */
    RhiStatus (*create_pipeline_layout)(
        RhiHandle device, const RhiPipelineLayoutDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a render pipeline with a pipeline layout. */
    RhiStatus (*create_render_pipeline)(
        RhiHandle device, RhiHandle parent, const RhiRenderPipelineDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a compute pipeline with a pipeline layout. */
    RhiStatus (*create_compute_pipeline)(
        RhiHandle device, RhiHandle parent, const RhiComputePipelineDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes a surface. */
    RhiStatus (*create_surface)(
        RhiHandle device, const RhiSurfaceDesc *desc, RhiHandle *out, const RhiErrorSink *error);
    /** Makes an empty command list. The host pools and reuses them. */
    RhiStatus (*create_list)(RhiHandle device, RhiHandle *out, const RhiErrorSink *error);
    /**
     * The initialised memory of an `Upload` or `Readback` buffer, at one address for the buffer's life. The host
     * writes one part of an upload buffer while the GPU reads other parts.
     */
    uint8_t *(*mapped_memory)(RhiHandle device, RhiHandle buffer);
    /** Makes what the host wrote to an `Upload` buffer visible to later submissions. Null if it always is. */
    RhiMappedRangeFn flush_mapped;
    /** Makes what complete submissions wrote to a `Readback` buffer visible to the host. Null if it always is. */
    RhiMappedRangeFn invalidate_mapped;
    /**
     * Replaces the contents of a list that is not in flight, and that no other thread is using. It is then
     * submitted once or not at all. The arrays of `desc` and their objects stay valid until that submission is
     * complete, so a backend may keep the pointers and read them when the list runs.
     */
    RhiStatus (*encode)(RhiHandle device, RhiHandle list, const RhiListDesc *desc, const RhiErrorSink *error);
    /**
     * Queues zero or more lists, to run in order after everything before them. Serials rise, with gaps. After an
     * error the host does not wait for `serial`.
     */
    RhiStatus (*submit)(RhiHandle device, RhiHandleSlice lists, uint64_t serial, const RhiErrorSink *error);
    /** Shows a texture in a window, after everything submitted before. */
    RhiStatus (*present)(RhiHandle device, const RhiPresentDesc *desc, const RhiErrorSink *error);
    /**
     * Waits until a submitted `serial` is complete or `timeout_ns` has passed, and gives the highest complete
     * serial either way. Polling with a timeout of zero must make progress; `u64::MAX` is no timeout. In a web
     * page it returns at once.
     */
    RhiStatus (*wait)(
        RhiHandle device, uint64_t serial, uint64_t timeout_ns, uint64_t *completed, const RhiErrorSink *error);
    float (*timestamp_period)(RhiHandle device); /**< The nanoseconds in one tick of a timestamp. */
    /** The bytes of GPU memory that the backend holds, used or not; zero if the API does not tell. */
    uint64_t (*reserved_memory)(RhiHandle device);
    RhiCheckFn check; /**< Since ABI 1.1. If it fails, the device is lost. */
} RhiDeviceTable;

/* What a plugin exports. */

#ifdef _WIN32
#define RHI_EXPORT __declspec(dllexport)
#else
#define RHI_EXPORT __attribute__((visibility("default")))
#endif

/** Define it as {RHI_ABI_VERSION_MAJOR, RHI_ABI_VERSION_MINOR}. The host reads it before it runs any of the file. */
extern RHI_EXPORT const RhiAbiVersion rhi_abi_version;
/** Optional: interface ids that end in zero. The plugin then starts only when one of them is asked for. */
extern RHI_EXPORT const RhiInterfaceId rhi_on_demand[];
/** See RhiStartFn. */
RHI_EXPORT RhiStatus dll_start_plugin(const RhiHostTable *host, RhiHandle *state, const RhiErrorSink *error);
/** Optional. See RhiInitialiseFn. */
RHI_EXPORT void dll_initialise_plugin(RhiHandle state);
/** See RhiStopFn. */
RHI_EXPORT void dll_stop_plugin(RhiHandle state);

/* Helpers, which are no part of the binary contract. */

/** The bit of an opcode in an RhiCommandSet. */
#define RHI_COMMAND(opcode) (UINT64_C(1) << (opcode))
/** Copies the host's struct at `theirs` into the variable `ours`, with zeroes for the fields that the host lacks. */
#define RHI_READ(ours, theirs) rhi_extend(&(ours), sizeof(ours), (theirs), (theirs)->struct_size)
/** Copies an element of an array into the variable `ours` in the same way. */
#define RHI_ELEMENT(ours, array, index) \
    rhi_extend(&(ours), sizeof(ours), (const char *)(array).data + (index) * (array).stride, (array).stride)
/** Fills in as much of the host's struct at `theirs` as both sides know, from the variable `ours`. */
#define RHI_WRITE(theirs, ours) rhi_fill((theirs), (theirs)->struct_size, &(ours), sizeof(ours))

static inline void rhi_extend(void *to, size_t to_size, const void *from, size_t from_size) {
    memset(to, 0, to_size);
    memcpy(to, from, to_size < from_size ? to_size : from_size);
}

static inline void rhi_fill(void *to, uint32_t to_size, const void *from, size_t from_size) {
    memcpy(to, from, to_size < from_size ? to_size : from_size);
    memcpy(to, &to_size, sizeof to_size);
}

/** Borrows text that ends in NUL. */
static inline RhiStr rhi_str(const char *text) {
    RhiStr borrowed = {text, strlen(text)};
    return borrowed;
}

/** The id of an interface, from its "name/revision". */
static inline RhiInterfaceId rhi_interface_id(const char *name) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    while (*name) hash = (hash ^ (uint8_t)*name++) * UINT64_C(0x100000001b3);
    return hash;
}

/** Reports the cause of a failure, and returns `status`. */
static inline RhiStatus rhi_fail(const RhiErrorSink *error, RhiStatus status, const char *message) {
    error->write(error->context, rhi_str(message));
    return status;
}

/** One command of a stream. */
typedef struct RhiCommand {
    RhiHeader header;
    const void *payload; /**< The struct of that opcode, aligned to 8. */
    const void *tail; /**< `header.tail_bytes` bytes, aligned to 8. */
} RhiCommand;

/** Takes the first command off `words`, and returns whether there was one. */
static inline bool rhi_next_command(RhiU64Slice *words, RhiCommand *command) {
    if (words->len == 0) return false;
    memcpy(&command->header, words->data, sizeof command->header);
    size_t length = 1 + command->header.payload_words + ((size_t)command->header.tail_bytes + 7) / 8;
    command->payload = words->data + 1;
    command->tail = words->data + 1 + command->header.payload_words;
    words->data += length;
    words->len -= length;
    return true;
}

#ifdef __cplusplus
}
#endif

#endif
