/* The daemon's client in benchmarks/run: it accepts every request with steps, and answers each step at once.
 * Usage: own-device SOCKET IP:PORT batch|wait */
#include <err.h>
#include <rocecm.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: own-device SOCKET IP:PORT batch|wait");
    struct rocecm_conn_param param = {.size = sizeof param, .steps = 1};
    struct rocecm_channel *cm = rocecm_open(argv[1], strcmp(argv[3], "batch") ? 0 : ROCECM_BATCH);
    int failed = !cm || rocecm_listen(cm, argv[2], 0);

    if (!failed && (puts("listening") < 0 || fflush(stdout)))
        err(2, "standard output");
    for (struct rocecm_event *e; !failed && !rocecm_get_event(cm, &e, -1); rocecm_free_event(e)) {
        if (e->type == ROCECM_EVENT_CONNECT_REQUEST)
            failed = rocecm_accept(cm, e->connection, &param);
        else if (e->type == ROCECM_EVENT_PREPARE)
            failed = rocecm_prepared(cm, e->connection, NULL);
        else if (e->type == ROCECM_EVENT_STOP)
            failed = rocecm_stopped(cm, e->connection, NULL);
        else if (e->type == ROCECM_EVENT_CALL_FAILED)
            errx(1, "%s", e->text);
    }
    errx(1, "%s", rocecm_error(cm));
}
