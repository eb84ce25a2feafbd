#include "tools/common/progress.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/common/cli.h"

#define USUAL_COLUMNS 80

/* The lock of stderr guards it. */
static struct {
	bool shown;
	size_t total;
	char line[256];
} progress;

static void erase_line(void)
{
	if (progress.shown)
		fputs("\r\033[K", stderr);
}

/* A line that wrapped could not be erased. */
static void draw_line(void)
{
	struct winsize window = { 0 };

	if (!progress.shown)
		return;
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	progress.line[MIN((size_t)(window.ws_col ? window.ws_col : USUAL_COLUMNS),
			  sizeof progress.line) -
		      1] = '\0';
	cli_print_text(stderr, progress.line);
}

static void progress_start(size_t total)
{
	progress.shown = isatty(STDERR_FILENO);
	progress.total = total;
}

static void progress_end(void)
{
	erase_line();
	progress.shown = false;
}

static void progress_step(size_t number, const char *name)
{
	flockfile(stderr);
	snprintf(progress.line, sizeof progress.line, "[%zu/%zu] %s", number, progress.total, name);
	erase_line();
	draw_line();
	funlockfile(stderr);
}

static void progress_warn(const struct error *warning)
{
	flockfile(stderr);
	erase_line();
	cli_warn(warning);
	draw_line();
	funlockfile(stderr);
}

static void progress_fail(const struct error *error)
{
	flockfile(stderr);
	erase_line();
	cli_fail(error);
	draw_line();
	funlockfile(stderr);
}

const struct reporter progress_reporter = {
	.warn = progress_warn,
	.fail = progress_fail,
	.start = progress_start,
	.step = progress_step,
	.end = progress_end,
};
