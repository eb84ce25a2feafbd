#include "translate/operations.h"

#include <string.h>

#define ONLY(type) (UINT32_C(1) << TYPE_##type)
#define UNSIGNED (ONLY(U16) | ONLY(U32) | ONLY(U64))
#define SIGNED (ONLY(S16) | ONLY(S32) | ONLY(S64))
#define INTEGERS (UNSIGNED | SIGNED)
#define BITS (ONLY(B16) | ONLY(B32) | ONLY(B64))
#define FLOATS (ONLY(F32) | ONLY(F64))
#define BYTES (ONLY(B8) | ONLY(U8) | ONLY(S8))
#define WORDS (ONLY(U32) | ONLY(S32))
#define LONGS (ONLY(U64) | ONLY(S64))
#define ANY_INTEGER (INTEGERS | BITS | BYTES)
#define ANY_TYPE (~ONLY(NONE))

#define FTZ .flushes = true
#define SAT .saturates = true
#define SCALES_WITH(operands) .scaling_operands = operands
#define IN_MODE(effect) .in_flushing_mode = MODE_##effect
#define BY_LANE .by_lane = true

#define ROW(row_name, row_modifiers, row_types, row_signature, ...) \
	{ .name = row_name,                                         \
	  .modifiers = row_modifiers,                               \
	  .types = row_types,                                       \
	  .signature = row_signature,                               \
	  .expression = __VA_ARGS__ },
#define ROW_FROM(row_name, row_modifiers, row_types, sources, row_signature, ...) \
	ROW(row_name, row_modifiers, row_types, row_signature, __VA_ARGS__, .source_types = sources)

const struct operation_row operations[] = {
#include "translate/operations.def"
#include "translate/services.def"
};

const size_t operation_count = ARRAY_SIZE(operations);

static bool types_match(const struct operation_row *row, const struct mnemonic *mnemonic)
{
	uint32_t sources = row->source_types ? row->source_types : ONLY(NONE);

	return mnemonic->type_count <= 2 && (row->types >> mnemonic->types[0] & 1) &&
	       (sources >> mnemonic->types[1] & 1);
}

static bool modifiers_match(const struct operation_row *row, struct mnemonic rest,
			    struct operation_choice *choice)
{
	*choice =
		(struct operation_choice){ row, rest.types[0], rest.types[1], NULL, false, false };

	for (const char *list = row->modifiers; *list;) {
		bool optional = *list == '?';
		const char *modifier = mnemonic_take(&rest, list + optional);

		if (!modifier && !optional)
			return false;
		if (list == row->modifiers)
			choice->modifier = modifier;
		list += strcspn(list, " ");
		list += *list == ' ';
	}
	if (row->flushes && (rest.types[0] == TYPE_F32 || rest.types[1] == TYPE_F32))
		choice->flush = mnemonic_take(&rest, "ftz");
	if (row->saturates)
		choice->saturate = mnemonic_take(&rest, "sat");
	return rest.modifier_count == 0;
}

bool operation_choose(const struct mnemonic *mnemonic, struct operation_choice *choice)
{
	const char *name = mnemonic->name;

	for (const struct operation_row *row = operations; row < operations + operation_count;
	     row++)
		if (row->name[0] == name[0] && types_match(row, mnemonic) &&
		    !strcmp(row->name, name) && modifiers_match(row, *mnemonic, choice))
			return true;
	return false;
}

uint32_t operation_operand_count(const struct operation_row *operation)
{
	return (uint32_t)strlen(operation->signature) - 2;
}

enum type signature_type(char letter, enum type main_type, enum type source_type)
{
	switch (letter) {
	case 'T':
		return main_type;
	case 'F':
		return source_type;
	case 'U':
		return main_type == TYPE_PRED ? TYPE_PRED : type_unsigned(type_bits(main_type));
	case 'p':
		return TYPE_PRED;
	case 'h':
		return TYPE_U16;
	case 'u':
		return TYPE_U32;
	case 's':
		return TYPE_S32;
	case 'l':
		return TYPE_U64;
	case 'f':
		return TYPE_F32;
	case 'd':
		return TYPE_F64;
	default:
		return TYPE_NONE;
	}
}

enum type choice_operand_type(const struct operation_choice *choice, uint32_t index)
{
	return signature_type(choice->operation->signature[2 + index], choice->main_type,
			      choice->source_type);
}

enum type operand_type(const struct value *value, uint32_t index)
{
	return signature_type(value->operation->signature[2 + index], value->main_type,
			      value->source_type);
}
