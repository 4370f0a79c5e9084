/* A server that keeps its own rings on an ERNIC, as programs on RecoNIC do, and lends them to one connection after
 * another. The daemon has the registers: `rocecm serve --device BAR@0x40000`, without --dma. It has not run on an FPGA.
 *
 * MEMORY is a file that maps the rings, such as a huge page, and BUS_ADDRESS is where the device sees its first byte. */
#include <err.h>
#include <fcntl.h>
#include <rocecm.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { FIRST_QPN = 2, QUEUE_PAIRS = 8, DEPTH = 64, SLOT_BYTES = 512 };

/* Each ring starts on a multiple of 256 bytes. */
struct rings {
    _Alignas(4096) uint8_t receive[DEPTH][SLOT_BYTES];
    uint8_t send[DEPTH][64];
    uint32_t completions[DEPTH];
    volatile uint32_t receive_doorbell, completion_doorbell;
};

static uint64_t borrowers[QUEUE_PAIRS];

/* Which rings this connection has, or with 0 a free set. -1 if there is none. The search goes round, because the queue
 * pair that came back last is still in TIMEWAIT. */
static int rings_of(uint64_t connection)
{
    static int last_lent = -1;

    for (int step = 1; step <= QUEUE_PAIRS; step++) {
        int index = (last_lent + step) % QUEUE_PAIRS;

        if (borrowers[index] == connection)
            return connection ? index : (last_lent = index);
    }
    return -1;
}

static int lend(struct rocecm_channel *cm, uint64_t connection, int index, uint64_t bus_address)
{
    uint64_t base = bus_address + (uint64_t)index * sizeof(struct rings);
    struct rocecm_conn_param param = {
        .size = sizeof param,
        .qpn = FIRST_QPN + index,
        .steps = 1,
        .send_depth = DEPTH,
        .receive_depth = DEPTH,
        .slot_bytes = SLOT_BYTES,
        .receive_queue = base ? base : (uint64_t)ROCECM_ZERO,
        .send_queue = base + offsetof(struct rings, send),
        .completion_queue = base + offsetof(struct rings, completions),
        .receive_doorbell = base + offsetof(struct rings, receive_doorbell),
        .completion_doorbell = base + offsetof(struct rings, completion_doorbell),
    };

    if (rocecm_accept(cm, connection, &param)) {
        warnx("%s", rocecm_error(cm));
        return -1;
    }
    borrowers[index] = connection;
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: lend_rings SOCKET IP:PORT MEMORY BUS_ADDRESS");
    uint64_t bus_address = strtoull(argv[4], NULL, 0);
    int memory = open(argv[3], O_RDWR | O_SYNC);
    struct rings *rings = mmap(NULL, QUEUE_PAIRS * sizeof *rings, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (rings == MAP_FAILED)
        errx(2, "cannot map %s", argv[3]);
    struct rocecm_channel *cm = rocecm_open(argv[1], 0);
    if (!cm || rocecm_listen(cm, argv[2], 0))
        errx(2, "%s: %s", argv[1], rocecm_error(cm));
    setlinebuf(stdout);
    puts("LISTENING");

    for (struct rocecm_event *e; !rocecm_get_event(cm, &e, -1); rocecm_free_event(e)) {
        int index = e->connection ? rings_of(e->connection) : -1;

        if (e->type == ROCECM_EVENT_CONNECT_REQUEST) {
            index = rings_of(0);
            if (index < 0 || lend(cm, e->connection, index, bus_address))
                rocecm_reject(cm, e->connection, NULL, 0);
        } else if (index < 0) {
            continue;
        } else if (e->type == ROCECM_EVENT_PREPARE) {
            /* The queue pair is not enabled yet, and these still hold the last connection's counts. */
            rings[index].receive_doorbell = rings[index].completion_doorbell = 0;
            rocecm_prepared(cm, e->connection, NULL);
        } else if (e->type == ROCECM_EVENT_ESTABLISHED) {
            printf("ESTABLISHED localQpn=%u remoteQpn=%u\n", e->local_qpn, e->remote_qpn); /* You may post. */
        } else if (e->type == ROCECM_EVENT_STOP) {
            rocecm_stopped(cm, e->connection, NULL); /* Stop posting first. */
        } else if (*e->cause) {
            borrowers[index] = 0; /* The last event: the device has let go of the rings. */
            printf("%s cause=%s\n", rocecm_event_str(e->type), e->cause);
        }
    }
    errx(2, "%s", rocecm_error(cm));
}
