#include "runtime/compiler/message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct header {
	int64_t result;
	uint64_t size;
};

void message_add_text(struct buffer *message, const char *text)
{
	buffer_add(message, text, strlen(text) + 1);
}

void request_start(struct buffer *request, enum request_kind kind, const char *driver)
{
	message_add_text(request, PACKAGE_VERSION);
	buffer_add_u32(request, kind);
	message_add_text(request, driver);
}

int32_t message_refuse(struct buffer *reply, int32_t result, const char *cause)
{
	buffer_release(reply);
	buffer_printf(reply, "error: %s\n", cause);
	return result;
}

static bool send_all(int connection, const char *bytes, size_t size)
{
	while (size) {
		ssize_t sent = TEMP_FAILURE_RETRY(send(connection, bytes, size, MSG_NOSIGNAL));

		if (sent <= 0)
			return false;
		bytes += sent;
		size -= sent;
	}
	return true;
}

static bool receive_all(int connection, char *bytes, size_t size)
{
	while (size) {
		ssize_t received = TEMP_FAILURE_RETRY(recv(connection, bytes, size, 0));

		if (received <= 0)
			return false;
		bytes += received;
		size -= received;
	}
	return true;
}

bool message_send(int connection, int32_t result, const struct buffer *message)
{
	const struct header header = { result, message->size };

	return !message->failed && send_all(connection, (const char *)&header, sizeof header) &&
	       send_all(connection, message->data, message->size);
}

bool message_receive(int connection, int32_t *result, struct buffer *message)
{
	struct header header;

	if (!receive_all(connection, (char *)&header, sizeof header))
		return false;
	*result = (int32_t)header.result;
	buffer_extend(message, header.size);
	return !message->failed && receive_all(connection, message->data, header.size);
}
