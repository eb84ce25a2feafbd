/* PTX's types and state spaces. */
#ifndef COCL_TRANSLATE_TYPES_H
#define COCL_TRANSLATE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* id, PTX name, bits, the OpenCL type that holds it, class */
#define FOR_EACH_TYPE(TYPE)                         \
	TYPE(NONE, "", 0, "void", OTHER)            \
	TYPE(PRED, "pred", 1, "int", OTHER)         \
	TYPE(B8, "b8", 8, "uchar", BITS)            \
	TYPE(B16, "b16", 16, "ushort", BITS)        \
	TYPE(B32, "b32", 32, "uint", BITS)          \
	TYPE(B64, "b64", 64, "ulong", BITS)         \
	TYPE(U8, "u8", 8, "uchar", UNSIGNED)        \
	TYPE(U16, "u16", 16, "ushort", UNSIGNED)    \
	TYPE(U32, "u32", 32, "uint", UNSIGNED)      \
	TYPE(U64, "u64", 64, "ulong", UNSIGNED)     \
	TYPE(S8, "s8", 8, "char", SIGNED)           \
	TYPE(S16, "s16", 16, "short", SIGNED)       \
	TYPE(S32, "s32", 32, "int", SIGNED)         \
	TYPE(S64, "s64", 64, "long", SIGNED)        \
	TYPE(F32, "f32", 32, "float", FLOAT)        \
	TYPE(F64, "f64", 64, "double", FLOAT)       \
	TYPE(F16, "f16", 16, "ushort", OTHER)       \
	TYPE(BF16, "bf16", 16, "ushort", OTHER)     \
	TYPE(F16X2, "f16x2", 32, "uint", OTHER)     \
	TYPE(BF16X2, "bf16x2", 32, "uint", OTHER)   \
	TYPE(TF32, "tf32", 32, "uint", OTHER)       \
	TYPE(F32X2, "f32x2", 64, "ulong", OTHER)    \
	TYPE(U16X2, "u16x2", 32, "uint", OTHER)     \
	TYPE(S16X2, "s16x2", 32, "uint", OTHER)     \
	TYPE(E4M3, "e4m3", 8, "uchar", OTHER)       \
	TYPE(E5M2, "e5m2", 8, "uchar", OTHER)       \
	TYPE(E4M3X2, "e4m3x2", 16, "ushort", OTHER) \
	TYPE(E5M2X2, "e5m2x2", 16, "ushort", OTHER) \
	TYPE(B128, "b128", 128, "ulong2", OTHER)

#define TYPE_ID(id, name, bits, opencl, class) TYPE_##id,
enum type {
	FOR_EACH_TYPE(TYPE_ID) TYPE_COUNT
};
#undef TYPE_ID

enum type_class {
	CLASS_OTHER,
	CLASS_BITS,
	CLASS_UNSIGNED,
	CLASS_SIGNED,
	CLASS_FLOAT
};

struct type_facts {
	const char *name;
	uint32_t bits;
	const char *opencl;
	enum type_class class;
};

extern const struct type_facts type_facts[TYPE_COUNT];

/* TYPE_NONE if there is no such type. */
enum type type_named(const char *name);

/* The integer types of that many bits, or TYPE_NONE. */
enum type type_unsigned(uint32_t bits);
enum type type_signed(uint32_t bits);

static inline uint32_t type_bits(enum type type)
{
	return type_facts[type].bits;
}

static inline uint32_t type_bytes(enum type type)
{
	return type_facts[type].bits / 8;
}

static inline bool type_is_signed(enum type type)
{
	return type_facts[type].class == CLASS_SIGNED;
}

static inline bool type_is_float(enum type type)
{
	return type_facts[type].class == CLASS_FLOAT;
}

static inline bool type_is_integer(enum type type)
{
	return type_facts[type].class != CLASS_OTHER && !type_is_float(type);
}

/* The type that holds the bits of TYPE as a number. */
static inline enum type type_plain(enum type type)
{
	return type == TYPE_PRED ? TYPE_PRED : type_unsigned(type_bits(type));
}

/* What a pair, such as f16x2, has two of. Any other type is its own element. */
enum type type_element(enum type type);

/* OpenCL has no such type, so its values are computed in f32. */
bool type_is_short_float(enum type type);

/* Ones in every bit of the type. */
static inline uint64_t type_mask(enum type type)
{
	return type_bits(type) >= 64 ? UINT64_MAX : (UINT64_C(1) << type_bits(type)) - 1;
}

/* BITS as the type reads them, extended to 64 bits. */
uint64_t type_extend(enum type type, uint64_t bits);

enum space {
	SPACE_GENERIC,
	SPACE_GLOBAL,
	SPACE_CONST,
	SPACE_SHARED,
	SPACE_LOCAL,
	SPACE_PARAM,
	SPACE_REG,
	SPACE_COUNT
};

extern const char *const space_names[SPACE_COUNT];

#endif
