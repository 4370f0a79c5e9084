/* Checks, a real daemon, and a stand-in for what a real one never says. */
#include <errno.h>
#include <poll.h>
#include <rocecm.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 90000 };

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__LINE__, #condition))
#define FAILS(call, error) CHECK((call) == -1 && errno == (error))
#define SAME(a, b) (!strcmp(a, b))

static void check_failed(int line, const char *condition)
{
    fprintf(stderr, "line %d: %s does not hold (errno: %s)\n", line, condition, strerror(errno));
    abort();
}

static pid_t fork_child(void)
{
    pid_t child = fork();

    CHECK(child >= 0);
    if (!child)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

static void end_child(pid_t child, int signal)
{
    CHECK(!kill(child, signal) && waitpid(child, NULL, 0) == child);
}

static pid_t start_daemon(const char *rocecm, const char *path, const char *device)
{
    pid_t daemon = fork_child();
    struct rocecm_channel *probe;

    if (!daemon) {
        CHECK(freopen("/dev/null", "w", stdout));
        execl(rocecm, rocecm, "serve", "--quiet", "--socket", path, "--device", device, (char *)NULL);
        CHECK(!"the daemon starts");
    }
    while (!(probe = rocecm_open(path, 0))) {
        CHECK(!waitpid(daemon, NULL, WNOHANG));
        poll(NULL, 0, 20);
    }
    rocecm_close(probe);
    return daemon;
}

/* Says its words to one client, a few bytes at a time. Then it answers one request, with that line as a refusal's text. */
static pid_t start_stand_in(const char *words)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "stand-in"};
    int server = socket(AF_UNIX, SOCK_STREAM, 0);

    unlink(address.sun_path);
    CHECK(!bind(server, (struct sockaddr *)&address, sizeof address) && !listen(server, 1));
    pid_t child = fork_child();
    if (!child) {
        int client = accept(server, NULL, NULL);
        char byte;

        for (; *words; words += strnlen(words, 7))
            send(client, words, strnlen(words, 7), MSG_NOSIGNAL);
        for (int count = 0; read(client, &byte, 1) == 1 && byte != '\n'; count++)
            dprintf(client, "%s%c", count ? "" : "{\"id\":-1,\"ok\":false,\"text\":\"", byte == '"' ? '\'' : byte);
        dprintf(client, "\"}\n");
        _exit(0);
    }
    close(server);
    return child;
}

static struct rocecm_event latest;

/* The next event, which must be of this type. It lasts until the next call, so a test copies the numbers that it needs. */
#define EXPECT(channel, type) expect(__LINE__, channel, ROCECM_EVENT_##type)
static const struct rocecm_event *expect(int line, struct rocecm_channel *channel, enum rocecm_event_type type)
{
    static struct rocecm_event *event;

    rocecm_free_event(event);
    if (rocecm_get_event(channel, &event, PATIENCE_MS))
        check_failed(line, rocecm_error(channel));
    if (event->type != type) {
        fprintf(stderr, "came: %s %s\n", rocecm_event_str(event->type), event->text);
        check_failed(line, rocecm_event_str(type));
    }
    latest = *event;
    return event;
}

static int is_readable(struct rocecm_channel *channel, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = rocecm_fd(channel), .events = POLLIN}, 1, timeout_ms) == 1;
}
