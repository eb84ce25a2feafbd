/* Device functions that nvlink lacks. An object has a host symbol for each one that it defines. */
#include "diagnose/inquiry.h"
#include "diagnose/names.h"

static bool is_on_command(const struct inquiry *inquiry, const char *path)
{
	FOR_EACH (step, &inquiry->line->steps)
		if (path_is_same(step->word, path))
			return true;
	return false;
}

static const struct unit *find_definer(struct inquiry *inquiry, const char *name)
{
	FOR_EACH (path, nearby_files(&inquiry->nearby, SCOPE_PROJECT))
		FOR_EACH (offer,
			  inquiry_can_use(inquiry, path) ? binary_offers(binary_open(path)) : NULL)
			if (text_is(offer.name, name) &&
			    (is_on_command(inquiry, path) || !text_ends(path, ".o") ||
			     !binary_find_main(binary_open(path))))
				return offer.unit;
	return NULL;
}

static void explain_symbol(struct inquiry *inquiry, const struct symptom *symptom,
			   const struct unit *definer)
{
	const char *path = definer->binary->path;
	bool is_relocatable = !unit_section(definer, "__nv_relfatbin").failed;
	enum kind kind = definer->binary->content == CONTENT_ARCHIVE ? KIND_MISSING_LIBRARY
								     : KIND_MISSING_OBJECT;

	if (is_relocatable && is_on_command(inquiry, path))
		return;

	struct finding *finding =
		finding_start(&inquiry->findings, is_relocatable ? kind : KIND_MISSING_DEVICE_LINK,
			      path, symptom->subject);
	if (!finding)
		return;
	finding_explain(finding, "The device code of %s needs %s, which is in %s.", symptom->detail,
			name_for_prose(symptom->subject), definer->label);
	if (is_relocatable) {
		finding_advise(finding, "Add %s to the command.", path);
		command_append(&inquiry->corrected, WORDS(path));
		finding->is_repaired = true;
	} else {
		finding_explain(
			finding,
			"That file has no relocatable device code, so the device link cannot use it.");
		finding_advise(
			finding,
			"Compile it with nvcc -rdc=true, into an object or a static library.");
	}
}

void explain_device_symbols(struct inquiry *inquiry)
{
	inquiry_choose_folders(inquiry);
	FOR_EACH (symptom, inquiry->symptoms) {
		const struct unit *definer = symptom->type == SYMPTOM_DEVICE_UNDEFINED
						     ? find_definer(inquiry, symptom->subject)
						     : NULL;

		if (definer)
			explain_symbol(inquiry, symptom, definer);
	}
}
