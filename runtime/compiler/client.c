#include "runtime/compiler/client.h"

#include <CL/cl.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/error.h"
#include "runtime/base/lock.h"
#include "runtime/compiler/spawn.h"

static struct lock lock = LOCK_INITIALIZER(LOCK_COMPILER);
static int connection = -1;
static struct stat connection_status;

/* A program may close all descriptors, and then get the same number for a file of its own. */
static bool is_connected(void)
{
	struct stat status;

	return connection >= 0 && fstat(connection, &status) == 0 &&
	       status.st_dev == connection_status.st_dev &&
	       status.st_ino == connection_status.st_ino;
}

static void disown(void)
{
	if (is_connected())
		close(connection);
	connection = -1;
}

bool client_stop(void)
{
	char last_words[256];

	lock_take(&lock);

	bool was_running = is_connected() && shutdown(connection, SHUT_WR) == 0;

	while (was_running &&
	       TEMP_FAILURE_RETRY(recv(connection, last_words, sizeof last_words, 0)) > 0)
		continue;
	disown();
	lock_release(&lock);
	return was_running;
}

/* If the program has closed a standard stream, what it writes there must not reach us. */
static int move_above_standard_streams(int descriptor)
{
	int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	close(descriptor);
	return moved;
}

/* A forked child must not keep the compiler process alive, or take its answers. */
static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, disown);
}

static bool start(struct error *error)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int ends[2];
	bool done;

	pthread_once(&once, watch_forks);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return error_set(error, NULL, errno, "cannot start the compiler process");
	connection = move_above_standard_streams(ends[0]);
	done = fstat(connection, &connection_status) == 0
		       ? spawn_compiler(ends[1], error)
		       : error_set(error, NULL, EMFILE, "cannot start the compiler process");
	close(ends[1]);
	if (!done)
		disown();
	return done;
}

static int32_t exchange(const struct buffer *request, struct buffer *reply)
{
	int32_t result;

	buffer_release(reply);
	if (!message_send(connection, 0, request) || !message_receive(connection, &result, reply))
		result = message_refuse(reply, RESULT_CRASHED, "the compiler process ended with no answer");
	if (result == RESULT_CRASHED)
		disown();
	return result;
}

/* A process that has served before may have just ended, or have come to a limit on its time. */
static int32_t ask(const struct buffer *request, struct buffer *reply)
{
	int32_t result = is_connected() ? exchange(request, reply) : RESULT_CRASHED;
	struct error error;

	if (result != RESULT_CRASHED)
		return result;
	if (!start(&error))
		return message_refuse(reply, CL_DEVICE_NOT_AVAILABLE, error.text);
	result = exchange(request, reply);
	return result == RESULT_CRASHED ? CL_BUILD_PROGRAM_FAILURE : result;
}

int32_t client_ask(const struct buffer *request, struct buffer *reply)
{
	int cancellation;
	int32_t result;

	if (request->failed)
		return CL_OUT_OF_HOST_MEMORY;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	lock_take(&lock);
	result = ask(request, reply);
	lock_release(&lock);
	pthread_setcancelstate(cancellation, NULL);
	return result;
}
