/* Inputs that are there, but that this link cannot read. */
#include "diagnose/inquiry.h"

#define LTO_OFF_OPTIONS "-fno-lto -fno-use-linker-plugin"

static const char *find_whole_copy(struct inquiry *inquiry, const struct binary *archive)
{
	struct words paths = nearby_named(&inquiry->nearby, path_name(archive->path));

	FOR_EACH (path, &paths)
		if (inquiry_can_use(inquiry, path) && !binary_open(path)->input.problem &&
		    !binary_lost_member(binary_open(path)))
			return path;
	return NULL;
}

/* Where the members are now. Empty unless each of them is found. */
static struct words find_members(struct inquiry *inquiry, const struct binary *archive)
{
	struct words found = { 0 };

	for (size_t i = 0; archive->input.is_thin && i < archive->input.member_count; i++) {
		const struct member *member = &archive->input.members[i];
		struct words paths = nearby_named(&inquiry->nearby, path_name(member->name));

		if (member->problem && !paths.count)
			return (struct words){ 0 };
		ZONE_ADD(&found, member->problem ? paths.items[0] : member->name);
	}
	return found;
}

static void explain_incomplete(struct inquiry *inquiry, const struct link_input *input)
{
	struct binary *archive = input->binary;
	const struct unit *lost = binary_lost_member(archive);
	struct finding *finding =
		finding_start(&inquiry->findings, KIND_INCOMPLETE_ARCHIVE, archive->path, NULL);

	if (!finding)
		return;
	if (lost)
		finding_explain(
			finding,
			"%s is a thin archive, which holds only the paths of its members, and "
			"its member %s is not there.",
			archive->path, lost->member->name);
	else
		finding_explain(finding, "%s is cut short or damaged: %s.", archive->path,
				archive->input.problem);

	const char *copy = find_whole_copy(inquiry, archive);
	struct words members = find_members(inquiry, archive);
	if (copy) {
		finding_advise(finding, "Use %s, which is complete.", copy);
		finding->is_repaired = inquiry_swap_library(inquiry, input, copy);
	} else if (members.count && !input->named_by) {
		finding_advise(finding, "Link its members from where they are now: %s.",
			       words_in_prose(&members, 2));
		finding->is_repaired = command_replace(&inquiry->corrected, input->word, &members);
	}
	finding_advise(finding,
		       lost ? "For a lasting repair, put the members back, or make it again as "
			      "an ordinary archive: ar rcs, without T or --thin."
			    : "For a lasting repair, build or copy it again.");
}

static void explain_no_index(struct inquiry *inquiry, const struct link_input *input)
{
	const char *path = input->binary->path;
	struct finding *finding =
		finding_start(&inquiry->findings, KIND_ARCHIVE_WITHOUT_INDEX, path, NULL);

	if (!finding)
		return;
	finding_explain(finding, "%s has no symbol index, so %s cannot search it.", path,
			linker_name(inquiry->line->linker));
	finding_advise(finding,
		       "Run: ranlib %s. If it cannot be changed, take all of it with "
		       "--whole-archive, which needs no index.",
		       words_for_shell(WORDS(path)));
	finding->is_repaired =
		command_replace(&inquiry->corrected, input->step->word,
				WORDS("--whole-archive", input->step->word, "--no-whole-archive"));
}

static bool has_plugin(const struct link_line *line, const char *name)
{
	FOR_EACH (plugin, &line->plugins)
		if (strstr(plugin, name))
			return true;
	return false;
}

static bool can_read_bitcode(const struct inquiry *inquiry, enum content content)
{
	const struct link_line *line = inquiry->line;

	if (content == CONTENT_LLVM_BITCODE)
		return line->linker == LINKER_LLD || has_plugin(line, "LLVMgold");
	return line->linker != LINKER_LLD && has_plugin(line, "liblto_plugin") &&
	       !words_have(&inquiry->corrected.arguments, "-fno-lto");
}

static bool is_bitcode(enum content content)
{
	return content == CONTENT_LLVM_BITCODE || content == CONTENT_GCC_BITCODE;
}

/* One that the link takes, or that the archive's index leaves out, as ar does without a plugin. */
static struct unit *find_bitcode(const struct link_input *input)
{
	struct binary *binary = input->binary;
	bool *is_indexed = zone_allocate(binary->input.member_count, sizeof *is_indexed);

	if (binary->content != CONTENT_ARCHIVE)
		return is_bitcode(binary->content) ? binary_unit(binary) : NULL;
	FOR_EACH (offer, binary_offers(binary))
		is_indexed[offer.unit - binary->units] |= !text_starts(offer.name, "__gnu_lto_");
	for (size_t i = 0; i < binary->input.member_count; i++)
		if ((input->is_loaded[i] || !is_indexed[i]) &&
		    is_bitcode(unit_read(&binary->units[i])->content))
			return &binary->units[i];
	return NULL;
}

static bool is_clang(const char *program)
{
	const char *path = path_of_command(program);

	return strstr(path_name(path ? path_resolve(path) : program), "clang") != NULL;
}

static bool use_lto(struct inquiry *inquiry, bool is_llvm)
{
	struct command *command = &inquiry->corrected;
	bool is_cxx = strstr(path_name(command->program), "++");
	const char *compiler = is_llvm ? (is_cxx ? "clang++" : "clang") : (is_cxx ? "g++" : "gcc");

	if (command->driver == DRIVER_LINKER) {
		struct words plugins = path_glob(is_llvm ? "/usr/lib/llvm-*/lib/LLVMgold.so" : "");

		if (plugins.count)
			command_prepend(command,
					WORDS("-plugin", plugins.items[plugins.count - 1]));
		return plugins.count > 0;
	}
	if (command->driver != DRIVER_COMPILER)
		return false;
	if (is_llvm != is_clang(command->program))
		command->program = compiler;
	command_remove_options(command,
			       is_llvm ? LTO_OFF_OPTIONS : LTO_OFF_OPTIONS " -fuse-ld=lld -flto=*");
	if (!words_have(&command->arguments, "-flto"))
		command_add_option(command, "-flto");
	return path_of_command(command->program) != NULL;
}

static void explain_bitcode(struct inquiry *inquiry, const struct unit *unit)
{
	const struct symptom *complaint = symptoms_first(inquiry->symptoms, SYMPTOM_BITCODE);
	bool is_llvm = unit->content == CONTENT_LLVM_BITCODE;
	bool is_readable = can_read_bitcode(inquiry, unit->content);
	const char *compiler = is_llvm ? "clang" : "gcc";

	if (is_readable && !complaint)
		return;

	struct finding *finding =
		finding_start(&inquiry->findings, KIND_LTO_BITCODE, compiler, NULL);
	if (!finding)
		return;
	finding_explain(finding, "%s is not machine code but %s bitcode, from %s -flto.",
			unit->label, is_llvm ? "LLVM" : "GCC's", compiler);
	if (is_readable) {
		finding_explain(finding, "The link's own %s cannot read it: %s", compiler,
				text_shorten(complaint->line, QUOTED_LINE_LIMIT));
		finding_advise(finding,
			       "Link with the version of %s that compiled it, or compile it "
			       "again without -flto.",
			       compiler);
		return;
	}
	finding_explain(finding, "This link runs %s without the plugin that reads it.",
			linker_name(inquiry->line->linker));
	finding_advise(finding, "Link with %s -flto%s, or compile it again without -flto%s.",
		       compiler, is_llvm ? "" : " and a linker other than lld",
		       is_llvm ? "" : " or with -ffat-lto-objects");
	finding->is_repaired = use_lto(inquiry, is_llvm);
}

static bool lacks_index(const struct inquiry *inquiry, const struct link_input *input)
{
	return input->binary->content == CONTENT_ARCHIVE && !input->binary->input.has_index &&
	       input->binary->input.member_count && !input->mode.is_whole &&
	       symptoms_first(inquiry->symptoms, SYMPTOM_NO_INDEX);
}

static void explain_unreadable(struct inquiry *inquiry, const struct link_input *input)
{
	struct binary *binary = input->binary;
	const struct unit *unit = binary_unit(binary);
	struct finding *finding =
		finding_start(&inquiry->findings, KIND_UNKNOWN, binary->path, NULL);

	if (!finding)
		return;
	if (unit->problem)
		finding_explain(finding, "%s.", unit->problem);
	else if (binary->content == CONTENT_TEXT)
		finding_explain(finding, "%s is text, not an object or a library. It starts: %s",
				binary->path,
				text_until(text_copy((const char *)unit->member->data,
						     MIN(unit->member->size, QUOTED_LINE_LIMIT)),
					   "\r\n"));
	else
		finding_explain(finding, "%s is %s.", binary->path,
				unit_member(unit)->size ? "not an object or a library" : "empty");
	finding_advise(finding, "Build or fetch it again, or take it off the command.");
}

/* An archive's first member stands for it in a search, but any member may be for another machine.
 */
static void explain_foreign_members(struct inquiry *inquiry)
{
	FOR_EACH (part, &inquiry->link->loaded) {
		struct architecture own = { part.unit->object.machine,
					    part.unit->object.address_bits };
		struct architecture target = inquiry->line->architecture;

		if (architecture_suits(own, target) ||
		    !architecture_suits(binary_architecture(part.input->binary), target))
			continue;

		struct finding *finding = finding_start(&inquiry->findings, KIND_WRONG_ARCHITECTURE,
							part.input->binary->path, NULL);
		if (!finding)
			continue;
		finding_explain(finding, "%s is for %s, and this link is for %s.", part.unit->label,
				architecture_name(own), architecture_name(target));
		finding_advise(finding, "Compile it again for %s, and make the archive afresh.",
			       architecture_name(target));
	}
}

static bool has_lost_what_is_needed(const struct inquiry *inquiry, const struct link_input *input)
{
	const struct binary *archive = input->binary;

	for (size_t i = 0; i < archive->input.member_count; i++)
		if (archive->input.members[i].problem && input->is_loaded[i])
			return true;
	return (archive->input.problem || binary_lost_member(archive)) &&
	       (!archive->input.is_thin || !symptoms_first(inquiry->symptoms, SYMPTOM_UNDEFINED));
}

void explain_unusable_inputs(struct inquiry *inquiry)
{
	explain_foreign_members(inquiry);
	FOR_EACH (input, &inquiry->link->inputs) {
		if (!input->binary)
			continue;

		enum content content = input->binary->content;
		const struct unit *bitcode = find_bitcode(input);
		if (has_lost_what_is_needed(inquiry, input))
			explain_incomplete(inquiry, input);
		else if (bitcode)
			explain_bitcode(inquiry, bitcode);
		if (lacks_index(inquiry, input))
			explain_no_index(inquiry, input);
		if ((content == CONTENT_UNKNOWN || content == CONTENT_TEXT ||
		     content == CONTENT_EXECUTABLE) &&
		    !input->step->is_script &&
		    !symptoms_first(inquiry->symptoms, SYMPTOM_UNDEFINED))
			explain_unreadable(inquiry, input);
	}
}
