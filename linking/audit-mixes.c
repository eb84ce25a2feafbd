/* Build settings that must agree across a link, as far as the files give them away. */
#include <stdio.h>

#include "linking/audit-set.h"
#include "symbols/demangle.h"
#include "symbols/name-text.h"

struct survey {
	struct audit *audit;
	struct buffer text;
};

static void add_variant(struct survey *survey, enum mix_kind kind, const char *value,
			const char *example, const char *evidence)
{
	struct mix *mix = &survey->audit->mixes[kind];

	for (size_t i = 0; i < mix->variant_count; i++) {
		if (strcmp(mix->variants[i].value, value) == 0) {
			mix->variants[i].count++;
			return;
		}
	}
	if (mix->variant_count < MIX_VARIANT_LIMIT)
		mix->variants[mix->variant_count++] =
			(struct mix_variant){ text_format("%s", value), example, evidence, 1 };
}

static void survey_machine(struct survey *survey, const struct set_member *member)
{
	const struct object *object = &member->object;
	char value[64];

	if (object->format == FORMAT_BITCODE || object->format == FORMAT_GCC_LTO)
		return;
	if (object->format != FORMAT_ELF)
		snprintf(value, sizeof value, "%s", object_format_name(object->format));
	else if (object->machine == EM_386 || object->machine == EM_X86_64)
		snprintf(value, sizeof value, "%u-bit x86", object->address_bits);
	else if (object->machine == EM_ARM || object->machine == EM_AARCH64)
		snprintf(value, sizeof value, "%u-bit ARM", object->address_bits);
	else
		snprintf(value, sizeof value, "ELF machine %u", object->machine);
	add_variant(survey, MIX_MACHINE, value, member->member->label, NULL);
}

/* The old std::string is mangled as "Ss", which may also be part of any identifier. */
static bool mentions_old_string(struct survey *survey, const char *name)
{
	buffer_truncate(&survey->text, 0);
	if (!strstr(name, "Ss") || !demangle_into(&survey->text, name, DEMANGLE_FULL) ||
	    survey->text.failed)
		return false;

	const char *found = strstr(survey->text.data, "std::string");
	return (found && !is_name_character(found[strlen("std::string")])) ||
	       strstr(survey->text.data, "std::basic_string<");
}

static const char *cxx_abi_of(struct survey *survey, const char *name)
{
	if (strstr(name, "St3__1"))
		return "libc++";
	if (strstr(name, "St7__cxx11") || strstr(name, "B5cxx11"))
		return "libstdc++ with _GLIBCXX_USE_CXX11_ABI=1";
	return mentions_old_string(survey, name) ? "libstdc++ with _GLIBCXX_USE_CXX11_ABI=0" : NULL;
}

static void survey_cxx_abi(struct survey *survey, const struct set_member *member)
{
	/* It serves both ABIs. */
	if (text_starts(basename(survey->audit->files.items[member->file]), "libstdc++"))
		return;
	for (size_t i = 0; i < member->object.symbol_count; i++) {
		const char *name = member->object.symbols[i].name;
		const char *abi = cxx_abi_of(survey, name);

		if (abi) {
			add_variant(survey, MIX_CXX_ABI, abi, member->member->label, name);
			return;
		}
	}
}

static bool mentions_typeinfo(const struct object *object, const char *type)
{
	for (size_t i = 0; i < object->symbol_count; i++)
		if (text_starts(object->symbols[i].name, "_ZTI") &&
		    strcmp(object->symbols[i].name + strlen("_ZTI"), type) == 0)
			return true;
	return false;
}

/* With RTTI, a class's vtable (_ZTV) comes with its typeinfo (_ZTI). */
static void survey_rtti(struct survey *survey, const struct set_member *member)
{
	const struct object *object = &member->object;

	for (size_t i = 0; i < object->symbol_count; i++) {
		const char *name = object->symbols[i].name;

		if (!symbol_is_offered(&object->symbols[i]) || !text_starts(name, "_ZTV"))
			continue;
		bool has_rtti = mentions_typeinfo(object, name + strlen("_ZTV"));
		add_variant(survey, MIX_RTTI, has_rtti ? "-frtti" : "-fno-rtti",
			    member->member->label, name);
		return;
	}
}

static void survey_llvm_checks(struct survey *survey, const struct set_member *member)
{
	for (size_t i = 0; i < member->object.symbol_count; i++) {
		const char *name = member->object.symbols[i].name;
		bool is_on = strcmp(name, "_ZN4llvm23EnableABIBreakingChecksE") == 0;

		if (is_on || strcmp(name, "_ZN4llvm24DisableABIBreakingChecksE") == 0)
			add_variant(survey, MIX_LLVM_CHECKS, is_on ? "on" : "off",
				    member->member->label, name);
	}
}

/* The number after the first MARK that has one, or 0. */
static unsigned number_after(const struct mapped_file *file, const char *mark)
{
	const uint8_t *end = file->data + file->size;
	unsigned number = 0;

	for (const uint8_t *at = file->data;
	     number == 0 && (at = memmem(at, end - at, mark, strlen(mark)));)
		for (at += strlen(mark); at < end && isdigit(*at) && number < 1000; at++)
			number = number * 10 + (*at - '0');
	return number;
}

/* In an installed LLVM, lib/ has include/ beside it. */
static unsigned installed_llvm_version(const char *path)
{
	const char *folder = path_folder(path_resolve(path));
	struct mapped_file header;
	struct error ignored;

	if (!file_map(&header, path_join(folder, "../include/llvm/Config/llvm-config.h"), &ignored))
		return 0;

	unsigned version = number_after(&header, "#define LLVM_VERSION_MAJOR ");
	file_unmap(&header);
	return version;
}

/* Few of LLVM's archives state their version, so where the file lies counts too. */
static void survey_llvm_version(struct survey *survey, const struct input *input)
{
	static const char *const marks[] = { "llvm-toolchain-", "LLVM version ", "LLVM_",
					     "/llvm-" };
	unsigned version = installed_llvm_version(input->path);
	char value[32];

	for (size_t i = 0; version == 0 && i < ARRAY_SIZE(marks); i++)
		version = number_after(&input->file, marks[i]);
	snprintf(value, sizeof value, "LLVM %u", version);
	if (version != 0)
		add_variant(survey, MIX_LLVM_VERSION, value, input->path, NULL);
}

static bool uses_llvm(const struct object *object)
{
	for (size_t i = 0; i < object->symbol_count; i++)
		if (text_starts(object->symbols[i].name, "_ZN4llvm"))
			return true;
	return false;
}

void audit_find_mixes(const struct audit_set *set)
{
	struct survey survey = { .audit = set->audit };
	size_t last_llvm_file = SIZE_MAX;

	for (size_t i = 0; i < set->audit->member_count; i++) {
		const struct set_member *member = &set->members.items[i];

		survey_machine(&survey, member);
		survey_cxx_abi(&survey, member);
		survey_rtti(&survey, member);
		survey_llvm_checks(&survey, member);
		if (member->file != last_llvm_file && uses_llvm(&member->object)) {
			last_llvm_file = member->file;
			survey_llvm_version(&survey, &set->audit->inputs[member->file]);
		}
	}
	text_take(&survey.text); /* which ends the audit if memory ran out */
}
