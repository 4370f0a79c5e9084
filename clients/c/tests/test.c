/* Usage: test ROCECM LOOPBACK_ADDRESS, in an empty folder. clients/check builds it with the sanitizers. */
#include <math.h>
#include <sys/time.h>

#include "harness.h"

#define HELLO "{\"event\":\"hello\",\"protocol\":1}\n"
#define PARAM(...) (&(struct rocecm_conn_param){.size = sizeof(struct rocecm_conn_param), __VA_ARGS__})

static struct rocecm_channel *server, *client;
static const char *socket_path;
static char address[64];
static uint64_t ours, theirs;

static void request(const struct rocecm_conn_param *param)
{
    CHECK(!rocecm_connect(client, address, param, &ours));
    theirs = EXPECT(server, CONNECT_REQUEST)->connection;
}

static void establish(const struct rocecm_conn_param *param)
{
    request(param);
    CHECK(!rocecm_accept(server, theirs, NULL));
    EXPECT(client, ESTABLISHED);
    EXPECT(server, ESTABLISHED);
}

static void both_ends_are_told_the_same(void)
{
    request(PARAM(.qpn = 500, .steps = 1, .private_data = "\x00\xff", .private_data_len = 2, .max_reads_out = 3,
                  .max_reads_in = 5, .retry_count = ROCECM_ZERO, .mtu = 512, .traffic_class = 104));
    CHECK(latest.remote_qpn == 500 && latest.peer_max_reads_out == 3 && latest.peer_max_reads_in == 5);
    CHECK(latest.private_data_len == 56 && !memcmp(latest.private_data, "\x00\xff\x00", 3));
    CHECK(SAME(latest.local, address) && !memcmp(latest.local_gid + 9, "\x00\xff\xff\x7f", 4));
    CHECK(!rocecm_accept(server, theirs, PARAM(.qpn = 600, .steps = 1, .private_data = "ok", .private_data_len = 2)));
    struct rocecm_event passive = *EXPECT(server, PREPARE);
    CHECK(!rocecm_prepared(server, theirs, NULL));
    struct rocecm_event active = *EXPECT(client, PREPARE);
    CHECK(active.connection == ours && SAME((const char *)active.private_data, "ok"));
    CHECK(active.local_qpn == 500 && active.remote_qpn == 600 && passive.local_qpn == 600 && passive.remote_qpn == 500);
    CHECK(active.send_psn == passive.receive_psn && active.receive_psn == passive.send_psn);
    CHECK(active.send_psn != active.receive_psn && !memcmp(active.peer_gid, passive.local_gid, 16));
    CHECK(active.mtu == 512 && active.max_reads_out == 3 && active.max_reads_in == 5 && active.traffic_class == 104);
    CHECK(active.retry_count == 0 && active.rnr_retry_count == 7 && active.partition_key == 0xffff && !active.has_vlan);
    CHECK(!rocecm_prepared(client, ours, NULL));
    CHECK(EXPECT(client, ESTABLISHED)->send_psn == active.send_psn);
    EXPECT(server, ESTABLISHED);

    CHECK(!rocecm_disconnect(client, ours));
    CHECK(EXPECT(client, STOP)->local_qpn == 500 && !rocecm_stopped(client, ours, NULL));
    CHECK(EXPECT(server, STOP)->local_qpn == 600 && !rocecm_stopped(server, theirs, NULL));
    CHECK(SAME(EXPECT(client, DISCONNECTED)->cause, "disconnected"));
    CHECK(SAME(EXPECT(server, DISCONNECTED)->cause, "peer-disconnected"));
}

static void a_rejection_has_its_reason_and_data(void)
{
    request(NULL);
    CHECK(!rocecm_reject(server, theirs, "no", 2));
    CHECK(EXPECT(client, REJECTED)->reject_reason == 28 && SAME((const char *)latest.private_data, "no"));
    CHECK(!rocecm_unlisten(server, address) && !rocecm_connect(client, address, NULL, NULL));
    CHECK(SAME(EXPECT(client, REJECTED)->cause, "no-listener"));
}

static void a_failed_step_fails_the_connection(void)
{
    request(NULL);
    CHECK(!rocecm_accept(server, theirs, PARAM(.steps = 1)));
    EXPECT(server, PREPARE);
    FAILS(rocecm_prepared(server, theirs, "not UTF-8: \xff"), EINVAL);
    CHECK(!rocecm_prepared(server, theirs, "no \"bitstream\"\n"));
    EXPECT(server, STOP);
    CHECK(!rocecm_stopped(server, theirs, NULL));
    CHECK(strstr(EXPECT(server, REJECTED)->text, "no \"bitstream\""));
    EXPECT(client, REJECTED);
}

static void refusals_set_errno_and_leave_the_channel_working(void)
{
    static char large[70000];

    FAILS(rocecm_listen(client, address, 0), EADDRINUSE);
    FAILS(rocecm_unlisten(client, address), ENOENT);
    FAILS(rocecm_disconnect(client, UINT32_MAX), ENOENT);
    FAILS(rocecm_listen(client, NULL, 0), EINVAL);
    CHECK(rocecm_name(server, "one") == 0);
    FAILS(rocecm_name(client, "one"), EEXIST);
    FAILS(rocecm_connect(client, address, PARAM(.timeout = NAN), NULL), EINVAL);
    CHECK(strstr(rocecm_error(client), "timeout"));
    FAILS(rocecm_connect(client, address, PARAM(.private_data = large, .private_data_len = 57), NULL), EINVAL);
    FAILS(rocecm_connect(client, address, PARAM(.private_data = large, .private_data_len = sizeof large), NULL), EINVAL);
    FAILS(rocecm_connect(client, address, PARAM(.private_data_len = 1), NULL), EINVAL);
    FAILS(rocecm_name(client, memset(large, 'x', sizeof large - 1)), E2BIG);
    establish(NULL);
    FAILS(rocecm_accept(server, theirs, NULL), EALREADY);
}

static void a_later_header_works_until_it_sets_a_new_field(void)
{
    struct {
        struct rocecm_conn_param known;
        uint64_t added;
    } later = {{.size = sizeof later}, 1};

    FAILS(rocecm_connect(client, address, &later.known, NULL), E2BIG);
    FAILS(rocecm_connect(client, address, &(struct rocecm_conn_param){.qpn = 5}, NULL), EINVAL);
    later.added = 0;
    establish(&later.known);
}

static void poll_sees_an_event_that_a_call_has_read(void)
{
    struct rocecm_event *event;

    CHECK(!is_readable(server, 0) && !rocecm_connect(client, address, NULL, NULL) && is_readable(server, PATIENCE_MS));
    FAILS(rocecm_disconnect(server, UINT32_MAX), ENOENT);
    CHECK(is_readable(server, 0));
    EXPECT(server, CONNECT_REQUEST);
    CHECK(!is_readable(server, 0));
    FAILS(rocecm_get_event(server, &event, 0), EAGAIN);
    FAILS(rocecm_get_event(server, &event, 10), EAGAIN);
}

static void on_alarm(int signal)
{
    (void)signal;
}

static void a_signal_ends_the_wait(void)
{
    struct rocecm_event *event;

    CHECK(!sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL));
    CHECK(!setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL));
    FAILS(rocecm_get_event(server, &event, PATIENCE_MS), EINTR);
    for (int i = 0; i < 100; i++)
        FAILS(rocecm_disconnect(server, UINT32_MAX), ENOENT);
    CHECK(!setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL));
}

static void a_batch_leaves_with_get_event_and_its_refusals_are_events(void)
{
    enum { MORE_THAN_A_BUFFER = 3000, UNKNOWN = 1000000 };

    CHECK(!rocecm_unlisten(server, address));
    rocecm_close(server);
    CHECK((server = rocecm_open(socket_path, ROCECM_BATCH)) && !rocecm_listen(server, address, 0));
    request(NULL);
    CHECK(!rocecm_accept(server, theirs, NULL) && is_readable(server, 0));
    EXPECT(server, ESTABLISHED);
    for (uint64_t i = 0; i < MORE_THAN_A_BUFFER; i++)
        CHECK(!rocecm_disconnect(server, UNKNOWN + i));
    CHECK(!rocecm_unlisten(server, address));
    for (uint64_t i = 0; i < MORE_THAN_A_BUFFER; i++)
        CHECK(EXPECT(server, CALL_FAILED)->connection == UNKNOWN + i && SAME(latest.cause, "unknown-connection"));
}

static void closing_ends_the_connections(void)
{
    establish(NULL);
    rocecm_close(client);
    client = NULL;
    EXPECT(server, DISCONNECTED);
}

/* The real daemon must know every name, and the stand-in shows that each has its own value. */
static void every_term_reaches_the_daemon(void)
{
    struct rocecm_conn_param all = *PARAM(
        .step_timeout = 1.5, .ack_timeout = 0.25, .response_timeout = 4, .timeout = 60, .qpn = 9, .steps = ROCECM_ZERO,
        .max_reads_out = 1, .max_reads_in = 2, .retry_count = 3, .rnr_retry_count = 4, .mtu = 256, .traffic_class = 8,
        .cm_retries = 5, .send_depth = 16, .receive_depth = 32, .slot_bytes = 1024, .protection_domain = 6, .rnr_timer = 7,
        .hardware_handshake = 1, .receive_queue = (uint64_t)ROCECM_ZERO, .send_queue = 0xa350000000000100,
        .completion_queue = 512, .receive_doorbell = 768, .completion_doorbell = 772);

    CHECK(!rocecm_connect(client, address, &all, NULL));
    all.from = "::1";
    pid_t stand_in = start_stand_in(HELLO);
    struct rocecm_channel *channel = rocecm_open("stand-in", 0);
    FAILS(rocecm_accept(channel, 7, &all), EINVAL);
    CHECK(SAME(rocecm_error(channel),
               "{'op':'accept','stepTimeout':1.5,'ackTimeout':0.25,'responseTimeout':4.0,'timeout':60.0,'qpn':9,'steps':false,"
               "'maxReadsOut':1,'maxReadsIn':2,'retryCount':3,'rnrRetryCount':4,'mtu':256,'trafficClass':8,'cmRetries':5,"
               "'sendDepth':16,'receiveDepth':32,'slotBytes':1024,'protectionDomain':6,'rnrTimer':7,'hardwareHandshake':true,"
               "'receiveQueue':0,'sendQueue':11767905826319106304,'completionQueue':512,'receiveDoorbell':768,"
               "'completionDoorbell':772,'from':'::1','connection':7,'id':-1}"));
    rocecm_close(channel);
    end_child(stand_in, SIGKILL);
}

static void unknown_events_and_fields_are_passed_over(void)
{
    pid_t stand_in = start_stand_in(
        HELLO "{\"event\":\"novel\"}\n"
              "{\"event\":\"prepare\",\"novel\":[{}],\"connection\":5000000000,\"peer\":\"[fe80::2%eth0]:1\",\"vlan\":9,"
              "\"vlanPriority\":5,\"localMac\":\"02:00:00:00:00:0a\",\"nextHopMac\":\"02:00:00:00:0b:ff\",\"hopLimit\":64,"
              "\"flowLabel\":1,\"udpSourcePort\":2,\"serviceLevel\":3,\"ackTimeoutExponent\":4}\n"
              "{\"event\":\"adopted\",\"sendPsn\":6}\n{\"event\":\"unreachable\"}\nnonsense\n");
    struct rocecm_channel *channel = rocecm_open("stand-in", 0);
    struct rocecm_event *event;

    CHECK(EXPECT(channel, PREPARE)->connection == 5000000000 && latest.has_vlan && latest.vlan == 9);
    CHECK(!memcmp(latest.peer_gid, "\xfe\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\2", 16) && latest.vlan_priority == 5);
    CHECK(!memcmp(latest.local_mac, "\2\0\0\0\0\x0a", 6) && !memcmp(latest.next_hop_mac, "\2\0\0\0\x0b\xff", 6));
    CHECK(latest.hop_limit == 64 && latest.flow_label == 1 && latest.udp_source_port == 2 && latest.service_level == 3);
    CHECK(latest.ack_timeout_exponent == 4 && EXPECT(channel, ADOPTED)->send_psn == 6);
    CHECK(SAME(EXPECT(channel, UNREACHABLE)->text, ""));
    FAILS(rocecm_get_event(channel, &event, PATIENCE_MS), EPROTO);
    rocecm_close(channel);
    end_child(stand_in, SIGKILL);
}

static void opening_says_what_is_wrong(void)
{
    const struct {
        const char *words;
        int error;
    } greetings[] = {{"{\"event\":\"hello\",\"protocol\":2}\n", EPROTO},
                     {"220 ready\r\n", EPROTO},
                     {"{\"ok\":false,\"error\":\"too-many\"}\n", ENOSPC}};
    char path[200] = "";

    for (size_t i = 0; i < sizeof greetings / sizeof *greetings; i++) {
        pid_t stand_in = start_stand_in(greetings[i].words);

        CHECK(!rocecm_open("stand-in", 0) && errno == greetings[i].error);
        end_child(stand_in, SIGKILL);
    }
    CHECK(!rocecm_open("missing", 0) && SAME(rocecm_error(NULL), strerror(ENOENT)));
    CHECK(!rocecm_open(memset(path, 'x', sizeof path - 1), 0) && errno == ENAMETOOLONG);
    CHECK(!rocecm_open(socket_path, 2) && errno == EINVAL);
}

static pid_t daemon_pid;

static void a_killed_daemon_is_an_error_after_its_last_event(void)
{
    struct rocecm_event *event;

    CHECK(!rocecm_connect(client, address, NULL, NULL) && is_readable(server, PATIENCE_MS));
    end_child(daemon_pid, SIGKILL);
    FAILS(rocecm_unlisten(server, address), ECONNRESET);
    EXPECT(server, CONNECT_REQUEST);
    FAILS(rocecm_get_event(server, &event, PATIENCE_MS), ECONNRESET);
    CHECK(is_readable(server, 0) && SAME(rocecm_error(server), "the daemon has gone"));
}

#define RUN(test) run(#test, test, argv[2])
static void run(const char *name, void (*test)(void), const char *host)
{
    static int port = 7000;

    fprintf(stderr, "%s\n", name);
    snprintf(address, sizeof address, "%s:%d", host, ++port);
    CHECK((server = rocecm_open(socket_path, 0)) && (client = rocecm_open(socket_path, 0)));
    CHECK(!rocecm_listen(server, address, 0));
    test();
    rocecm_close(client);
    rocecm_close(server);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    daemon_pid = start_daemon(argv[1], socket_path = "none.sock", "none");
    RUN(both_ends_are_told_the_same);
    RUN(a_rejection_has_its_reason_and_data);
    RUN(a_failed_step_fails_the_connection);
    RUN(refusals_set_errno_and_leave_the_channel_working);
    RUN(a_later_header_works_until_it_sets_a_new_field);
    RUN(poll_sees_an_event_that_a_call_has_read);
    RUN(a_signal_ends_the_wait);
    RUN(a_batch_leaves_with_get_event_and_its_refusals_are_events);
    RUN(closing_ends_the_connections);
    RUN(unknown_events_and_fields_are_passed_over);
    RUN(opening_says_what_is_wrong);
    RUN(a_killed_daemon_is_an_error_after_its_last_event);
    daemon_pid = start_daemon(argv[1], socket_path = "model.sock", "model");
    RUN(every_term_reaches_the_daemon);
    end_child(daemon_pid, SIGKILL);
    return 0;
}
