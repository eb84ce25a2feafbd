/* cocl-fatbin --sizes: what each architecture adds to a file. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/fatbin/commands.h"

struct size_row {
	struct entry_names names;
	uint64_t entries;
	uint64_t stored_size;
	uint64_t size;
};

struct size_table {
	struct size_row *rows;
	size_t count;
	struct size_row total;
	uint64_t file_size;
};

static int compare_names(const void *left_pointer, const void *right_pointer)
{
	const struct size_row *left = left_pointer;
	const struct size_row *right = right_pointer;
	int order = strverscmp(left->names.target, right->names.target);

	return order ? order : strcmp(left->names.kind, right->names.kind);
}

/* A damaged header may claim any size. */
static void add_to_row(struct size_row *sum, const struct size_row *row)
{
	sum->entries += row->entries;
	sum->stored_size += row->stored_size;
	sum->size += MIN(row->size, INT64_MAX - sum->size);
}

static void fill_table(struct size_table *table, const struct fatbin_input *input)
{
	size_t count = 0;

	for (size_t i = 0; i < input->file.member_count; i++)
		table->file_size += input->file.members[i].size;
	for (size_t i = 0; i < input->entries.count; i++) {
		const struct fatbin_entry *entry = &input->entries.items[i].entry;

		if (input->entries.items[i].selected)
			table->rows[count++] = (struct size_row){ entry_names_of(entry), 1,
								  entry->stored_size, entry->size };
	}
	qsort(table->rows, count, sizeof *table->rows, compare_names);
	for (size_t i = 0; i < count; i++) {
		struct size_row row = table->rows[i];

		if (!table->count || compare_names(&table->rows[table->count - 1], &row) != 0)
			table->rows[table->count++] = (struct size_row){ .names = row.names };
		add_to_row(&table->rows[table->count - 1], &row);
		add_to_row(&table->total, &row);
	}
}

static void print_row(const struct size_row *row, uint64_t file_size)
{
	printf("%-8s %-7s %7" PRIu64 " %12" PRIu64 " %12" PRIu64 " %7.1f%%\n", row->names.target,
	       row->names.kind, row->entries, row->size, row->stored_size,
	       100.0 * (double)row->stored_size / (double)MAX(file_size, 1));
}

static enum exit_status print_as_text(const struct size_table *table)
{
	printf("%-8s %-7s %7s %12s %12s %8s\n", "target", "kind", "entries", "bytes", "stored",
	       "of file");
	for (size_t i = 0; i < table->count; i++)
		print_row(&table->rows[i], table->file_size);
	print_row(&table->total, table->file_size);
	return STATUS_DONE;
}

static enum exit_status print_as_json(const struct size_table *table, const char *path)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < table->count; i++) {
		const struct size_row *row = &table->rows[i];

		/* clang-format off */
		cli_json_append(&rows, json_pack("{ss ss sI sI sI}",
						 "target", row->names.target,
						 "kind", row->names.kind,
						 "entries", (json_int_t)row->entries,
						 "size", (json_int_t)row->size,
						 "stored_size", (json_int_t)row->stored_size));
		/* clang-format on */
	}
	return cli_print_json(json_pack("{so sI so}", "file", cli_json_text(path), "size",
					(json_int_t)table->file_size, "targets", rows));
}

enum exit_status list_sizes(const struct fatbin_input *input, bool json)
{
	struct size_table table = {
		.rows = calloc(input->entries.count + 1, sizeof *table.rows),
		.total.names = { .target = "total", .kind = "" },
	};
	struct error error;

	if (!table.rows) {
		error_set(&error, input->path, ENOMEM, "cannot read");
		return cli_fail(&error);
	}
	fill_table(&table, input);

	enum exit_status status = json ? print_as_json(&table, input->path) : print_as_text(&table);

	free(table.rows);
	return status;
}
