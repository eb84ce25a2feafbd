/* Lowering turns a kernel's PTX statements into IR. The files in this folder share this state. */
#ifndef COCL_TRANSLATE_LOWER_LOWER_H
#define COCL_TRANSLATE_LOWER_LOWER_H

#include "translate/builder.h"
#include "translate/launch.h"
#include "translate/ptx/mnemonic.h"
#include "translate/ptx/syntax.h"

enum {
	CALL_DEPTH_LIMIT = 200,
	RESERVED_SHARED_BYTES = 1024,
};

typedef LIST(struct ir_register *) register_list;

/* What one symbol of a function has become. */
struct slot {
	struct ir_register *reg; /* for a .param with "[]", its address in local memory */
	struct block *label;
	struct ir_register **words; /* a .param, as 32-bit registers */
	bool in_frame;		    /* it lives in local memory, at frame_offset */
	uint32_t frame_offset;
};

/* One inlined copy of a function. */
struct instance {
	const struct symbol *function;
	const struct body *body;
	struct instance *caller;
	struct slot *slots;
	struct block *exit; /* where ret goes; NULL in the kernel */
	uint32_t frame_end; /* the local memory that it and its callers use */
	uint32_t depth;
	bool has_parameters_in_frame;
	struct subroutine *subroutine; /* that it is part of, or NULL */
};

struct shared_variable {
	const struct symbol *symbol;
	uint32_t offset;
};

/* See subroutine.h. */
struct call_site {
	struct block *saving; /* it ends with the jump to the callee */
	struct block *returning;
	struct block *restoring;
	uint32_t frame_end;
	struct value *stack_step; /* a constant, known once the live registers are */
};

typedef LIST(struct call_site) call_site_list;

/* Where inlining is sparing, every call and return goes through this: see subroutine.c. */
struct junction {
	struct block *block;
	struct ir_register *choice;
	block_list targets;
};

/* See stack.c. The values are constants that are known only at the end. */
struct stack {
	struct ir_register *frame; /* where the running subroutine's local memory starts */
	struct ir_register *top;   /* the lowest address that alloca has given */
	struct value *end;
	struct value *largest_frame;
	value_list steps; /* from a caller's frame to its callee's */
	bool grows;	  /* by recursion or by alloca */
};

struct lowering {
	struct translation *translation;
	const struct ptx_module *module;
	struct kernel *kernel;
	struct builder *builder;
	struct map callees; /* see inlining.c */
	bool inlines_sparingly;
	LIST(struct shared_variable) shared_variables;
	struct value *dynamic_shared_offset; /* a constant, known only at the end */
	uint32_t dynamic_shared_alignment;
	uint32_t static_shared_alignment;
	struct value *local_bytes; /* likewise */
	struct slot *module_slots; /* for the module's thread_variables */
	struct ir_register *carry;
	struct ir_register *last_error; /* of the thread's calls to the device runtime */
	struct instance *root;		/* the kernel's own */
	LIST(struct subroutine *) subroutines;
	call_site_list root_calls;
	register_list carriers[TYPE_COUNT]; /* see subroutine.c */
	struct junction junction;
	struct stack stack;

	struct instance *instance;
	const struct statement *statement;
	struct mnemonic mnemonic;
	struct value *guard; /* if not NULL, registers are written only where it is true */
};

struct address {
	enum space space; /* never SPACE_CONST, which is global memory here */
	struct value *value;
};

/* function.c */
void lower_kernel(struct kernel *kernel, const struct ptx_module *module,
		  const struct symbol *function);
struct instance *instance_create(struct lowering *lowering, const struct symbol *function);
void lower_instance(struct lowering *lowering, struct instance *instance);

/* Go on in BLOCK, or in a new one if that is NULL, after the current one has ended. */
void start_block(struct lowering *lowering, struct block *block);

/* End the current block with a jump to BLOCK, and go on there. */
void continue_in(struct lowering *lowering, struct block *block);

/* inlining.c */
void plan_inlining(struct lowering *lowering, const struct symbol *kernel);
const struct body *find_body(struct lowering *lowering, const struct symbol *function);
bool is_worth_inlining(struct lowering *lowering, const struct symbol *function);

/* statement.c */
void lower_statement(struct lowering *lowering, const struct statement *statement);
_Noreturn void fail_unsupported(struct lowering *lowering);
_Noreturn void fail_statement(struct lowering *lowering, const char *format, ...) PRINTF_LIKE(2, 3);
const char *take_modifier(struct lowering *lowering, const char *choices);
const char *need_modifier(struct lowering *lowering, const char *choices);

/* Take the instruction's only type. */
enum type take_type(struct lowering *lowering);

/* From PTX's spelling. OPERATION_COUNT and MODIFIER_none say that there is no such thing. */
enum operation_id operation_named(const char *name);
enum modifier modifier_named(const char *name);

/* The row of operation ID that accounts for all the modifiers and types of MNEMONIC. */
bool choose_row(enum operation_id id, const struct mnemonic *mnemonic,
		struct operation_choice *choice);

/* The same for what is left of the statement's mnemonic, or fail. */
struct operation_choice take_operation(struct lowering *lowering, enum operation_id id);

/* operand.c */
void expect_operands(struct lowering *lowering, uint32_t least, uint32_t most);
const struct operand *operand_at(struct lowering *lowering, uint32_t index);

/* The items of a vector of COUNT elements. One element may stand without braces. */
const struct operand *operand_elements(struct lowering *lowering, const struct operand *operand,
				       uint32_t count);

/* The symbol that an operand names, or NULL. */
const struct symbol *operand_symbol(struct lowering *lowering, const struct operand *operand);
const struct symbol *operand_register(struct lowering *lowering, const struct operand *operand);
struct slot *symbol_slot(struct instance *instance, const struct symbol *symbol);
struct ir_register *slot_register(struct lowering *lowering, struct slot *slot, enum type type);

/* A register that is wider than TYPE is cut on reading, and extended on writing. */
struct value *read_operand(struct lowering *lowering, const struct operand *operand,
			   enum type type);
void write_operand(struct lowering *lowering, const struct operand *operand, enum type type,
		   struct value *value);
struct value *read_at(struct lowering *lowering, uint32_t index, enum type type);
void write_result(struct lowering *lowering, enum type type, struct value *value);
void write_register(struct lowering *lowering, struct ir_register *reg, struct value *value);

/* Read a register at its own width, or anything else as 64 bits. */
struct value *read_natural(struct lowering *lowering, const struct operand *operand);

/* For a result written "value|predicate": write the predicate if it is there; return the rest. */
const struct operand *write_paired_predicate(struct lowering *lowering, struct value *predicate);

/* variable.c */
struct address symbol_address(struct lowering *lowering, const struct symbol *symbol);

/* Where the address INSIDE points, if the instruction names SPACE. */
enum space space_of_operand(struct lowering *lowering, const struct operand *inside,
			    enum space space);
struct address read_address(struct lowering *lowering, const struct operand *operand,
			    enum space space);
struct value *generic_address(struct lowering *lowering, struct address address);
struct value *space_window(struct lowering *lowering, enum space space);
struct address frame_address(struct lowering *lowering, uint32_t offset);

/* The shared memory that CUDA adds to each block's for its own libraries. */
struct value *reserved_shared_address(struct lowering *lowering, uint32_t offset);
void require_local_alignment(struct lowering *lowering, uint32_t line, uint64_t alignment);

/* Make room for the variable, and return its offset. */
uint32_t extend_frame(struct lowering *lowering, struct instance *instance,
		      const struct symbol *symbol);
void place_in_frame(struct lowering *lowering, struct instance *instance,
		    const struct symbol *symbol);
void finish_memory_layout(struct lowering *lowering);

/* stack.c */
void start_stack(struct lowering *lowering);
void finish_stack(struct lowering *lowering);

/* The frame STEP bytes past the running one. The current block then goes on only if it fits. */
struct value *next_frame(struct lowering *lowering, struct value *step);

/* special.c */
struct value *read_special_register(struct lowering *lowering, const char *name);

/* clock.c: NAME is that of %clock, %globaltimer or one of their kin. */
struct value *read_clock(struct builder *builder, const char *name);
struct value *read_lane(struct lowering *lowering);

/* parameter.c: the .param variables of calls */
struct ir_register *parameter_word(struct lowering *lowering, struct instance *instance,
				   const struct symbol *symbol, uint64_t word);
struct value *read_parameter(struct lowering *lowering, const struct symbol *symbol,
			     uint64_t offset, enum type type);
void write_parameter(struct lowering *lowering, const struct symbol *symbol, uint64_t offset,
		     struct value *value);

/* Before a function's statements, and after them. */
void place_addressed_parameters(struct lowering *lowering);
void fetch_addressed_results(struct lowering *lowering);

/* Copy between a parameter's registers and its place in the frame, if it has one. */
void spill_parameter(struct lowering *lowering, const struct symbol *symbol);
void reload_parameter(struct lowering *lowering, const struct symbol *symbol);
void store_parameter(struct lowering *lowering, const struct symbol *symbol,
		     struct address address);
bool is_kernel_parameter(const struct lowering *lowering, const struct symbol *symbol);

/* The last parameter of a function may be declared with "[]". */
static inline bool is_unsized_parameter(const struct symbol *symbol)
{
	return is_variable_in(symbol, SPACE_PARAM) && !symbol->variable.size;
}

/* native.c. False if the statement must be lowered as usual. */
bool lower_natively(struct lowering *lowering);

/* An mma or wmma.mma that has been checked, and whose registers are all as wide as TYPE. */
void lower_product_natively(struct lowering *lowering, enum type type);

/* memory.c */
enum space take_space(struct lowering *lowering);
struct value *build_load(struct builder *builder, struct address address, enum type type);
struct value *build_store(struct builder *builder, struct address address, struct value *value);

/* builtin.c. False if FUNCTION is none of those that CUDA provides, such as vprintf. */
bool lower_builtin_call(struct lowering *lowering, const struct symbol *function,
			const operand_list *results, const operand_list *arguments);

/* control.c */
struct block *block_of_label(struct lowering *lowering, const struct symbol *label);

/* The thread reports the fault and ends, and so does the current block. */
void build_fault(struct lowering *lowering, enum device_fault fault);

/* One for each family of instructions: see the table in statement.c. */
void lower_active_mask(struct lowering *lowering);
void lower_add(struct lowering *lowering);
void lower_allocate(struct lowering *lowering);
void lower_async_copy(struct lowering *lowering);
void lower_atomic(struct lowering *lowering);
void lower_barrier(struct lowering *lowering);
void lower_sleep(struct lowering *lowering);
void lower_branch(struct lowering *lowering);
void lower_cache_policy(struct lowering *lowering);
void lower_call(struct lowering *lowering);
void lower_compare(struct lowering *lowering);
void lower_compute(struct lowering *lowering);
void lower_convert(struct lowering *lowering);
void lower_convert_address(struct lowering *lowering);
void lower_elect(struct lowering *lowering);
void lower_exit(struct lowering *lowering);
void lower_extreme(struct lowering *lowering);
void lower_fence(struct lowering *lowering);
void lower_hint(struct lowering *lowering);
void lower_indexed_branch(struct lowering *lowering);
void lower_is_space(struct lowering *lowering);
void lower_load(struct lowering *lowering);
void lower_match(struct lowering *lowering);
void lower_matrix_lines(struct lowering *lowering);
void lower_matrix_move(struct lowering *lowering);
void lower_matrix_product(struct lowering *lowering);
void lower_memory_barrier(struct lowering *lowering);
void lower_move(struct lowering *lowering);
void lower_multiply(struct lowering *lowering);
void lower_multiply_add(struct lowering *lowering);
void lower_reciprocal(struct lowering *lowering);
void lower_reduce(struct lowering *lowering);
void lower_return(struct lowering *lowering);
void lower_select_by_sign(struct lowering *lowering);
void lower_set(struct lowering *lowering);
void lower_shift(struct lowering *lowering);
void lower_shuffle(struct lowering *lowering);
void lower_stack_restore(struct lowering *lowering);
void lower_stack_save(struct lowering *lowering);
void lower_store(struct lowering *lowering);
void lower_surface_load(struct lowering *lowering);
void lower_surface_store(struct lowering *lowering);
void lower_texture(struct lowering *lowering);
void lower_texture_gather(struct lowering *lowering);
void lower_texture_query(struct lowering *lowering);
void lower_trap(struct lowering *lowering);
void lower_truth_table(struct lowering *lowering);
void lower_video(struct lowering *lowering);
void lower_video_multiply_add(struct lowering *lowering);
void lower_vote(struct lowering *lowering);
void lower_warp_matrix(struct lowering *lowering);

#endif
