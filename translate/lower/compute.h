/* What the files that lower computing instructions share. */
#ifndef COCL_TRANSLATE_LOWER_COMPUTE_H
#define COCL_TRANSLATE_LOWER_COMPUTE_H

#include "translate/lower/lower.h"

#define SCOPES "cta|cluster|gpu|sys"

enum {
	ELEMENT_LIMIT = 8
};

/* How an f32 becomes a short float. */
struct narrowing {
	enum modifier rounding;
	bool flush;
	bool relu;
	bool saturate;
	bool keep_finite;
};

/* packed.c. A type that is no pair has one element, itself. */
uint32_t element_count(enum type type);
struct value *build_element(struct builder *builder, struct value *value, enum type type,
			    uint32_t index);
struct value *build_elements(struct builder *builder, enum type type,
			     struct value *const *elements);

/* A short float as an f32, and back. Any other type stays as it is. */
struct value *build_widen(struct builder *builder, struct value *value, enum type type, bool flush);
struct value *build_narrow(struct builder *builder, struct value *value, enum type type,
			   const struct narrowing *narrowing);

/* The type in which the elements of TYPE are computed. */
enum type working_type(enum type type);

/* One element of an operand, in its working type. */
struct value *read_element(struct lowering *lowering, uint32_t operand, enum type type,
			   uint32_t index, bool flush);

/* Take .ftz if TYPE is made of f16, for which no row handles it. */
bool take_f16_flush(struct lowering *lowering, enum type type);

/* An instruction on pairs or short floats. */
void lower_by_element(struct lowering *lowering, enum operation_id id);

/* memory.c. Drop the modifiers that only steer caches; returns how many operands they bring. */
uint32_t take_cache_hints(struct lowering *lowering);
uint8_t take_element_count(struct lowering *lowering);

/* SCOPE is NULL for the whole device. */
void build_fence(struct lowering *lowering, const char *scope);
struct address address_after(struct builder *builder, struct address address, uint64_t bytes);

/* For instructions that only work on shared memory, however it is named. */
struct address read_shared_address(struct lowering *lowering, uint32_t operand, enum space space);
struct value *is_in_window(struct lowering *lowering, struct value *address, enum space space);

/* ACCESS.COUNT elements at once. */
void build_vector_load(struct builder *builder, struct value *address, struct access access,
		       enum type type, struct value **elements);
void build_vector_store(struct builder *builder, struct value *address, struct access access,
			enum type type, struct value *const *elements);

/* atomic.c */
struct value *build_atomic(struct builder *builder, struct operation_request request,
			   enum type type, struct address address, struct value *operand);

/* memory-barrier.c. What comes to an mbarrier; each may be NULL. */
struct arrival {
	struct value *threads;
	struct value *bytes;
	struct value *leaving; /* threads that later phases do not wait for */
};

struct value *build_arrival(struct lowering *lowering, struct address barrier,
			    struct arrival arrival);

/* counted-loop.c */
struct counted_loop {
	struct ir_register *counter;
	struct block *header;
	struct block *exit;
};

/* What is built between these two runs COUNT times. Returns the counter, from 0. */
struct value *counted_loop_open(struct lowering *lowering, struct counted_loop *loop,
				struct value *count);
void counted_loop_close(struct lowering *lowering, const struct counted_loop *loop);

#endif
