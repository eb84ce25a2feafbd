#include <string.h>

#include "symbols/demangle.h"
#include "symbols/name-text.h"
#include "tools/nm/audit.h"

/* Of the symbols that a system library has. */
#define EXAMPLE_LIMIT 8

static void print_symbol(const char *before, const char *name, const char *after)
{
	struct arena arena = { 0 };

	if (name)
		cli_print_between(before, demangle(&arena, name, DEMANGLE_FULL), after);
	arena_release(&arena);
}

/* So that it can be pasted into a shell. */
static void print_word(const char *before, const char *word)
{
	bool is_plain = true;

	for (const char *at = word; *at; at++)
		is_plain &= is_name_character(*at) || strchr("+,-./:@", *at);
	printf("%s%s", before, is_plain ? "" : "'");
	for (const char *at = word; *at; at++)
		cli_print_text(stdout, *at == '\'' ? "'\\''" : (char[]){ *at, '\0' });
	fputs(is_plain ? "" : "'", stdout);
}

static void print_undefined(const struct audit *audit)
{
	const char *heading = "\nUndefined, and in no system library:\n";

	for (size_t i = 0; i < audit->undefined.count; i++) {
		const struct undefined_symbol *symbol = &audit->undefined.items[i];

		if (symbol->library)
			continue;
		fputs(heading, stdout);
		heading = "";
		print_symbol("  ", symbol->name, "\n");
		cli_print_between("    needed by ", symbol->first_needer, "");
		if (symbol->needer_count > 1)
			printf(" and %zu more", symbol->needer_count - 1);
		putchar('\n');
	}
}

static void print_library(const struct audit *audit, const struct system_library *library)
{
	size_t shown = 0;

	cli_print_between("  ", library->flag, "");
	cli_print_between(" (", library->path, ")\n");
	for (size_t i = 0; i < audit->undefined.count && shown < EXAMPLE_LIMIT; i++) {
		if (audit->undefined.items[i].library == library) {
			print_symbol("    ", audit->undefined.items[i].name, "\n");
			shown++;
		}
	}
	if (shown < library->symbol_count)
		printf("    and %zu more, which --json lists\n", library->symbol_count - shown);
}

static void print_libraries(const struct audit *audit)
{
	if (audit->libraries.count > 0)
		puts("\nUndefined, but in a system library:");
	for (size_t i = 0; i < audit->libraries.count; i++)
		print_library(audit, audit->libraries.items[i]);
}

static void print_duplicates(const struct audit *audit)
{
	if (audit->duplicates.count > 0)
		puts("\nDuplicate strong definitions:");
	for (size_t i = 0; i < audit->duplicates.count; i++) {
		print_symbol("  ", audit->duplicates.items[i].name, "\n");
		for (size_t j = 0; j < audit->duplicates.items[i].definers.count; j++)
			cli_print_between("    defined by ",
					  audit->duplicates.items[i].definers.items[j], "\n");
	}
}

static void print_needs_in_cycle(const struct audit *audit, const char *file)
{
	for (size_t i = 0; i < audit->dependencies.count; i++) {
		const struct dependency *dependency = &audit->dependencies.items[i];

		if (!dependency->is_in_cycle || dependency->from != file)
			continue;
		cli_print_between("  ", dependency->from, " needs ");
		cli_print_between("", dependency->to, "");
		print_symbol(", as for ", dependency->example, "\n");
	}
}

static void print_cycles(const struct audit *audit)
{
	for (size_t i = 0; i < audit->cycles.count; i++) {
		printf("\nA cycle of %u files:\n", audit->cycles.items[i].count);
		for (size_t j = 0; j < audit->cycles.items[i].count; j++)
			print_needs_in_cycle(audit, audit->cycles.items[i].items[j]);
	}
}

static void print_mixes(const struct audit *audit)
{
	static const char *const titles[MIX_KIND_COUNT] = {
		[MIX_MACHINE] = "machines",
		[MIX_CXX_ABI] = "C++ ABIs",
		[MIX_RTTI] = "RTTI settings",
		[MIX_LLVM_VERSION] = "LLVM versions",
		[MIX_LLVM_CHECKS] = "settings of LLVM_ENABLE_ABI_BREAKING_CHECKS",
	};

	for (size_t kind = 0; kind < MIX_KIND_COUNT; kind++) {
		const struct mix *mix = &audit->mixes[kind];

		if (mix->variant_count < 2)
			continue;
		printf("\nMixed %s:\n", titles[kind]);
		for (size_t i = 0; i < mix->variant_count; i++) {
			printf("  %s: ", mix->variants[i].value);
			cli_print_between("", mix->variants[i].example, "");
			if (mix->variants[i].count > 1)
				printf(" and %zu more", mix->variants[i].count - 1);
			print_symbol("\n    seen in ", mix->variants[i].evidence, "");
			putchar('\n');
		}
	}
}

static void print_non_pic(const struct audit *audit, enum position position, const char *heading)
{
	for (size_t i = 0; i < audit->non_pic.count; i++) {
		const struct non_pic_member *member = &audit->non_pic.items[i];

		if (member->evidence.position != position)
			continue;
		fputs(heading, stdout);
		heading = "";
		cli_print_between("  ", member->label, ": ");
		fputs(member->evidence.relocation, stdout);
		print_symbol(" against ", member->evidence.symbol, "\n");
	}
}

static void print_index_faults(const struct audit *audit)
{
	if (audit->index_faults.count > 0)
		puts("\nMissing or incomplete index:");
	for (size_t i = 0; i < audit->index_faults.count; i++) {
		const struct index_fault *fault = &audit->index_faults.items[i];

		cli_print_between("  ", fault->file, fault->left_out ? "" : " has no index");
		cli_print_between(" has an index that leaves out ", fault->left_out, "");
		print_word("; run: ranlib ", fault->file);
		putchar('\n');
	}
}

static void print_order(const struct audit *audit)
{
	fputs("\nLink order:\n ", stdout);
	for (size_t i = 0; i < audit->order.count; i++)
		print_word(" ", audit->order.items[i]);

	/* The standard libraries were chosen first, and the others may need them. */
	for (size_t i = audit->libraries.count; i-- > 0;)
		if (!audit->libraries.items[i]->is_implicit)
			print_word(" ", audit->libraries.items[i]->flag);
	putchar('\n');
}

void print_audit_text(const struct audit *audit)
{
	printf("Files: %u. Objects in them: %zu.%s\n", audit->files.count, audit->member_count,
	       audit_has_findings(audit) || audit->errors.count > 0 ? "" : " No problem found.");
	print_undefined(audit);
	print_libraries(audit);
	print_duplicates(audit);
	print_cycles(audit);
	print_mixes(audit);
	print_non_pic(audit, POSITION_FIXED,
		      "\nNot PIC, so only for a -no-pie program; rebuild with -fPIC:\n");
	print_non_pic(audit, POSITION_EXECUTABLE,
		      "\nNot PIC: fine in a program, but a shared library needs -fPIC:\n");
	print_index_faults(audit);
	print_order(audit);
}

static void print_node(const char *before, const char *path)
{
	printf("%s\"", before);
	for (const char *at = path; *at; at++) {
		if (*at == '"' || *at == '\\')
			putchar('\\');
		cli_print_text(stdout, (char[]){ *at, '\0' });
	}
	putchar('"');
}

void print_audit_dot(const struct audit *audit)
{
	puts("digraph dependencies {\n\tnode [shape=box];");
	for (size_t i = 0; i < audit->files.count; i++) {
		print_node("\t", audit->files.items[i]);
		print_node(" [label=", basename(audit->files.items[i]));
		puts("];");
	}
	for (size_t i = 0; i < audit->dependencies.count; i++) {
		const struct dependency *dependency = &audit->dependencies.items[i];

		print_node("\t", dependency->from);
		print_node(" -> ", dependency->to);
		printf(" [label=%zu%s];\n", dependency->symbol_count,
		       dependency->is_in_cycle ? ", color=red" : "");
	}
	puts("}");
}
