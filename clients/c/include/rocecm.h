/* A client of `rocecm serve`, for C99 and C++ on Linux. docs/clients.md is the guide, and docs/daemon.md says what each
 * request and event means.
 *
 * A call that fails returns -1 or NULL and sets errno, and rocecm_error() then has the reason in words:
 *
 *   EINVAL         a bad argument                  ENOENT      no such connection or listener: it may have just ended
 *   EALREADY       that answer is not due          EADDRINUSE  the address is taken, or is not the daemon's
 *   EEXIST         the name is taken               ENOSPC      one of the daemon's limits
 *   EOPNOTSUPP     the daemon is too old           E2BIG       the library is too old, or the request too long
 *   ECONNRESET     the daemon has gone             EPROTO      what answers is not rocecm's protocol 1
 *
 * After the last two, only rocecm_close() is of use. A channel is for one thread at a time. Threads that share one take a
 * lock around each call, and wait in poll() without it. */
#ifndef ROCECM_H
#define ROCECM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct rocecm_channel;

/* Later releases may add types. */
enum rocecm_event_type {
    ROCECM_EVENT_CONNECT_REQUEST = 1, /* Answer with rocecm_accept() or rocecm_reject(). */
    ROCECM_EVENT_PREPARE = 2,         /* With steps: program the queue pair, then call rocecm_prepared(). */
    ROCECM_EVENT_ESTABLISHED = 3,
    ROCECM_EVENT_ADOPTED = 4, /* It was established before the daemon restarted: see rocecm_name(). */
    ROCECM_EVENT_STOP = 5,    /* With steps: stop the queue pair, then call rocecm_stopped(). */
    /* One of these three is a connection's last event. */
    ROCECM_EVENT_REJECTED = 6,
    ROCECM_EVENT_UNREACHABLE = 7,
    ROCECM_EVENT_DISCONNECTED = 8,
    ROCECM_EVENT_CALL_FAILED = 9 /* Only with ROCECM_BATCH. The call has changed nothing. */
};

/* Only the library makes one, since later releases add fields at the end. What an event lacks is 0 or "". */
struct rocecm_event {
    enum rocecm_event_type type;
    uint64_t connection; /* 0 for a request that the daemon rejected by itself. */
    const char *local, *peer;            /* IP:PORT or [V6]:PORT. */
    uint8_t local_gid[16], peer_gid[16]; /* The same IP addresses; IPv4 as ::ffff:a.b.c.d. */
    const uint8_t *private_data;
    size_t private_data_len;

    /* CONNECT_REQUEST, with remote_qpn. */
    uint32_t peer_max_reads_out, peer_max_reads_in;

    /* PREPARE, ESTABLISHED and ADOPTED. STOP has local_qpn. */
    uint32_t local_qpn, remote_qpn;
    uint32_t send_psn, receive_psn;
    uint32_t mtu; /* In bytes. */
    uint32_t max_reads_out, max_reads_in;

    /* PREPARE. */
    uint8_t local_mac[6], next_hop_mac[6];
    uint32_t hop_limit, traffic_class, flow_label, udp_source_port, partition_key, service_level;
    uint32_t retry_count, rnr_retry_count, ack_timeout_exponent;
    uint32_t has_vlan, vlan, vlan_priority;

    /* The last events, and CALL_FAILED. */
    uint32_t reject_reason; /* The REJ's code. */
    const char *cause;      /* For programs, such as "no-listener". */
    const char *text;       /* For people. */
};

/* In a field of rocecm_conn_param, 0 leaves the choice to the daemon, and this asks for a real 0. */
#define ROCECM_ZERO (-1)

/* Start from all zeros, and set size: `struct rocecm_conn_param param = {.size = sizeof param, .steps = 1};`. */
struct rocecm_conn_param {
    size_t size; /* Lets later releases add fields. */
    const void *private_data;
    size_t private_data_len;
    const char *from; /* Our IP address, for rocecm_connect(). */

    double step_timeout, ack_timeout, response_timeout, timeout; /* In seconds. */
    int32_t qpn;
    int32_t steps; /* 1 asks for the events PREPARE and STOP. */
    int32_t max_reads_out, max_reads_in, retry_count, rnr_retry_count, mtu, traffic_class, cm_retries;

    /* ERNIC only. */
    int32_t send_depth, receive_depth, slot_bytes, protection_domain, rnr_timer;
    int32_t hardware_handshake; /* 1 or ROCECM_ZERO. */
    int32_t reserved;           /* Must be 0. */
    uint64_t receive_queue, send_queue, completion_queue, receive_doorbell, completion_doorbell; /* Bus addresses. */
};

/* For thousands of connections a second. The calls that take a connection's number do not wait for the daemon: they leave
 * together when rocecm_get_event() has no event left, and one that is refused gives the event CALL_FAILED. */
#define ROCECM_BATCH 1u

/* Connects to the daemon's socket, and waits until the daemon is ready. flags is 0 or ROCECM_BATCH. */
struct rocecm_channel *rocecm_open(const char *path, unsigned flags);
/* The daemon then ends the channel's connections at once, without steps. NULL is allowed. */
void rocecm_close(struct rocecm_channel *channel);
/* Why the latest failed call failed; with NULL, why rocecm_open() did. The next failure overwrites the text. */
const char *rocecm_error(const struct rocecm_channel *channel);

/* Readable for poll() or epoll whenever rocecm_get_event() has work. Do not read it or close it. */
int rocecm_fd(const struct rocecm_channel *channel);
/* Waits up to timeout_ms, or without limit if that is -1. Fails with EAGAIN if no event came, and with EINTR on a signal. */
int rocecm_get_event(struct rocecm_channel *channel, struct rocecm_event **event, int timeout_ms);
/* Frees an event, and all that it points to. It may outlive its channel. NULL is allowed. */
void rocecm_free_event(struct rocecm_event *event);
/* Such as "ESTABLISHED". */
const char *rocecm_event_str(enum rocecm_event_type type);

/* Names the client, before it has any connection. Returns how many ADOPTED events follow. */
int rocecm_name(struct rocecm_channel *channel, const char *name);
/* An address is IP:PORT or [V6]:PORT. A backlog of 0 is the daemon's default. */
int rocecm_listen(struct rocecm_channel *channel, const char *address, int backlog);
int rocecm_unlisten(struct rocecm_channel *channel, const char *address);

/* These two only begin; the outcome is an event. param may be NULL, and so may the place for the connection's number. */
int rocecm_connect(struct rocecm_channel *channel, const char *address, const struct rocecm_conn_param *param,
                   uint64_t *connection);
int rocecm_accept(struct rocecm_channel *channel, uint64_t connection, const struct rocecm_conn_param *param);
int rocecm_reject(struct rocecm_channel *channel, uint64_t connection, const void *private_data, size_t private_data_len);
/* error is NULL, or says in UTF-8 why the step failed. */
int rocecm_prepared(struct rocecm_channel *channel, uint64_t connection, const char *error);
int rocecm_stopped(struct rocecm_channel *channel, uint64_t connection, const char *error);
/* Also withdraws an attempt. */
int rocecm_disconnect(struct rocecm_channel *channel, uint64_t connection);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
