/* The grammar here must match that of print_step, in translate/device/services.cl. */
#include "runtime/services/format.h"

#include <inttypes.h>
#include <string.h>

struct message {
	const char *next;
	const char *end;
};

/* "%", then its flags, width and precision, with each "*" filled in. */
struct conversion {
	struct buffer start;
	const char *size; /* "", "h", "hh" or "ll" */
	char letter;
};

/* Past the end, there are only zeros. */
static uint64_t take_bytes(struct message *message, size_t count)
{
	uint64_t value = 0;

	count = MIN(count, (size_t)(message->end - message->next));
	memcpy(&value, message->next, count);
	message->next += count;
	return value;
}

static const char *take_string(struct message *message)
{
	const char *string = message->next;
	const char *zero = memchr(string, '\0', message->end - string);

	message->next = zero ? zero + 1 : message->end;
	return zero ? string : "";
}

static bool is_among(char letter, const char *letters)
{
	return letter && strchr(letters, letter);
}

static void fill_in_star(struct message *message, struct buffer *start)
{
	int32_t number = (int32_t)take_bytes(message, sizeof number);

	/* A negative precision counts as none. */
	if (number < 0 && !start->failed && start->data[start->size - 1] == '.')
		buffer_truncate(start, start->size - 1);
	else
		buffer_printf(start, "%" PRId32, number);
}

static void read_conversion(struct message *message, struct conversion *conversion)
{
	buffer_add_text(&conversion->start, "%");
	for (;;) {
		char letter = (char)take_bytes(message, 1);

		conversion->letter = letter;
		if (letter == '*')
			fill_in_star(message, &conversion->start);
		else if (is_among(letter, "-+ #.0123456789"))
			buffer_add(&conversion->start, &letter, 1);
		else if (is_among(letter, "lzjt"))
			conversion->size = "ll";
		else if (letter == 'h' && conversion->size[0] != 'l')
			conversion->size = conversion->size[0] ? "hh" : "h";
		else if (!is_among(letter, "hL"))
			return;
	}
}

/* Its format holds one conversion that read_conversion has checked, so never %n. */
static void add_converted(struct buffer *out, struct conversion *conversion, const char *size, ...)
{
	va_list argument;

	buffer_printf(&conversion->start, "%s%c", size, conversion->letter);
	if (conversion->start.failed)
		return;
	va_start(argument, size);
	buffer_vprintf(out, conversion->start.data, argument);
	va_end(argument);
}

static double take_double(struct message *message)
{
	uint64_t bits = take_bytes(message, sizeof bits);
	double value;

	memcpy(&value, &bits, sizeof value);
	return value;
}

static void convert(struct message *message, struct conversion *conversion, struct buffer *out)
{
	char letter = conversion->letter;
	bool is_integer = is_among(letter, "diouxX");

	if (is_integer && conversion->size[0] == 'l')
		add_converted(out, conversion, "ll", (unsigned long long)take_bytes(message, 8));
	else if (is_integer || letter == 'c')
		add_converted(out, conversion, is_integer ? conversion->size : "",
			      (unsigned int)take_bytes(message, 4));
	else if (is_among(letter, "aAeEfFgG"))
		add_converted(out, conversion, "", take_double(message));
	else if (letter == 'p')
		add_converted(out, conversion, "", (void *)(uintptr_t)take_bytes(message, 8));
	else if (letter == 's')
		add_converted(out, conversion, "",
			      take_bytes(message, 8) ? take_string(message) : "(null)");
	else if (letter == '%')
		buffer_add_text(out, "%");
	else if (!conversion->start.failed)
		buffer_printf(out, "%s%.1s", conversion->start.data, &conversion->letter);
}

void format_message(const void *text, size_t size, struct buffer *out)
{
	struct message message = { text, (const char *)text + size };

	while (message.next < message.end) {
		struct conversion conversion = { .size = "" };
		char letter = (char)take_bytes(&message, 1);

		if (letter != '%') {
			buffer_add(out, &letter, letter != '\0');
			continue;
		}
		read_conversion(&message, &conversion);
		convert(&message, &conversion, out);
		buffer_release(&conversion.start);
	}
}
