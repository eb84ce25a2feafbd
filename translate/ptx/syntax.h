/* PTX as it is written: a module's declarations, and the statements of a function's body. */
#ifndef COCL_TRANSLATE_PTX_SYNTAX_H
#define COCL_TRANSLATE_PTX_SYNTAX_H

#include "lib/buffer.h"
#include "translate/module.h"
#include "translate/translation.h"
#include "translate/types.h"

enum symbol_kind {
	SYMBOL_VARIABLE, /* in any space, registers included */
	SYMBOL_FUNCTION,
	SYMBOL_LABEL,
	SYMBOL_TARGETS,	  /* .branchtargets or .calltargets */
	SYMBOL_PROTOTYPE, /* .callprototype */
};

struct symbol;
typedef LIST(struct symbol *) symbol_list;

/* Part of a variable's first value that is an address. */
struct address_initializer {
	uint64_t position;
	const char *name;
	uint64_t addend;
	uint8_t first_byte; /* of the address, and how many from there */
	uint8_t byte_count;
};

struct variable {
	enum space space;
	enum type type;
	uint32_t alignment;
	uint64_t size;		 /* 0 for "[]" with no first values */
	uint32_t register_count; /* N in %r<N>, else 0 */
	uint8_t width;		 /* of a vector register, else 1. A .b128 is a vector of two. */
	bool is_array;
	bool managed;
	bool is_in_body; /* a .global or .const that a function declares */
	LIST(uint8_t) initial;
	LIST(struct address_initializer) addresses;
	symbol_list pointed_from; /* the variables whose first values hold its address */
	uint64_t offset;	  /* in the data segment, or among a kernel's parameters */
};

struct function {
	bool is_kernel;
	bool address_taken;
	symbol_list results;
	symbol_list parameters;
	uint32_t formal_places; /* that those two take among its symbols */
	symbol_list statics;	/* the module's symbols for the .global and .const in its body */
	uint32_t max_threads;
	uint32_t least_blocks;
	uint32_t required_block[3];
	bool needs_clusters;
	const char *body; /* from "{" to "}" */
	size_t body_size;
	uint32_t body_line;
};

enum linkage {
	LINKAGE_PRIVATE,
	LINKAGE_WEAK,
	LINKAGE_PUBLIC,
};

/* Places in the text of a declaration, which is all that lies between them. */
struct spelling {
	const char *start;	/* after any linkage */
	const char *type_end;	/* of what a variable shares with the other names in its list */
	const char *dimensions; /* a variable's, after its name */
	const char *head_end;	/* of those, or of a function's signature */
	const char *end;	/* of a variable's first value, or of a function's directives */
};

struct symbol {
	enum symbol_kind kind;
	const char *name;
	uint32_t line;
	bool is_defined; /* false for a declaration of something in another module */
	/* Its first place among the symbols of its function, or among the module's
	 * thread_variables. */
	uint32_t index;
	bool in_module;
	enum linkage linkage;
	struct spelling spelling;
	union {
		struct variable variable;
		struct function function; /* also for a prototype */
		LIST(const char *) targets;
	};
};

struct ptx_module {
	struct translation translation;
	uint32_t version;	  /* such as 14 for PTX 1.4 */
	const char *target;	  /* such as sm_90a, or NULL */
	const char *texture_mode; /* such as texmode_independent, or NULL */
	const char *after_header;
	struct map names;
	symbol_list symbols;
	symbol_list thread_variables; /* .reg and .local, which old PTX has outside functions */
	uint32_t thread_places;
	symbol_list kernels;
	uint64_t constant_bytes; /* with which the data segment starts */
	struct module_layout layout;
};

enum operand_kind {
	OPERAND_NAME, /* with an offset in `bits` */
	OPERAND_INTEGER,
	OPERAND_F32,
	OPERAND_F64,
	OPERAND_ELEMENT, /* name[item] */
	OPERAND_ADDRESS, /* [items] */
	OPERAND_VECTOR,	 /* {items}; a vector register is spelled out so */
	OPERAND_GROUP,	 /* (items), in a call */
	OPERAND_PAIR,	 /* item|item */
};

struct operand;
typedef LIST(struct operand) operand_list;

struct operand {
	enum operand_kind kind;
	bool negated;	  /* !%p or -%r */
	bool is_unsigned; /* an integer that is a .u64, not an .s64 */
	const char *name;
	uint64_t bits;
	operand_list items;
};

struct ptx_scope {
	const struct ptx_scope *outer;
	struct map names;
};

/* An instruction, or a label. */
struct statement {
	uint32_t line;
	const struct ptx_scope *scope;
	uint32_t
		places_before; /* it cannot see what is declared after it, except to branch there */
	const struct symbol *label;
	const struct operand *guard;
	const char *opcode;
	operand_list operands;
};

struct body {
	LIST(struct statement) statements;
	symbol_list locals;  /* its .local variables */
	symbol_list hoisted; /* what it declares for the module, or as the kernel's parameters */
	bool allocates;	     /* it has alloca, or another instruction that works on the stack */
	uint32_t symbol_count;
};

/* Read every declaration in TEXT into the module, in its translation. */
void parse_module(struct ptx_module *module, const char *text, size_t size);

/* Define the functions of grid-group.ptx, if the module names them. */
void supply_functions(struct ptx_module *module);
bool may_need_supplied_functions(const char *text, size_t size);

/* Add its declarations to OUT: each once, before its uses, and only those that are needed. */
void write_declarations(struct ptx_module *module, struct buffer *out);

/* Fill in the module's layout. */
void lay_out_module(struct ptx_module *module);

/* The value of a pointer to a function: it is only ever compared. */
uint64_t function_address(const struct symbol *function);

struct body *parse_body(struct translation *translation, const struct ptx_module *module,
			const struct symbol *function);

/*
 * Find NAME as STATEMENT sees it, or NULL. For one of %r<N>, or an element such as %v.y, *PLACE
 * says how far it is from the symbol's first place.
 */
const struct symbol *find_symbol(const struct ptx_module *module, const struct statement *statement,
				 const char *name, uint32_t *place);

/* 0 to 3 for a name that ends in .x to .w or in .r to .a; else -1. */
int element_of_name(const char *name);

/* sm_10 to sm_13 */
static inline bool is_for_first_gpus(const struct ptx_module *module)
{
	return module->layout.architecture >= 10 && module->layout.architecture < 20;
}

static inline bool is_variable_in(const struct symbol *symbol, enum space space)
{
	return symbol && symbol->kind == SYMBOL_VARIABLE && symbol->variable.space == space;
}

/* How many places it takes. Each register has its own. */
static inline uint32_t symbol_places(const struct symbol *symbol)
{
	if (!is_variable_in(symbol, SPACE_REG))
		return 1;
	return MAX(symbol->variable.register_count, 1) * symbol->variable.width;
}

#endif
