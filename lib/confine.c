/*
 * Landlock (landlock(7)) refuses to write, make, move or remove a file. It does not cover a file's
 * mode, owner and times, nor sockets, so a seccomp filter does. This guards against what a
 * toolchain does in good faith, and is no defence against a hostile program.
 */
#include "lib/confine.h"

#include <errno.h>

#include "lib/macros.h"

#if __has_include(<linux/landlock.h>) && (defined(__x86_64__) || defined(__aarch64__))

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* These are newer than some systems' headers. */
enum {
	ACCESS_REFER = 1 << 13,	   /* from version 2 of Landlock */
	ACCESS_TRUNCATE = 1 << 14, /* from version 3 */
	CALL_FCHMODAT2 = 452,
};

#define ANSWER(call, number)                             \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (number))
#define REFUSE(call) ANSWER(call, EPERM)

/* A linker sets the mode of its own output, so these calls succeed and do nothing. */
#define SKIP(call) ANSWER(call, 0)

static const struct sock_filter rules[] = {
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0),
	BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	REFUSE(SYS_socket),
	REFUSE(SYS_io_uring_setup),
	REFUSE(SYS_truncate),
	SKIP(SYS_fchmod),
	SKIP(SYS_fchmodat),
	SKIP(CALL_FCHMODAT2),
	SKIP(SYS_fchown),
	SKIP(SYS_fchownat),
	SKIP(SYS_utimensat),
	SKIP(SYS_setxattr),
	SKIP(SYS_lsetxattr),
	SKIP(SYS_fsetxattr),
	SKIP(SYS_removexattr),
	SKIP(SYS_lremovexattr),
	SKIP(SYS_fremovexattr),
#ifdef __x86_64__
	SKIP(SYS_chmod),
	SKIP(SYS_chown),
	SKIP(SYS_lchown),
	SKIP(SYS_utime),
	SKIP(SYS_utimes),
	SKIP(SYS_futimesat),
#endif
	BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
};

static long landlock_version(void)
{
	return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool confine_is_possible(void)
{
	return landlock_version() > 0 && prctl(PR_GET_SECCOMP) >= 0;
}

static uint64_t all_changes(void)
{
	long version = landlock_version();

	return LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
	       LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
	       LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
	       LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
	       LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
	       (version >= 2 ? ACCESS_REFER : 0) | (version >= 3 ? ACCESS_TRUNCATE : 0);
}

static bool allow(int ruleset, const char *path, uint64_t access)
{
	struct landlock_path_beneath_attr rule = { .allowed_access = access,
						   .parent_fd = open(path, O_PATH | O_CLOEXEC) };

	if (rule.parent_fd < 0)
		return false;

	long result = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
	close(rule.parent_fd);
	return result == 0;
}

int confine_thread(const char *folder)
{
	struct landlock_ruleset_attr handled = { .handled_access_fs = all_changes() };
	struct sock_fprog filter = { ARRAY_SIZE(rules), (struct sock_filter *)rules };
	int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

	if (ruleset < 0)
		return errno;

	bool is_confined = allow(ruleset, folder, handled.handled_access_fs) &&
			   allow(ruleset, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE) &&
			   prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
			   syscall(SYS_landlock_restrict_self, ruleset, 0) == 0 &&
			   prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
	int number = is_confined ? 0 : errno;
	close(ruleset);
	return number;
}

#else

bool confine_is_possible(void)
{
	return false;
}

int confine_thread(UNUSED const char *folder)
{
	return ENOSYS;
}

#endif
