/*
 * An import that libcocl exports under the same name only changes its version. Any other is left
 * weak and unused, and its relocations go to a new import or to a stub. A function of a static
 * cudart gets a jump at its entry, through a new slot or to a stub.
 *
 * Over 2 GB of static data may lie between cudart and those. The entry then jumps to a far jump,
 * which is written over code of cudart's API functions that no longer runs.
 *
 * A stub stands for a function that libcocl lacks, and has libcocl fail the call by name.
 */
#include "rewrite/redirect.h"

#include <string.h>

#include "rewrite/x86.h"

#define STUB_ALIGNMENT 16

static const uint8_t jump[] = { 0xe9 };				   /* jmp x */
static const uint8_t jump_through[] = { 0xff, 0x25 };		   /* jmp *x(%rip) */
static const uint8_t load_result[] = { 0x48, 0x8d, 0x05 };	   /* lea x(%rip), %rax */
static const uint8_t load_argument[] = { 0x48, 0x8d, 0x3d };	   /* lea x(%rip), %rdi */
static const uint8_t branch_target[] = { 0xf3, 0x0f, 0x1e, 0xfa }; /* endbr64 */
static const uint8_t return_to_caller[] = { 0xc3 };		   /* ret */

/* The parts of a far jump. Its two registers hold nothing at a call. */
static const uint8_t load_here[] = { 0x4c, 0x8d, 0x1d, 0, 0, 0, 0 }; /* lea 0(%rip), %r11 */
static const uint8_t load_distance[] = { 0x49, 0xba };		     /* movabs $x, %r10 */
static const uint8_t add_distance[] = { 0x4d, 0x01, 0xd3 };	     /* add %r10, %r11 */
static const uint8_t far_jump[] = { 0x41, 0xff, 0xe3 };		     /* jmp *%r11 */
static const uint8_t far_jump_through[] = { 0x41, 0xff, 0x23 };	     /* jmp *(%r11) */

#define FAR_JUMP_SIZE                                                                       \
	(sizeof load_here + sizeof load_distance + sizeof(uint64_t) + sizeof add_distance + \
	 sizeof far_jump)

/* Code that will lie at ADDRESS. */
struct code {
	struct buffer *bytes;
	uint64_t address;
};

static uint64_t code_end(const struct code *code)
{
	return code->address + code->bytes->size;
}

static bool is_in_reach(uint64_t instruction_end, uint64_t target)
{
	int64_t distance = (int64_t)(target - instruction_end);

	return distance >= INT32_MIN && distance <= INT32_MAX;
}

/* Add an instruction that ends with the distance to TARGET, which is in reach. */
static void add_relative(struct code *code, const uint8_t *opcode, size_t size, uint64_t target)
{
	uint64_t distance = target - (code_end(code) + size + sizeof(int32_t));

	buffer_add(code->bytes, opcode, size);
	buffer_add_u32(code->bytes, (uint32_t)distance);
}

static void add_far_jump(struct code *code, uint64_t target, bool is_slot)
{
	buffer_add(code->bytes, load_here, sizeof load_here);

	uint64_t distance = target - code_end(code);

	buffer_add(code->bytes, load_distance, sizeof load_distance);
	buffer_add_u64(code->bytes, distance);
	buffer_add(code->bytes, add_distance, sizeof add_distance);
	buffer_add(code->bytes, is_slot ? far_jump_through : far_jump, sizeof far_jump);
}

uint64_t redirect_slots_limit(const struct survey *survey)
{
	return (survey->functions.count + 1) * sizeof(Elf64_Addr);
}

/* Returns the address of a slot, which the loader fills with that of libcocl's SYMBOL. */
static uint64_t add_slot(struct redirection *redirection, const char *symbol)
{
	struct tables *tables = redirection->tables;
	uint32_t import = tables_add_import(tables, symbol, redirection->versions[API_RUNTIME]);
	Elf64_Rela relocation = {
		.r_offset = redirection->slots_address + redirection->slots.size,
		.r_info = ELF64_R_INFO(import, R_X86_64_GLOB_DAT),
	};

	buffer_add(&tables->table[TABLE_RELOCATIONS].bytes, &relocation, sizeof relocation);
	buffer_add_u64(&redirection->slots, 0);
	return relocation.r_offset;
}

static uint64_t start_function(struct code *code)
{
	buffer_align(code->bytes, STUB_ALIGNMENT);

	uint64_t address = code_end(code);

	buffer_add(code->bytes, branch_target, sizeof branch_target);
	return address;
}

static uint64_t add_stub(struct redirection *redirection, const char *name)
{
	struct code code = { .bytes = &redirection->stubs, .address = redirection->stubs_address };
	uint64_t text = code_end(&code);

	if (!redirection->fallback_slot)
		redirection->fallback_slot = add_slot(redirection, API_FALLBACK_SYMBOL);
	buffer_add(code.bytes, name, strlen(name) + 1);

	uint64_t stub = start_function(&code);

	add_relative(&code, load_argument, sizeof load_argument, text);
	add_relative(&code, jump_through, sizeof jump_through, redirection->fallback_slot);
	return stub;
}

/* The PLT's relocations can name a local address only through a function that returns it. */
static uint64_t add_resolver(struct redirection *redirection, uint64_t stub)
{
	struct code code = { .bytes = &redirection->stubs, .address = redirection->stubs_address };
	uint64_t resolver = start_function(&code);

	add_relative(&code, load_result, sizeof load_result, stub);
	buffer_add(code.bytes, return_to_caller, sizeof return_to_caller);
	return resolver;
}

/* Point the relocations of an import at NEW_IMPORT or, if that is 0, at RESOLVER. */
static bool retarget(struct tables *tables, enum table_kind kind, uint32_t import,
		     uint32_t new_import, uint64_t resolver)
{
	size_t count;
	Elf64_Rela *relocations = tables_relocations(tables, kind, &count);

	for (size_t index = 0; index < count; index++) {
		Elf64_Rela *relocation = &relocations[index];
		uint32_t type = ELF64_R_TYPE(relocation->r_info);

		if (ELF64_R_SYM(relocation->r_info) != import)
			continue;
		if (new_import) {
			relocation->r_info = ELF64_R_INFO(new_import, type);
			continue;
		}
		if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT &&
		    (type != R_X86_64_64 || relocation->r_addend))
			return false;
		relocation->r_info = ELF64_R_INFO(0, R_X86_64_IRELATIVE);
		relocation->r_addend = (int64_t)resolver;
	}
	return true;
}

static bool redirect_import(struct redirection *redirection, const struct cuda_function *function,
			    struct error *error)
{
	struct tables *tables = redirection->tables;
	Elf64_Sym *symbol = tables_symbol(tables, function->import);
	uint32_t new_import = 0;
	uint64_t resolver = 0;

	if (function->api && strcmp(function->api->symbol, function->name) == 0) {
		*tables_symbol_version(tables, function->import) =
			redirection->versions[function->api->family];
		return true;
	}
	symbol->st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol->st_info));
	*tables_symbol_version(tables, function->import) = VER_NDX_GLOBAL;
	if (function->api)
		new_import = tables_add_import(tables, function->api->symbol,
					       redirection->versions[function->api->family]);
	else
		resolver = add_resolver(redirection, add_stub(redirection, function->name));

	for (int kind = TABLE_RELOCATIONS; kind <= TABLE_PLT_RELOCATIONS; kind++)
		if (!retarget(tables, kind, function->import, new_import, resolver))
			return error_set(error, redirection->image->path, 0,
					 "cannot redirect %s: it is not used as a function",
					 function->name);
	return true;
}

/* Plan the code over the input's, and release its bytes. */
static void overwrite(struct redirection *redirection, struct code *code)
{
	const struct image *image = redirection->image;
	uint64_t offset = image_read_at(image, code->address).data - image->file.data;

	if (code->bytes->failed)
		redirection->plan->edits.failed = true;
	else
		plan_add_copy(redirection->plan, offset, code->bytes->data, code->bytes->size);
	buffer_release(code->bytes);
}

/* Returns the address of room for a far jump, or 0. */
static uint64_t take_spare_code(struct redirection *redirection, const struct survey *survey)
{
	while (redirection->spare_function < survey->functions.count) {
		const struct cuda_function *function =
			&survey->functions.items[redirection->spare_function];
		uint64_t address = function->jump_site + X86_JUMP_SIZE + redirection->spare_taken;

		if (function->spare_size - redirection->spare_taken >= FAR_JUMP_SIZE) {
			redirection->spare_taken += FAR_JUMP_SIZE;
			return address;
		}
		redirection->spare_function++;
		redirection->spare_taken = 0;
	}
	return 0;
}

static bool redirect_entry(struct redirection *redirection, const struct survey *survey,
			   const struct cuda_function *function, struct error *error)
{
	bool is_slot = function->api != NULL;
	uint64_t target = is_slot ? add_slot(redirection, function->api->symbol)
				  : add_stub(redirection, function->name);
	struct buffer bytes = { 0 };
	struct code entry = { .bytes = &bytes, .address = function->jump_site };

	/* The target lies after the entry, so this holds for a jump of either size. */
	if (!is_in_reach(entry.address, target)) {
		struct code far = { &bytes, take_spare_code(redirection, survey) };

		if (!far.address ||
		    !is_in_reach(entry.address + sizeof jump + sizeof(int32_t), far.address))
			return error_set(
				error, redirection->image->path, 0,
				"cannot redirect %s: over 2 GB of code and data follow it, "
				"and cudart has no room for a far jump",
				function->name);
		add_far_jump(&far, target, is_slot);
		overwrite(redirection, &far);
		target = far.address;
		is_slot = false;
	}
	if (is_slot)
		add_relative(&entry, jump_through, sizeof jump_through, target);
	else
		add_relative(&entry, jump, sizeof jump, target);
	overwrite(redirection, &entry);
	return true;
}

bool redirect_functions(struct redirection *redirection, const struct survey *survey,
			struct error *error)
{
	FOR_EACH (function, &survey->functions)
		if (function.import ? !redirect_import(redirection, &function, error)
				    : !redirect_entry(redirection, survey, &function, error))
			return false;
	if (tables_failed(redirection->tables) || redirection->slots.failed ||
	    redirection->stubs.failed)
		return image_out_of_memory(redirection->image, error);
	return true;
}
