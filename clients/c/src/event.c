/* From the daemon's lines to struct rocecm_event. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

static const struct {
    const char *wire, *name;
} TYPES[] = {
    [ROCECM_EVENT_CONNECT_REQUEST] = {"request", "CONNECT_REQUEST"},
    [ROCECM_EVENT_PREPARE] = {"prepare", "PREPARE"},
    [ROCECM_EVENT_ESTABLISHED] = {"established", "ESTABLISHED"},
    [ROCECM_EVENT_ADOPTED] = {"adopted", "ADOPTED"},
    [ROCECM_EVENT_STOP] = {"stop", "STOP"},
    [ROCECM_EVENT_REJECTED] = {"rejected", "REJECTED"},
    [ROCECM_EVENT_UNREACHABLE] = {"unreachable", "UNREACHABLE"},
    [ROCECM_EVENT_DISCONNECTED] = {"disconnected", "DISCONNECTED"},
    [ROCECM_EVENT_CALL_FAILED] = {NULL, "CALL_FAILED"},
};

enum rocecm_event_type rocecm_internal_event_type(const char *name)
{
    for (size_t type = 0; type < COUNT(TYPES); type++)
        if (TYPES[type].wire && !strcmp(TYPES[type].wire, name))
            return (enum rocecm_event_type)type;
    return 0;
}

const char *rocecm_event_str(enum rocecm_event_type type)
{
    return type > 0 && type < COUNT(TYPES) ? TYPES[type].name : "UNKNOWN";
}

static uint32_t number_of(json_object *line, const char *name)
{
    return (uint32_t)json_object_get_int64(json_object_object_get(line, name));
}

static unsigned digit(char hex)
{
    return (unsigned)(hex <= '9' ? hex - '0' : hex - 'a' + 10) & 15;
}

/* Pairs of hex digits, which begin every `stride` characters. */
static void read_hex(uint8_t *bytes, size_t most, const char *hex, size_t stride)
{
    size_t length = strlen(hex);

    for (size_t i = 0; i < most && i * stride + 2 <= length; i++)
        bytes[i] = (uint8_t)(digit(hex[i * stride]) << 4 | digit(hex[i * stride + 1]));
}

static void read_gid(uint8_t gid[16], const char *address)
{
    bool v6 = *address == '[';
    char host[INET6_ADDRSTRLEN] = "";
    size_t length = strcspn(address + v6, v6 ? "%]" : ":");

    if (length < sizeof host)
        memcpy(host, address + v6, length);
    if (v6)
        inet_pton(AF_INET6, host, gid);
    else if (inet_pton(AF_INET, host, gid + 12) == 1)
        gid[10] = gid[11] = 0xff;
}

static void read_queue_pair(struct rocecm_event *event, json_object *line)
{
    event->send_psn = number_of(line, "sendPsn");
    event->receive_psn = number_of(line, "receivePsn");
    event->mtu = number_of(line, "mtu");
    event->max_reads_out = number_of(line, "maxReadsOut");
    event->max_reads_in = number_of(line, "maxReadsIn");
}

static void read_path(struct rocecm_event *event, json_object *line)
{
    read_hex(event->local_mac, sizeof event->local_mac, text_of(line, "localMac"), 3);
    read_hex(event->next_hop_mac, sizeof event->next_hop_mac, text_of(line, "nextHopMac"), 3);
    event->hop_limit = number_of(line, "hopLimit");
    event->traffic_class = number_of(line, "trafficClass");
    event->flow_label = number_of(line, "flowLabel");
    event->udp_source_port = number_of(line, "udpSourcePort");
    event->partition_key = number_of(line, "partitionKey");
    event->service_level = number_of(line, "serviceLevel");
    event->retry_count = number_of(line, "retryCount");
    event->rnr_retry_count = number_of(line, "rnrRetryCount");
    event->ack_timeout_exponent = number_of(line, "ackTimeoutExponent");
    event->has_vlan = json_object_object_get(line, "vlan") != NULL;
    event->vlan = number_of(line, "vlan");
    event->vlan_priority = number_of(line, "vlanPriority");
}

struct queued_event *rocecm_internal_event(enum rocecm_event_type type, json_object *line)
{
    const char *hex = text_of(line, "privateData");
    size_t bytes = strlen(hex) / 2;
    struct queued_event *queued = calloc(1, sizeof *queued + bytes);

    if (!queued)
        return NULL;
    queued->line = json_object_get(line);
    read_hex(queued->private_data, bytes, hex, 2);

    struct rocecm_event *event = &queued->event;
    event->type = type;
    event->connection = json_object_get_uint64(json_object_object_get(line, "connection"));
    event->private_data = queued->private_data;
    event->private_data_len = bytes;
    event->local = text_of(line, "local");
    event->peer = text_of(line, "peer");
    read_gid(event->local_gid, event->local);
    read_gid(event->peer_gid, event->peer);
    event->local_qpn = number_of(line, "localQpn");
    event->remote_qpn = number_of(line, "remoteQpn");
    event->reject_reason = number_of(line, "reason");
    event->cause = text_of(line, type == ROCECM_EVENT_CALL_FAILED ? "error" : "cause");
    event->text = text_of(line, "text");
    if (type == ROCECM_EVENT_CONNECT_REQUEST) {
        event->peer_max_reads_out = number_of(line, "peerMaxReadsOut");
        event->peer_max_reads_in = number_of(line, "peerMaxReadsIn");
    }
    if (type == ROCECM_EVENT_PREPARE || type == ROCECM_EVENT_ESTABLISHED || type == ROCECM_EVENT_ADOPTED)
        read_queue_pair(event, line);
    if (type == ROCECM_EVENT_PREPARE)
        read_path(event, line);
    return queued;
}

void rocecm_free_event(struct rocecm_event *event)
{
    if (event)
        json_object_put(((struct queued_event *)event)->line);
    free(event);
}
