/* One connection for a device that this program drives, in place of swapping QPNs and PSNs over a TCP socket.
 * The daemon runs with --device none. docs/clients.md has the commands. */
#include <err.h>
#include <rocecm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 5 || (strcmp(argv[2], "listen") && strcmp(argv[2], "connect")) || atoi(argv[4]) <= 0)
        errx(2, "usage: own_device SOCKET listen|connect IP:PORT QPN");
    struct rocecm_conn_param param = {.size = sizeof param, .qpn = atoi(argv[4]), .steps = 1};
    struct rocecm_channel *cm = rocecm_open(argv[1], 0);
    uint64_t mine = 0;
    if (!cm || (strcmp(argv[2], "listen") ? rocecm_connect(cm, argv[3], &param, &mine) : rocecm_listen(cm, argv[3], 0)))
        errx(2, "%s: %s", argv[1], rocecm_error(cm));
    setlinebuf(stdout);
    puts(mine ? "CONNECTING" : "LISTENING");

    int status = -1;
    for (struct rocecm_event *e; status < 0 && !rocecm_get_event(cm, &e, -1); rocecm_free_event(e)) {
        if (e->type == ROCECM_EVENT_CONNECT_REQUEST) {
            if (mine)
                rocecm_reject(cm, e->connection, NULL, 0);
            else if (rocecm_accept(cm, mine = e->connection, &param))
                errx(2, "%s", rocecm_error(cm));
        } else if (e->type == ROCECM_EVENT_PREPARE) {
            /* Program your queue pair here. The event also has the peer's IP address and the next hop's MAC. */
            printf("PREPARE localQpn=%u remoteQpn=%u sendPsn=%u receivePsn=%u mtu=%u maxReadsOut=%u maxReadsIn=%u\n",
                   e->local_qpn, e->remote_qpn, e->send_psn, e->receive_psn, e->mtu, e->max_reads_out, e->max_reads_in);
            rocecm_prepared(cm, mine, NULL);
        } else if (e->type == ROCECM_EVENT_ESTABLISHED) {
            printf("ESTABLISHED peer=%s\n", e->peer); /* You may send. */
        } else if (e->type == ROCECM_EVENT_STOP) {
            printf("STOP localQpn=%u\n", e->local_qpn); /* Stop your queue pair here. */
            rocecm_stopped(cm, mine, NULL);
        } else if (mine && e->connection == mine && *e->cause) {
            printf("%s cause=%s\n", rocecm_event_str(e->type), e->cause);
            status = e->type != ROCECM_EVENT_DISCONNECTED;
        }
    }
    if (status < 0)
        errx(2, "%s", rocecm_error(cm));
    rocecm_close(cm);
    return status;
}
