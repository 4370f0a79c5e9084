/* The socket: lines out, and replies and events in. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "internal.h"

enum { PROTOCOL = 1, LONGEST_LINE = 65536 };

/* Replies come in order, so ids need not differ. A batched request has its connection's number as its id. */
enum { AWAITED_ID = -1 };

struct rocecm_channel {
    int socket;
    /* A call may read events on the way to its reply, and poll() cannot see those. So the program polls an epoll set of
     * the socket and a bell, which rings while we hold work. */
    int bell, epoll;
    bool ringing, batching, greeted;
    int broken;          /* The errno of every further call. */
    size_t batched;      /* Replies that are due before an awaited one. */
    json_object *reply;  /* The awaited one, once it has come. */
    json_tokener *tokener;
    struct queued_event *first, **end;
    size_t in_length, out_length;
    char in[LONGEST_LINE], out[LONGEST_LINE], error[512];
};

static const struct {
    const char *code;
    int error;
} REFUSALS[] = {
    {"unknown-connection", ENOENT}, {"unknown-listener", ENOENT}, {"wrong-state", EALREADY}, {"name-taken", EEXIST},
    {"address-unavailable", EADDRINUSE}, {"too-many", ENOSPC}, {"unknown-op", EOPNOTSUPP},
};

int rocecm_internal_fail(struct rocecm_channel *channel, int error, const char *text)
{
    snprintf(channel->error, sizeof channel->error, "%s", text ? text : strerror(error));
    errno = error;
    return -1;
}

static int fail_as_broken(struct rocecm_channel *channel)
{
    return rocecm_internal_fail(channel, channel->broken, channel->broken == ECONNRESET ? "the daemon has gone" : NULL);
}

static int errno_of(json_object *refusal)
{
    for (size_t i = 0; i < COUNT(REFUSALS); i++)
        if (!strcmp(REFUSALS[i].code, text_of(refusal, "error")))
            return REFUSALS[i].error;
    return EINVAL;
}

/* The daemon must not hold connections whose events we can no longer follow. */
static void break_off(struct rocecm_channel *channel, int error)
{
    if (!channel->broken)
        channel->broken = error;
    shutdown(channel->socket, SHUT_RDWR);
}

static void enqueue(struct rocecm_channel *channel, enum rocecm_event_type type, json_object *line)
{
    struct queued_event *queued = rocecm_internal_event(type, line);

    if (!queued) {
        break_off(channel, ENOMEM);
        return;
    }
    if (type == ROCECM_EVENT_CALL_FAILED)
        queued->event.connection = json_object_get_uint64(json_object_object_get(line, "id"));
    *channel->end = queued;
    channel->end = &queued->next;
}

static void dispatch(struct rocecm_channel *channel, json_object *line)
{
    json_object *ok = json_object_object_get(line, "ok");

    if (!channel->greeted) {
        channel->greeted = json_object_get_int(json_object_object_get(line, "protocol")) == PROTOCOL;
        if (!channel->greeted)
            break_off(channel, ok ? errno_of(line) : EPROTO);
    } else if (!ok) {
        enum rocecm_event_type type = rocecm_internal_event_type(text_of(line, "event"));

        if (type)
            enqueue(channel, type, line);
    } else if (channel->batched) {
        channel->batched--;
        if (!json_object_get_boolean(ok))
            enqueue(channel, ROCECM_EVENT_CALL_FAILED, line);
    } else {
        json_object_put(channel->reply);
        channel->reply = json_object_get(line);
    }
}

/* Reads once, and dispatches every whole line. */
static void receive(struct rocecm_channel *channel, int flags)
{
    ssize_t got = recv(channel->socket, channel->in + channel->in_length, sizeof channel->in - channel->in_length, flags);

    if (got <= 0) {
        if (!got || (errno != EINTR && errno != EAGAIN))
            break_off(channel, ECONNRESET);
        return;
    }
    char *start = channel->in, *limit = start + channel->in_length + got;
    for (char *end; !channel->broken && (end = memchr(start, '\n', (size_t)(limit - start))); start = end + 1) {
        json_object *line = json_tokener_parse_ex(channel->tokener, start, (int)(end - start));

        if (json_object_is_type(line, json_type_object))
            dispatch(channel, line);
        else
            break_off(channel, EPROTO);
        json_object_put(line);
    }
    channel->in_length = (size_t)(limit - start);
    memmove(channel->in, start, channel->in_length);
    if (channel->in_length == sizeof channel->in)
        break_off(channel, EPROTO);
}

static void flush(struct rocecm_channel *channel)
{
    for (size_t done = 0; done < channel->out_length && !channel->broken;) {
        ssize_t sent = send(channel->socket, channel->out + done, channel->out_length - done, MSG_NOSIGNAL);

        if (sent >= 0) {
            done += (size_t)sent;
        } else if (errno != EINTR) {
            /* What the daemon said before it went is still to be read. */
            shutdown(channel->socket, SHUT_RDWR);
            break;
        }
    }
    channel->out_length = 0;
}

static void set_bell(struct rocecm_channel *channel)
{
    bool due = channel->first || channel->out_length;
    eventfd_t count;

    if (due != channel->ringing && !(due ? eventfd_write(channel->bell, 1) : eventfd_read(channel->bell, &count)))
        channel->ringing = due;
}

/* Takes the request, and leaves it in the buffer. */
static int append(struct rocecm_channel *channel, json_object *request, json_object *id)
{
    size_t length = 0;

    request = rocecm_internal_with(request, "id", id);
    const char *line = request ? json_object_to_json_string_length(request, JSON_C_TO_STRING_PLAIN, &length) : NULL;
    int error = !line ? ENOMEM : length >= sizeof channel->out ? E2BIG : 0;

    if (!error && channel->out_length + length >= sizeof channel->out) {
        flush(channel);
        /* The daemon drops a client whose replies pile up. */
        receive(channel, MSG_DONTWAIT);
    }
    if (!error && !channel->broken) {
        memcpy(channel->out + channel->out_length, line, length);
        channel->out_length += length;
        channel->out[channel->out_length++] = '\n';
    }
    json_object_put(request);
    return channel->broken ? fail_as_broken(channel) : error ? rocecm_internal_fail(channel, error, NULL) : 0;
}

int rocecm_internal_call(struct rocecm_channel *channel, json_object *request, const char *field, uint64_t *value)
{
    if (append(channel, request, json_object_new_int(AWAITED_ID)))
        return -1;
    flush(channel);
    while (!channel->reply && !channel->broken)
        receive(channel, 0);
    set_bell(channel);
    if (!channel->reply)
        return fail_as_broken(channel);

    json_object *reply = channel->reply;
    int result = 0;
    channel->reply = NULL;
    if (!json_object_get_boolean(json_object_object_get(reply, "ok")))
        result = rocecm_internal_fail(channel, errno_of(reply), text_of(reply, "text"));
    else if (field)
        *value = json_object_get_uint64(json_object_object_get(reply, field));
    json_object_put(reply);
    return result;
}

int rocecm_internal_post(struct rocecm_channel *channel, json_object *request, uint64_t connection)
{
    request = rocecm_internal_with(request, "connection", json_object_new_uint64(connection));
    if (!channel->batching)
        return rocecm_internal_call(channel, request, NULL, NULL);
    if (append(channel, request, json_object_new_uint64(connection)))
        return -1;
    channel->batched++;
    set_bell(channel);
    return 0;
}

static int64_t now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Returns 0, or the errno that says why there is no event. */
static int await_event(struct rocecm_channel *channel, int timeout_ms)
{
    int64_t deadline = now_ms() + timeout_ms;

    flush(channel);
    while (!channel->first && !channel->broken) {
        int64_t left = deadline - now_ms();
        struct pollfd input = {.fd = channel->socket, .events = POLLIN};
        int ready = poll(&input, 1, timeout_ms < 0 ? -1 : left < 0 ? 0 : (int)left);

        if (ready <= 0)
            return ready ? errno : EAGAIN;
        receive(channel, MSG_DONTWAIT);
    }
    return 0;
}

int rocecm_get_event(struct rocecm_channel *channel, struct rocecm_event **event, int timeout_ms)
{
    int error = channel->first ? 0 : await_event(channel, timeout_ms);
    struct queued_event *queued = channel->first;

    *event = queued ? &queued->event : NULL;
    if (queued && !(channel->first = queued->next))
        channel->end = &channel->first;
    set_bell(channel);
    if (error)
        return rocecm_internal_fail(channel, error, error == EAGAIN ? "no event came in time" : NULL);
    return queued ? 0 : fail_as_broken(channel);
}

static int watch(int epoll, int fd)
{
    return epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
}

/* Returns 0 or an errno. */
static int attach(struct rocecm_channel *channel, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (strlen(path) >= sizeof address.sun_path)
        return ENAMETOOLONG;
    strcpy(address.sun_path, path);
    if (!(channel->tokener = json_tokener_new()))
        return ENOMEM;
    if ((channel->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0 ||
        (channel->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0 || (channel->epoll = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        connect(channel->socket, (struct sockaddr *)&address, sizeof address) || watch(channel->epoll, channel->socket) ||
        watch(channel->epoll, channel->bell))
        return errno;
    while (!channel->greeted && !channel->broken)
        receive(channel, 0);
    set_bell(channel);
    return channel->greeted ? 0 : channel->broken;
}

struct rocecm_channel *rocecm_open(const char *path, unsigned flags)
{
    if (!path || !*path || flags & ~ROCECM_BATCH) {
        errno = EINVAL;
        return NULL;
    }
    struct rocecm_channel *channel = calloc(1, sizeof *channel);
    if (!channel)
        return NULL;
    channel->socket = channel->bell = channel->epoll = -1;
    channel->batching = flags & ROCECM_BATCH;
    channel->end = &channel->first;

    int error = attach(channel, path);
    if (error) {
        rocecm_close(channel);
        errno = error;
        return NULL;
    }
    return channel;
}

void rocecm_close(struct rocecm_channel *channel)
{
    if (!channel)
        return;
    flush(channel);
    for (struct queued_event *queued; (queued = channel->first); rocecm_free_event(&queued->event))
        channel->first = queued->next;
    const int descriptors[] = {channel->epoll, channel->bell, channel->socket};
    for (size_t i = 0; i < COUNT(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    if (channel->tokener)
        json_tokener_free(channel->tokener);
    json_object_put(channel->reply);
    free(channel);
}

int rocecm_fd(const struct rocecm_channel *channel)
{
    return channel->epoll;
}

const char *rocecm_error(const struct rocecm_channel *channel)
{
    return channel ? channel->error : strerror(errno);
}
