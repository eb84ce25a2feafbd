/* The table of what instructions compute. Its rows are in operations.def. */
#ifndef COCL_TRANSLATE_OPERATIONS_H
#define COCL_TRANSLATE_OPERATIONS_H

#include "translate/ir.h"
#include "translate/ptx/mnemonic.h"

enum {
	OPERATION_OPERANDS = 8
};

/* What a processor's flushing mode does to a row that works on floats: see passes/flushing.c. */
enum mode_effect {
	MODE_SPOILS,
	MODE_HARMLESS,
	MODE_HARMLESS_WITH_FTZ,	 /* if the instruction flushes, by its own steps */
	MODE_HARMLESS_AFTER_FTZ, /* if its one operand comes from such an instruction */
	MODE_IS_FTZ,		 /* it does all that .ftz asks for */
};

struct operation_row {
	const char *name;
	const char *modifiers;
	uint32_t types;	       /* a bit for each enum type that may come first */
	uint32_t source_types; /* and second */
	const char *signature;
	const char *expression;
	enum opcode op;		  /* OP_COMPUTE if it is not given */
	bool by_lane;		  /* the expression takes only scalars */
	bool flushes;		  /* .ftz may be added, and flushes its f32 operands and result */
	bool saturates;		  /* .sat may be added, and clamps its result to [0, 1] */
	uint8_t scaling_operands; /* a bit for each: doubling them all doubles the exact result */
	enum mode_effect in_flushing_mode;
	const char *native; /* OpenCL's own atomic function, without "atomic_" or "atom_" */
};

extern const struct operation_row operations[];
extern const size_t operation_count;

/* A row, and what a mnemonic chose in it. */
struct operation_choice {
	const struct operation_row *operation;
	enum type main_type;
	enum type source_type;
	const char *modifier; /* the one that matched the row's first list */
	bool flush;
	bool saturate;
};

/* Find the first row that accounts for every part of MNEMONIC. */
bool operation_choose(const struct mnemonic *mnemonic, struct operation_choice *choice);

uint32_t operation_operand_count(const struct operation_row *operation);

/* The type that a letter of a signature stands for. */
enum type signature_type(char letter, enum type main_type, enum type source_type);

enum type choice_operand_type(const struct operation_choice *choice, uint32_t index);

/* For an instruction made from a row: the type as which it reads an operand. */
enum type operand_type(const struct value *value, uint32_t index);

#endif
